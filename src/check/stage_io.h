#pragma once

#include "check/interface.h"

namespace whittle::check {

std::vector<const Instruction*> variables_in(const Shader& shader, spv::StorageClass storage);

/// Each of these adds what the shader reads or writes and the interface still lacks.
void reflect_vertex_inputs(const Shader& shader, Interface& interface);
void reflect_fragment_io(const Shader& shader, Interface& interface);
void reflect_targets(const Shader& shader, Interface& interface);
void reflect_vertex_outputs(std::span<const Shader> shaders, uint32_t vertices,
                            Interface& interface);
void reflect_feedback(const Shader& shader, uint32_t vertices, Interface& interface);

void add_depth_target(Interface& interface);

std::vector<VertexOutput> vertex_outputs(const Shader& shader);

/// Names the vertex and output that lie at this offset in the captured block.
std::string describe_captured(const Capture& capture, uint32_t offset);

}  // namespace whittle::check
