#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Replaces each access to an array of descriptors at a variable index with a switch.
///
///   sample t[i]   =>   switch i { case 0: sample t[0]  case 1: sample t[1]  default: null }
///
/// No phi may choose a descriptor, so a case holds all steps up to the first plain value. Under
/// a NonUniform index the derivatives are taken before the switch, or else the access stays.
void switch_on_descriptor_indices(Context& context);

}  // namespace whittle::spirv
