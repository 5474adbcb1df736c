#include "sil/ownership/last_release.h"

#include <algorithm>
#include <map>

#include "sil/ownership/operand_use.h"

namespace whittle::sil {

std::optional<std::vector<Instruction*>> find_last_releases(std::span<Value* const> holders) {
  std::map<const Instruction*, int> changes;
  std::map<const Block*, std::vector<Instruction*>> changers;
  const auto count = [&](Instruction* instruction, int change) {
    if (!changes.contains(instruction)) changers[instruction->block()].push_back(instruction);
    changes[instruction] += change;
  };
  for (const Value* holder : holders) {
    if (holder->ownership != Ownership::Owned) continue;
    count(holder->definition(), 1);
    for (const Use use : holder->uses()) {
      if (ends_lifetime(operand_use(use))) count(use.user, -1);
    }
  }

  std::vector<Instruction*> releases;
  std::vector<const Block*> pending = {holders.front()->block()};
  std::map<const Block*, int> owners_on_entry = {{pending.front(), 0}};
  while (!pending.empty()) {
    const Block* block = pending.back();
    pending.pop_back();
    int owners = owners_on_entry[block];
    std::ranges::sort(changers[block], &Instruction::comes_before);
    for (Instruction* instruction : changers[block]) {
      owners += changes[instruction];
      if (owners == 0) releases.push_back(instruction);
    }
    if (owners == 0) continue;
    for (const Block* successor : block->successors()) {
      const auto [entry, is_new] = owners_on_entry.emplace(successor, owners);
      if (entry->second != owners) return std::nullopt;
      if (is_new) pending.push_back(successor);
    }
  }
  return releases;
}

}  // namespace whittle::sil
