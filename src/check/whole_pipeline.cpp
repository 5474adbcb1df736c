#include "check/whole_pipeline.h"

#include <algorithm>

#include "check/descriptors.h"
#include "check/placement.h"
#include "check/stage_io.h"
#include "support/error.h"

namespace whittle::check {
namespace {

using spv::BuiltIn;
using spv::Decoration;
using spv::ExecutionMode;
using spv::ExecutionModel;
using spv::StorageClass;

constexpr ExecutionModel kStageOrder[] = {ExecutionModel::Vertex,
                                          ExecutionModel::TessellationControl,
                                          ExecutionModel::TessellationEvaluation,
                                          ExecutionModel::Geometry,
                                          ExecutionModel::TaskEXT,
                                          ExecutionModel::MeshEXT,
                                          ExecutionModel::Fragment};

/// Transform feedback has room for this many vertices where a stage multiplies them.
constexpr uint32_t kAmplifiedVertexCount = 1536;
/// The length that GLSL gives the inputs of a tessellation-control shader, whatever the patch.
constexpr uint32_t kMaxPatchVertices = 32;

const Shader* find_stage(std::span<const Shader> stages, ExecutionModel model) {
  const auto found =
      std::ranges::find(stages, model, [](const Shader& shader) { return shader.entry.model; });
  return found == stages.end() ? nullptr : &*found;
}

void require_one_pipeline(std::span<const Shader> stages) {
  const auto has = [&](ExecutionModel model) { return find_stage(stages, model) != nullptr; };
  if (has(ExecutionModel::Vertex) == has(ExecutionModel::MeshEXT)) {
    throw Error("a pipeline needs either a vertex or a mesh stage");
  }
  if (has(ExecutionModel::TessellationControl) != has(ExecutionModel::TessellationEvaluation)) {
    throw Error("a pipeline needs both tessellation stages or neither");
  }
  if (has(ExecutionModel::Vertex)
          ? has(ExecutionModel::TaskEXT)
          : has(ExecutionModel::Geometry) || has(ExecutionModel::TessellationControl)) {
    throw Error("task and mesh stages do not go with vertex, tessellation or geometry stages");
  }
}

/// The application chooses this, so it is a guess: enough for a quad and for each invocation.
uint32_t patch_vertices(const Shader& control, const Shader& evaluation) {
  for (const Instruction* variable : variables_in(control, StorageClass::Input)) {
    const Instruction& type = control.module.pointee(*variable);
    if (type.op != spv::Op::OpTypeArray) continue;
    const uint32_t length = control.module.constant(type.operand(1));
    if (length > 0 && length < kMaxPatchVertices) return length;
  }
  const uint32_t invocations =
      control.mode(ExecutionMode::OutputVertices)
          .value_or(evaluation.mode(ExecutionMode::OutputVertices).value_or(0));
  return std::clamp(invocations, 4U, kMaxPatchVertices);
}

/// One primitive for each cell of the grid, as far as the vertices last.
Draw primitives(VkPrimitiveTopology topology, uint32_t corners) {
  return {.topology = topology,
          .corners = corners,
          .vertices = corners * std::min(kGridCells, kVertexCount / corners)};
}

Draw draw_for(std::span<const Shader> stages) {
  if (const Shader* control = find_stage(stages, ExecutionModel::TessellationControl)) {
    return primitives(VK_PRIMITIVE_TOPOLOGY_PATCH_LIST, patch_vertices(*control, control[1]));
  }
  if (const Shader* geometry = find_stage(stages, ExecutionModel::Geometry)) {
    const auto takes = [&](ExecutionMode mode) { return geometry->mode(mode).has_value(); };
    if (takes(ExecutionMode::InputPoints)) return primitives(VK_PRIMITIVE_TOPOLOGY_POINT_LIST, 1);
    if (takes(ExecutionMode::InputLines)) return primitives(VK_PRIMITIVE_TOPOLOGY_LINE_LIST, 2);
    if (takes(ExecutionMode::InputLinesAdjacency)) {
      return primitives(VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY, 4);
    }
    if (takes(ExecutionMode::InputTrianglesAdjacency)) {
      return primitives(VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY, 6);
    }
    return primitives(VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, 3);
  }
  Draw draw = kTwoInstances;
  if (stages.back().has(BuiltIn::PointCoord)) draw.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  return draw;
}

/// An application usually gives all stages the same values, so a stage also gets the constants that
/// only others declare. One that sizes an array anywhere stays as it is everywhere.
void reflect_spec_constants(std::span<const Shader> stages, Interface& interface) {
  std::vector<SpecConstant>& all = interface.spec_constants;
  for (const Shader& shader : stages) {
    const std::vector<SpecConstant> own = spec_constants_of(shader);
    all.insert(all.end(), own.begin(), own.end());
  }
  for (SpecConstant& constant : all) {
    for (const SpecConstant& other : all)
      constant.may_vary &= other.id != constant.id || other.may_vary;
  }
}

void add_mesh_positions(Interface& interface) {
  Binding binding = {0, 0};
  while (interface.descriptors.contains(binding)) ++binding.binding;
  Block block = {.name = "mesh positions", .fill = Fill::kFixed, .compared = true};
  block.append({Kind::kFloat, sizeof(float)}, 4 * kMeshVertices * kGridCells);
  interface.descriptors[binding] = {.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                    .first_block = interface.add_block(std::move(block))};
  interface.mesh_positions = binding;
}

/// With one sample a pixel, these would be interpolated just as any other input is.
bool interpolates_off_centre(const Shader& fragment) {
  const auto is_off_centre = [](const Instruction& instruction) {
    const bool is_member = instruction.op == spv::Op::OpMemberDecorate;
    if (!is_member && instruction.op != spv::Op::OpDecorate) return false;
    const auto kind = static_cast<Decoration>(instruction.operand(is_member ? 2 : 1));
    return kind == Decoration::Centroid || kind == Decoration::Sample;
  };
  return std::ranges::any_of(fragment.module.instructions(), is_off_centre);
}

/// Only colours can be resolved, so a depth target or an input attachment rules this out.
void multisample_if_possible(Interface& interface) {
  const auto is_input_attachment = [](const auto& entry) {
    return entry.second.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
  };
  if (interface.depth_target || std::ranges::any_of(interface.descriptors, is_input_attachment)) {
    return;
  }
  interface.samples = VK_SAMPLE_COUNT_4_BIT;
  for (auto& [location, target] : interface.color_targets) {
    Block block = interface.blocks[target.block];
    block.compared = false;
    target.unresolved = interface.add_block(std::move(block));
  }
}

}  // namespace

std::vector<Shader> stages_in_order(std::span<const Module* const> modules) {
  std::vector<Shader> stages;
  std::set<const Module*> used;
  for (const ExecutionModel model : kStageOrder) {
    for (const Module* module : modules) {
      for (const EntryPoint& entry : module->entry_points()) {
        if (entry.model != model) continue;
        if (find_stage(stages, model) != nullptr) {
          throw Error(std::string("there are two ") + spv::ExecutionModelToString(model) +
                      " stages");
        }
        stages.push_back({*module, entry});
        used.insert(module);
      }
    }
  }
  if (used.size() < modules.size()) throw Error("a module has no stage of a graphics pipeline");
  require_one_pipeline(stages);
  return stages;
}

const Shader& last_before_rasterizer(std::span<const Shader> stages) {
  return stages[stages.size() - (stages.back().stage() == VK_SHADER_STAGE_FRAGMENT_BIT ? 2 : 1)];
}

Interface reflect_pipelines(std::span<const Shader> first, std::span<const Shader> second,
                            bool is_only_compiled) {
  Interface interface = {
      .is_whole_pipeline = true, .draw = draw_for(first), .is_only_compiled = is_only_compiled};
  reflect_spec_constants(first, interface);
  for (const std::span<const Shader> stages : {first, second}) {
    for (const Shader& shader : stages) {
      interface.stages |= shader.stage();
      reflect_descriptors(shader, interface);
      if (shader.stage() == VK_SHADER_STAGE_VERTEX_BIT) reflect_vertex_inputs(shader, interface);
      if (shader.stage() == VK_SHADER_STAGE_FRAGMENT_BIT) reflect_targets(shader, interface);
    }
  }
  if (first.back().stage() != VK_SHADER_STAGE_FRAGMENT_BIT) add_depth_target(interface);
  if (interpolates_off_centre(first.back())) multisample_if_possible(interface);

  const Shader lasts[] = {last_before_rasterizer(first), last_before_rasterizer(second)};
  if (lasts[0].stage() == VK_SHADER_STAGE_MESH_BIT_EXT) {
    // The mesh workgroups of two tasks have the same numbers, and would take each other's places.
    interface.tells_workgroups_apart = first.front().stage() != VK_SHADER_STAGE_TASK_BIT_EXT;
    add_mesh_positions(interface);
    return interface;
  }
  const uint32_t vertices =
      lasts[0].stage() == VK_SHADER_STAGE_VERTEX_BIT ? kVertexCount : kAmplifiedVertexCount;
  reflect_vertex_outputs(lasts, vertices, interface);
  for (const Shader& last : lasts) reflect_feedback(last, vertices, interface);
  return interface;
}

}  // namespace whittle::check
