#pragma once

// Ways through a whole module.

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Calls `visit(Id, Inst&)` for all that stands in the bodies of functions.
template <typename Visit>
void for_each_in_bodies(auto& module, const Visit& visit) {
  for (const Function& function : module.functions) {
    for (Id id : module.list(function.body)) visit(id, module[id]);
  }
}

/// The same for a function, its parameters, its variables and its body.
template <typename Visit>
void for_each_in_function(auto& module, const Function& function, const Visit& visit) {
  visit(function.id, module[function.id]);
  for (Id list : {function.parameters, function.variables, function.body}) {
    for (Id id : module.list(list)) visit(id, module[id]);
  }
}

/// The same for all sections and functions.
template <typename Visit>
void for_each_instruction(auto& module, const Visit& visit) {
  for (size_t section = 0; section < kSectionCount; ++section) {
    for (Id id : module.list(static_cast<Section>(section))) visit(id, module[id]);
  }
  for (const Function& function : module.functions) for_each_in_function(module, function, visit);
}

}  // namespace whittle::spirv
