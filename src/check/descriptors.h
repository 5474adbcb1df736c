#pragma once

#include "check/interface.h"

namespace whittle::check {

/// Adds the buffers, images, samplers and push constants that the shader uses and the interface
/// still lacks.
void reflect_descriptors(const Shader& shader, Interface& interface);

}  // namespace whittle::check
