#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// With one kind alone, all other declarations count as used, and so does what an interface lists.
enum class Declarations : uint8_t { All, Functions, Constants, Variables };

/// Removes the functions, variables, types and constants that nothing live refers to.
///
/// The roots are entry points, exports, outputs, WorkgroupSize, what the preserve flags name, and
/// every declaration that we know little about. Debug information keeps no function or variable.
void remove_dead_globals(const Context& context, Declarations removed = Declarations::All);

}  // namespace whittle::spirv
