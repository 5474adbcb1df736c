#pragma once

#include "llvm/flow_builder.h"

namespace whittle::plugin {

/// Describes `function` to the solver. Leaves `code` to be finished.
FlowNames lower(llvm::Function& function, Domain& domain, const FunctionIndices& functions,
                core::FlowFunction& code);

}  // namespace whittle::plugin
