#pragma once

#include "spirv/opt/builder.h"

namespace whittle::spirv {

/// What the first rule of rules.txt that matches makes of `inst`, or none.
///
///   IAdd (IAdd x, 1), 2   =>   IAdd x, 3
///
/// Z3 proves the integer and Boolean rules; a float rule names the permissions that it needs.
Id apply_rules(Builder& builder, const Inst& inst);

}  // namespace whittle::spirv
