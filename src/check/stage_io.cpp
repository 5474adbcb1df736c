#include "check/stage_io.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/error.h"

namespace whittle::check {
namespace {

using spv::Decoration;
using spv::Op;
using spv::StorageClass;

constexpr uint32_t kAttributeWords = 4;

/// A value that no shader is likely to write, so that a discarded pixel shows.
constexpr uint8_t kUntouchedByte = 0x3e;

void require_32_bits(std::span<const Slot> slots) {
  for (const Slot& slot : slots) {
    if (slot.scalar.bytes == sizeof(uint32_t)) continue;
    throw Error("only 32-bit stage inputs and outputs are supported");
  }
}

/// The slots of the variables that are not built in.
std::vector<Slot> user_slots(const Shader& shader, StorageClass storage) {
  const Module& module = shader.module;
  std::vector<Slot> slots;
  for (const Instruction* variable : variables_in(shader, storage)) {
    const auto decoration = [&](Decoration kind) {
      return module.decoration(variable->result, kind);
    };
    const Instruction* type = &module.pointee(*variable);
    if (decoration(Decoration::BuiltIn) ||
        module.decoration(type->result, Decoration::BuiltIn, 0)) {
      continue;
    }
    if (decoration(Decoration::Index).value_or(0) != 0) {
      throw Error("outputs for dual-source blending are not supported");
    }
    if (decoration(Decoration::PerVertexKHR)) type = &element_type(module, *type);
    const auto own = slots_of(module, type->result, decoration(Decoration::Location).value_or(0),
                              decoration(Decoration::Component).value_or(0));
    slots.insert(slots.end(), own.begin(), own.end());
  }
  require_32_bits(slots);
  return slots;
}

void add_attribute(Interface& interface, uint32_t location, Kind kind, Bytes fixed = {}) {
  Block block = {.name = "attribute " + std::to_string(location),
                 .fill = fixed.empty() ? Fill::kData : Fill::kFixed,
                 .fixed = std::move(fixed)};
  block.append({kind, sizeof(uint32_t)}, kVertexCount * kAttributeWords);
  interface.attributes.push_back({location, kind, interface.add_block(std::move(block))});
}

/// Triangles that cover the target once, at several depths and in perspective. Half of them face
/// backward.
Bytes grid_positions() {
  constexpr int kSide = 4;
  constexpr std::array<std::array<int, 2>, 6> kCorners = {
      {{0, 0}, {1, 0}, {0, 1}, {1, 1}, {1, 0}, {0, 1}}};
  static_assert(kCorners.size() * kSide * kSide == kVertexCount);
  std::vector<float> words;
  for (int cell = 0; cell < kSide * kSide; ++cell) {
    for (const auto& [right, down] : kCorners) {
      const int column = cell % kSide + right;
      const int row = cell / kSide + down;
      const float w = 1.0F + (column + row) % 2;
      words.insert(words.end(), {w * (2.0F * column / kSide - 1), w * (2.0F * row / kSide - 1),
                                 w * (1.0F + column + 2 * row) / (4 * kSide), w});
    }
  }
  Bytes bytes(words.size() * sizeof(float));
  std::memcpy(bytes.data(), words.data(), bytes.size());
  return bytes;
}

RenderTarget make_target(Interface& interface, TexelFormat texel, std::string name) {
  RenderTarget target = {.image = {.texel = texel}};
  Block block = {.name = std::move(name), .fill = Fill::kFixed, .compared = true};
  target.image.lay_out(block);
  block.fixed.assign(block.size, kUntouchedByte);
  target.block = interface.add_block(std::move(block));
  return target;
}

/// A block that holds the fields of `vertex` for each vertex.
Block repeated_for_vertices(std::string name, const Block& vertex, uint32_t vertices) {
  Block block = {.name = std::move(name), .fill = Fill::kFixed, .compared = true};
  for (uint32_t i = 0; i < vertices; ++i) {
    for (const Field& field : vertex.fields) block.append(field.scalar, 1);
  }
  return block;
}

}  // namespace

std::vector<const Instruction*> variables_in(const Shader& shader, StorageClass storage) {
  std::vector<const Instruction*> variables;
  for (const Id id : shader.entry.interface) {
    const Instruction& variable = shader.module.definition(id);
    if (static_cast<StorageClass>(variable.operand(0)) == storage) variables.push_back(&variable);
  }
  return variables;
}

void reflect_vertex_inputs(const Shader& shader, Interface& interface) {
  for (const Slot& slot : user_slots(shader, StorageClass::Input)) {
    if (std::ranges::count(interface.attributes, slot.location, &Attribute::location) == 0) {
      add_attribute(interface, slot.location, slot.scalar.kind);
    }
  }
}

void reflect_fragment_io(const Shader& shader, Interface& interface) {
  if (interface.attributes.empty()) add_attribute(interface, 0, Kind::kFloat, grid_positions());
  for (const Slot& slot : user_slots(shader, StorageClass::Input)) {
    const auto overlaps = [&](const Slot& known) {
      return known.location == slot.location && known.component < slot.component + slot.count &&
             slot.component < known.component + known.count;
    };
    if (std::ranges::any_of(interface.varyings, overlaps)) continue;
    interface.varyings.push_back(slot);
    add_attribute(interface, static_cast<uint32_t>(interface.varyings.size()), slot.scalar.kind);
  }
  reflect_targets(shader, interface);
}

void reflect_targets(const Shader& shader, Interface& interface) {
  if (shader.has(spv::BuiltIn::FragStencilRefEXT)) throw Error("stencil export is not supported");
  for (const Slot& slot : user_slots(shader, StorageClass::Output)) {
    if (!interface.color_targets.contains(slot.location)) {
      interface.color_targets[slot.location] =
          make_target(interface, widest_format(slot.scalar.kind),
                      "output location " + std::to_string(slot.location));
    }
    interface.color_targets[slot.location].written |= ((1U << slot.count) - 1) << slot.component;
  }
  // Without any output, the depth is what shows which pixels were discarded.
  if (shader.has(spv::BuiltIn::FragDepth) || interface.color_targets.empty()) {
    add_depth_target(interface);
  }
}

void add_depth_target(Interface& interface) {
  if (!interface.depth_target)
    interface.depth_target = make_target(interface, kDepthFormat, "depth");
}

std::vector<VertexOutput> vertex_outputs(const Shader& shader) {
  const Module& module = shader.module;
  std::vector<VertexOutput> outputs;
  for (const Instruction* variable : variables_in(shader, StorageClass::Output)) {
    uint32_t location = module.decoration(variable->result, Decoration::Location).value_or(0);
    const auto add = [&](Id decorated, uint32_t member, Id type) {
      const auto built_in = module.decoration(decorated, Decoration::BuiltIn, member);
      const uint32_t component =
          module.decoration(decorated, Decoration::Component, member).value_or(0);
      location = module.decoration(decorated, Decoration::Location, member).value_or(location);
      outputs.push_back({.key = {built_in.has_value(), built_in.value_or(location), component},
                         .variable = variable->result,
                         .decorated = decorated,
                         .member = member,
                         .slots = slots_of(module, type, location, component)});
      location = outputs.back().slots.back().location + 1;
    };
    const Instruction& type = module.pointee(*variable);
    if (type.op == Op::OpTypeStruct && module.decoration(type.result, Decoration::Block)) {
      for (uint32_t i = 0; i < type.operands.size(); ++i) add(type.result, i, type.operand(i));
    } else {
      add(variable->result, Module::kNoMember, type.result);
    }
  }
  return outputs;
}

void reflect_vertex_outputs(std::span<const Shader> shaders, uint32_t vertices,
                            Interface& interface) {
  Capture& capture = interface.capture;
  Block vertex;
  for (const Shader& shader : shaders) {
    for (const VertexOutput& output : vertex_outputs(shader)) {
      if (interface.is_whole_pipeline && !output.key.built_in) continue;
      if (!capture.offsets.emplace(output.key, vertex.size).second) continue;
      require_32_bits(output.slots);
      for (const Slot& slot : output.slots) vertex.append(slot.scalar, slot.count);
    }
  }
  capture.stride = vertex.size;
  if (capture.stride == 0) return;
  capture.block = interface.add_block(repeated_for_vertices("vertex outputs", vertex, vertices));
}

void reflect_feedback(const Shader& shader, uint32_t vertices, Interface& interface) {
  constexpr uint32_t kMaxStride = 2048;
  if (!shader.mode(spv::ExecutionMode::Xfb)) return;
  std::map<uint32_t, std::vector<Field>> fields;
  std::map<uint32_t, uint32_t> strides;
  for (const VertexOutput& output : vertex_outputs(shader)) {
    const auto decoration = [&](Decoration kind) {
      const auto own = shader.module.decoration(output.decorated, kind, output.member);
      return own ? own : shader.module.decoration(output.variable, kind);
    };
    const auto buffer = decoration(Decoration::XfbBuffer);
    auto offset = decoration(Decoration::Offset);
    if (!buffer || !offset) continue;
    strides[*buffer] = std::max(strides[*buffer], decoration(Decoration::XfbStride).value_or(0));
    if (std::max(*offset, strides[*buffer]) > kMaxStride) {
      throw Error("transform feedback takes more than 2,048 bytes for a vertex");
    }
    for (const Slot& slot : output.slots) {
      const uint32_t bytes = slot.scalar.bytes;
      *offset = (*offset + bytes - 1) / bytes * bytes;
      for (uint32_t i = 0; i < slot.count; ++i, *offset += bytes) {
        fields[*buffer].push_back({*offset, slot.scalar});
      }
    }
  }
  for (const auto& [buffer, stride] : strides) {
    if (interface.feedback.contains(buffer)) continue;
    Block vertex;
    vertex.append_at_offsets(fields[buffer]);
    vertex.append(kPadding, std::max(stride, vertex.size) - vertex.size);
    Block block = repeated_for_vertices("transform feedback buffer " + std::to_string(buffer),
                                        vertex, vertices);
    block.fixed.assign(block.size, kUntouchedByte);
    interface.feedback[buffer] = interface.add_block(std::move(block));
  }
}

std::string describe_captured(const Capture& capture, uint32_t offset) {
  const uint32_t within = offset % capture.stride;
  OutputKey key = {};
  uint32_t start = 0;
  for (const auto& [output, output_start] : capture.offsets) {
    if (output_start < start || output_start > within) continue;
    key = output;
    start = output_start;
  }
  const std::string output =
      key.built_in ? spv::BuiltInToString(static_cast<spv::BuiltIn>(key.location_or_built_in))
                   : "location " + std::to_string(key.location_or_built_in);
  return "vertex " + std::to_string(offset / capture.stride) + ", output " + output + ", offset " +
         std::to_string(within - start);
}

}  // namespace whittle::check
