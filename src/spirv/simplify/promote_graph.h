#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Turns the local variables of a function in graph form into SSA values. The forward walk does
/// that for regions, but cannot follow edges that lead anywhere.
///
/// A variable qualifies if it holds plain data or a physical pointer, and is only loaded and stored
/// whole.
bool promote_in_graph(const Context& context, Function& function);

}  // namespace whittle::spirv
