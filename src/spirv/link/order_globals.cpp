#include "spirv/link/order_globals.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include "support/error.h"

namespace whittle::spirv {

void order_globals(Module& module) {
  IdList globals;
  // The variables not yet reached, and the globals that wait for one.
  std::vector<bool> is_pending(module.id_limit());
  for (Id id : module.list(Section::Globals)) {
    globals.push_back(id);
    is_pending[id.index] = module.op(id) == Op::Variable || module.op(id) == Op::UntypedVariableKHR;
  }

  boost::unordered_flat_map<uint32_t, std::vector<Id>> waiting_users;
  std::vector<uint32_t> missing_operands(module.id_limit());
  for (Id id : globals) {
    const auto need = [&](Id operand) {
      if (!is_pending[operand.index]) return;
      waiting_users[operand.index].push_back(id);
      ++missing_operands[id.index];
    };
    need(module.type_of(id));
    module[id].for_each_id(need);
    is_pending[id.index] = true;
    module.unlink(id);

    IdList ready;
    if (missing_operands[id.index] == 0) ready.push_back(id);
    for (size_t next = 0; next < ready.size(); ++next) {
      const Id placed = module.append(module.section(Section::Globals), ready[next]);
      is_pending[placed.index] = false;
      const auto users = waiting_users.find(placed.index);
      if (users == waiting_users.end()) continue;
      for (Id user : users->second) {
        if (--missing_operands[user.index] == 0) ready.push_back(user);
      }
      waiting_users.erase(users);
    }
  }
  if (!waiting_users.empty()) {
    throw Error("the initializers of some variables need each other, which one module cannot hold");
  }
}

}  // namespace whittle::spirv
