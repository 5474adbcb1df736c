#include "sil/opt/owners/paths.h"

#include <unordered_set>

#include "sil/ir/control_flow.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/liveness.h"
#include "sil/ownership/memory.h"

namespace whittle::sil::owners {

bool precedes(const Instruction* first, const Instruction* second) {
  if (first->block() == second->block()) return first != second && first->comes_before(second);
  return first->function().control_flow().dominates(first->block(), second->block());
}

std::optional<std::vector<Instruction*>> instructions_between(const Instruction* first,
                                                              const Instruction* second) {
  if (!precedes(first, second)) return std::nullopt;
  std::vector<Instruction*> found;
  std::unordered_set<const Block*> seen;
  std::vector<std::pair<const Block*, Instruction*>> pending = {
      {second->block(), second->previous()}};
  while (!pending.empty()) {
    auto [block, at] = pending.back();
    pending.pop_back();
    for (; at && at != first; at = at->previous()) found.push_back(at);
    if (found.size() > kMaxVisited) return std::nullopt;
    if (at) continue;
    for (const Block* from : block->predecessors()) {
      if (seen.insert(from).second) pending.emplace_back(from, from->terminator());
    }
  }
  return found;
}

bool is_never_run(const Instruction* instruction) {
  while (instruction->is(Op::destroy_value) || instruction->is(Op::destroy_addr) ||
         instruction->is(Op::end_borrow) || instruction->is(Op::end_access) ||
         instruction->is(Op::dealloc_stack)) {
    instruction = instruction->next();
  }
  return instruction->is(Op::unreachable);
}

bool is_alive(Value* value, Instruction* position) {
  if (convention_of(value) == Convention::Guaranteed) return true;
  if (value->definition() == position) return false;
  if (value->ownership != Ownership::Owned && !opens_scope(value)) return false;
  Liveness liveness(position->function());
  liveness.reset(value);
  liveness.add(find_dependents(value).ends);
  return liveness.is_live_before(position);
}

Value* live_name(Value* value, Instruction* position) {
  if (is_alive(value, position)) return value;
  for (const Use use : value->uses()) {
    if (!use.user->is(Op::move_value) || !precedes(use.user, position)) continue;
    if (Value* moved = live_name(use.user->result(), position)) return moved;
  }
  return nullptr;
}

}  // namespace whittle::sil::owners
