#include "check/interface.h"

#include <algorithm>
#include <ranges>

#include "check/descriptors.h"
#include "check/stage_io.h"
#include "support/error.h"

namespace whittle::check {
namespace {

using spv::Decoration;
using spv::Op;

constexpr size_t kMaxMemoryBytes = 64 << 20;
constexpr size_t kMaxBlocks = 8192;

/// The constants that an array length, a matrix shape or the workgroup size is computed from.
std::set<Id> sizing_constants(const Module& module) {
  std::vector<Id> pending;
  const auto add = [&](std::span<const uint32_t> ids) {
    pending.insert(pending.end(), ids.begin(), ids.end());
  };
  for (const Instruction& instruction : module.instructions()) {
    const bool is_workgroup_size = module.decoration(instruction.result, Decoration::BuiltIn) ==
                                   static_cast<uint32_t>(spv::BuiltIn::WorkgroupSize);
    if (is_workgroup_size || instruction.op == Op::OpTypeArray ||
        instruction.op == Op::OpTypeCooperativeMatrixKHR ||
        instruction.op == Op::OpExecutionModeId) {
      add(instruction.operands);
    }
  }
  std::set<Id> found;
  while (!pending.empty()) {
    const Instruction* value = module.find(pending.back());
    pending.pop_back();
    if (value == nullptr || !found.insert(value->result).second) continue;
    if (value->op == Op::OpSpecConstantOp || value->op == Op::OpSpecConstantComposite) {
      add(value->operands);
    }
  }
  return found;
}

}  // namespace

std::vector<SpecConstant> spec_constants_of(const Shader& shader) {
  const Module& module = shader.module;
  const std::set<Id> sizing = sizing_constants(module);
  std::map<uint32_t, SpecConstant> by_id;
  for (const Instruction& value : module.instructions()) {
    const auto id = module.decoration(value.result, Decoration::SpecId);
    if (!id) continue;
    SpecConstant constant = {.stage = shader.stage(),
                             .id = *id,
                             .is_bool = value.op != Op::OpSpecConstant,
                             .default_bits = value.op == Op::OpSpecConstantTrue};
    if (!constant.is_bool) {
      constant.scalar = scalar_of(module.definition(value.type));
      constant.default_bits = value.operand(0);
      if (constant.scalar.bytes == 8) constant.default_bits |= uint64_t{value.operand(1)} << 32;
    }
    by_id.emplace(*id, constant).first->second.may_vary &= !sizing.contains(value.result);
  }
  const auto constants = std::views::values(by_id);
  return {constants.begin(), constants.end()};
}

bool Shader::has(spv::BuiltIn built_in) const {
  return std::ranges::any_of(entry.interface, [&](Id variable) {
    return module.decoration(variable, Decoration::BuiltIn) == static_cast<uint32_t>(built_in);
  });
}

std::optional<BuiltInVariable> Shader::find(spv::BuiltIn built_in,
                                            spv::StorageClass storage) const {
  const auto is_it = [&](Id id, uint32_t member) {
    return module.decoration(id, Decoration::BuiltIn, member) == static_cast<uint32_t>(built_in);
  };
  for (const Instruction* variable : variables_in(*this, storage)) {
    if (is_it(variable->result, Module::kNoMember)) return {{variable->result, Module::kNoMember}};
    const Instruction& type = innermost_type(module, *variable);
    for (uint32_t member = 0; member < type.operands.size(); ++member) {
      if (is_it(type.result, member)) return {{variable->result, member}};
    }
  }
  return std::nullopt;
}

std::optional<uint32_t> Shader::mode(spv::ExecutionMode mode) const {
  constexpr size_t kValue = 2;
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.op == Op::OpExecutionMode && instruction.operand(0) == entry.function &&
        instruction.operand(1) == static_cast<uint32_t>(mode)) {
      return instruction.operands.size() > kValue ? instruction.operand(kValue) : 0;
    }
  }
  return std::nullopt;
}

VkShaderStageFlagBits Shader::stage() const {
  using enum spv::ExecutionModel;
  switch (entry.model) {
    case GLCompute: return VK_SHADER_STAGE_COMPUTE_BIT;
    case Vertex: return VK_SHADER_STAGE_VERTEX_BIT;
    case TessellationControl: return VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
    case TessellationEvaluation: return VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
    case Geometry: return VK_SHADER_STAGE_GEOMETRY_BIT;
    case TaskEXT: return VK_SHADER_STAGE_TASK_BIT_EXT;
    case MeshEXT: return VK_SHADER_STAGE_MESH_BIT_EXT;
    case Fragment: return VK_SHADER_STAGE_FRAGMENT_BIT;
    default: throw Error("only compute and graphics stages can be run");
  }
}

BlockIndex Interface::add_block(Block block) {
  size_t total = block.size;
  for (const Block& other : blocks) total += other.size;
  if (!is_only_compiled && (total > kMaxMemoryBytes || blocks.size() == kMaxBlocks)) {
    throw Error("the shader needs more than 64 MiB of inputs, or more than 8,192 resources");
  }
  blocks.push_back(std::move(block));
  return static_cast<BlockIndex>(blocks.size() - 1);
}

bool runs_alone(spv::ExecutionModel model) {
  using enum spv::ExecutionModel;
  return model == GLCompute || model == Vertex || model == Fragment;
}

Interface reflect(std::span<const Shader> shaders, bool is_only_compiled) {
  const Shader& first = shaders.front();
  if (!runs_alone(first.entry.model)) {
    throw Error("only compute, vertex and fragment shaders can be run alone");
  }
  const VkShaderStageFlagBits stage = first.stage();
  Interface interface = {.stages = stage,
                         .spec_constants = spec_constants_of(first),
                         .tells_workgroups_apart = first.has(spv::BuiltIn::WorkgroupId) ||
                                                   first.has(spv::BuiltIn::GlobalInvocationId),
                         .is_only_compiled = is_only_compiled};
  for (const Shader& shader : shaders) {
    reflect_descriptors(shader, interface);
    if (stage == VK_SHADER_STAGE_VERTEX_BIT) reflect_vertex_inputs(shader, interface);
    if (stage == VK_SHADER_STAGE_FRAGMENT_BIT) reflect_fragment_io(shader, interface);
  }
  if (stage == VK_SHADER_STAGE_VERTEX_BIT) {
    interface.draw = kTwoInstances;
    reflect_vertex_outputs(shaders, kVertexCount, interface);
  }
  return interface;
}

}  // namespace whittle::check
