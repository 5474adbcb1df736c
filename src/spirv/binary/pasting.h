#pragma once

// SPIRV-Cross turns most values into expressions, and pastes each into its use. That is wrong where
// something that the expression reads has changed in between, and it does not always notice.
// phi_order.h, pasted_loads.h and physical_loads.h keep such places out of our output.

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// SPIRV-Cross pastes these without regard to what their operands read.
inline bool hides_its_operands(Op op) { return op == Op::ImageRead || op == Op::ImageQuerySizeLod; }

/// Turns the instruction `id` into a copy of `value` that SPIRV-Cross evaluates where it stands.
/// That is an OpCopyObject, or for a buffer reference a trip through a new variable.
void evaluate_in_place(Module& module, Function& function, Id id, Id value);

/// The same for what `id` computes, which moves to a new instruction before it. Its uses stay.
void copy_result(Module& module, Function& function, Id id);

/// SPIRV-Cross writes a loop's continuing part before its body, and cannot name a buffer reference
/// of the body there. So the next value of such a phi enters that part through another phi.
void pass_references_to_continuing(Module& module, const Function& function);

/// SPIRV-Cross cannot declare an undefined buffer reference. Each becomes a load of a variable that
/// nothing stores, as in the source.
void define_buffer_references(Module& module);

}  // namespace whittle::spirv
