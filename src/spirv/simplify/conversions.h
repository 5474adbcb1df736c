#pragma once

#include "spirv/simplify/builder.h"

namespace whittle::spirv {

/// Removes conversions that undo each other, or that only change the signedness of an integer for
/// an instruction that ignores it. Returns the value that replaces `inst`, or none.
///
///   uint(int(u) + 1)   =>   u + 1u          uint(uint8_t(u & 15))   =>   u & 15
Id simplify_conversion(Builder& builder, Inst& inst);

/// Gives the constant on the right of a sum or difference the type of the other operand. glslang
/// counts with a signed 1 whatever the counter's type, which hides that two sums are equal.
void match_constant_to_operand(Module& module, const Inst& inst);

/// An index counts as signed whatever its type.
void skip_sign_changes_of_indices(Module& module, const Inst& chain);

}  // namespace whittle::spirv
