#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Joins nested access chains, those that step a pointer over elements included.
///
///   step (chain p, i), n   =>   chain p, i + n
///
/// Steps are added only where both have the same stride and the same width.
void combine_all_chains(Module& module, const Settings& settings);

}  // namespace whittle::spirv
