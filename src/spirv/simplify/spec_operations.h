#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// The constant or the operand that a SpecConstantOp gives whatever values are specialized, or
/// none.
///
///   IAdd 1, 2   =>   3          LogicalAnd false, open   =>   false
Id fold_spec_operation(const Context& context, const Inst& constant);

/// If one gives a constant or a condition, does that throughout the module, and merges the
/// operations that have become equal. Those that a type, a mode or a composite names stay, so no
/// size changes and no two types become one.
void simplify_spec_operations(const Context& context);

}  // namespace whittle::spirv
