#include "spirv/analysis/users.h"

#include "spirv/ir/debug_info.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {

Users::Users(const Module& module) : starts_(2 * size_t{module.id_limit()} + 1) {
  struct Use {
    uint32_t key;
    Id user;
  };
  SmallVector<Use, 256> uses;
  uses.reserve(2 * size_t{module.id_limit()});
  std::vector<Id> last_user(module.id_limit());
  for_each_instruction(module, [&](Id id, const Inst& inst) {
    const auto add = [&](Id operand, bool is_debug_info) {
      if (std::exchange(last_user[operand.index], id) == id) return;
      uses.push_back({key(operand, is_debug_info), id});
      ++starts_[uses.back().key];
    };
    const bool is_debug_info = describes_source(module, inst);
    inst.for_each_id([&](Id operand) { add(operand, is_debug_info); });
    for (Id node = inst.decorations; node; node = module[node].link()) {
      module[node].for_each_id([&](Id operand) { add(operand, /*is_debug_info=*/false); });
    }
  });
  for (size_t key = 1; key < starts_.size(); ++key) starts_[key] += starts_[key - 1];
  users_.resize(uses.size());
  for (size_t i = uses.size(); i-- > 0;) users_[--starts_[uses[i].key]] = uses[i].user;
}

void erase_unused(Module& module, std::span<const Id> candidates) {
  if (candidates.empty()) return;
  for (const Function& function : module.functions) module.resolve_list(function.body);
  const Users users(module);
  const auto is_gone = [&](Id id) { return module.op(id) == Op::Nop; };
  for (size_t i = candidates.size(); i-- > 0;) {
    const Id id = candidates[i];
    if (is_gone(id) || module.op(id) == Op::Forward) continue;
    if (std::ranges::all_of(users.of(id), is_gone)) erase(module, id);
  }
}

}  // namespace whittle::spirv
