#include "spirv/analysis/census.h"

#include "spirv/ir/types.h"

namespace whittle::spirv {

void Census::count_variables(const Module& module, const Function& function) {
  for (Id id : module.list(function.variables)) {
    const Inst& variable = module[id];
    features |= kVariables;
    if (variable.is_temporary) features |= kTemporaries;
    if (is_aggregate(module, pointee(module, variable.type))) features |= kAggregateVariables;
  }
}

Census take_census(const Module& module, const Function& function) {
  Census census{.features = kAnything | kUnusedParameters};
  for (Id id = module.prev(function.body); id != function.body; id = module.prev(id)) {
    census.count(module, id, module[id]);
  }
  census.count_variables(module, function);
  return census;
}

}  // namespace whittle::spirv
