#pragma once

#include "spirv/simplify/builder.h"

namespace whittle::spirv {

/// What the first rule of rules.txt that matches makes of `inst`, or none.
///
///   IAdd (IAdd x, 1), 2   =>   IAdd x, 3
///
/// Z3 proves each rule under the conditions that it names.
Id apply_rules(Builder& builder, const Inst& inst);

/// The constant or the operand that such an instruction would give, or none. It makes no
/// instruction. No operand is a literal.
Id existing_result(const Context& context, Op op, Id type, IdList operands);

}  // namespace whittle::spirv
