#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Replaces each variable and parameter that holds combined images and samplers with a pair, at
/// the same binding.
///
///   load combined   =>   SampledImage (load image), (load sampler)
///
/// Throws an Error if one is used in a way that a pair cannot be, such as being stored.
void split_combined_samplers(Module& module);

}  // namespace whittle::spirv
