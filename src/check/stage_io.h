#pragma once

#include "check/interface.h"

namespace whittle::check {

/// Each of these adds what the shader reads or writes and the interface still lacks.
void reflect_vertex_inputs(const Shader& shader, Interface& interface);
void reflect_fragment_io(const Shader& shader, Interface& interface);
void reflect_vertex_outputs(std::span<const Shader> shaders, Interface& interface);

std::vector<VertexOutput> vertex_outputs(const Shader& shader);

/// Names the vertex and output that lie at this offset in the captured block.
std::string describe_captured(const Capture& capture, uint32_t offset);

}  // namespace whittle::check
