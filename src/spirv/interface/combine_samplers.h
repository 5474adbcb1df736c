#pragma once

#include "spirv/arguments.h"
#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Makes the image at each of these sets and bindings a combined image and sampler, which also
/// stands for the sampler at that binding.
///
///   SampledImage (load image), (load sampler)   =>   load combined
///
/// Throws an Error if one of the two is not simply loaded, or the sampler serves another image.
void combine_samplers(Module& module, std::span<const NumberPair> bindings);

}  // namespace whittle::spirv
