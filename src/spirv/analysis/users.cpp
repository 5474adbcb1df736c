#include "spirv/analysis/users.h"

#include "spirv/ir/debug_info.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {

Users::Users(const Module& module) {
  std::vector<Id> last_user(module.id_limit());
  for_each_instruction(module, [&](Id id, const Inst& inst) {
    const auto add = [&](Id operand) {
      if (std::exchange(last_user[operand.index], id) != id) users_.add(operand.index, id);
    };
    if (!describes_source(module, inst)) inst.for_each_id(add);
    if (inst.op == Op::GraphEntryPointARM) module[inst.link()].for_each_id(add);
    for (Id node = inst.decorations; node; node = module[node].link())
      module[node].for_each_id(add);
  });
  users_.finish(module.id_limit());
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
