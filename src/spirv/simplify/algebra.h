#pragma once

#include "spirv/simplify/builder.h"

namespace whittle::spirv {

/// What the first rule of rules.txt that matches makes of `inst`, or none.
///
///   IAdd (IAdd x, 1), 2   =>   IAdd x, 3
///
/// Z3 proves each rule under the conditions that it names.
Id apply_rules(Builder& builder, const Inst& inst);

}  // namespace whittle::spirv
