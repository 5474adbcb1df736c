#include "spirv/link/order_globals.h"

#include "spirv/ir/declaration_views.h"
#include "spirv/ir/side_table.h"
#include "support/error.h"

namespace whittle::spirv {

void order_globals(Module& module) {
  struct State {
    bool is_pending = false;  ///< A variable not yet reached, or a global that waits for one.
    uint32_t missing_operands = 0;
    std::vector<Id> waiting_users;
  };
  SideTable<State> states(module);
  for (Id id : module.list(Section::Globals)) {
    states[id].is_pending = VariableDecl::matches(module.op(id));
  }

  size_t unplaced = states.keys().size();
  for (Id id : states.keys()) {
    const auto need = [&](Id operand) {
      State* needed = states.find(operand);
      if (needed == nullptr || !needed->is_pending) return;
      needed->waiting_users.push_back(id);
      ++states[id].missing_operands;
    };
    need(module.type_of(id));
    module[id].for_each_id(need);
    states[id].is_pending = true;
    module.unlink(id);

    IdList ready;
    if (states[id].missing_operands == 0) ready.push_back(id);
    for (size_t next = 0; next < ready.size(); ++next) {
      State& placed = states[module.append(module.section(Section::Globals), ready[next])];
      placed.is_pending = false;
      for (Id user : placed.waiting_users) {
        if (--states[user].missing_operands == 0) ready.push_back(user);
      }
    }
    unplaced -= ready.size();
  }
  if (unplaced > 0) {
    throw Error("the initializers of some variables need each other, which one module cannot hold");
  }
}

}  // namespace whittle::spirv
