#include "check/harness_shaders.h"

#include <algorithm>

#include "check/module_editor.h"
#include "check/stage_io.h"

namespace whittle::check {
namespace {

using spv::Decoration;
using spv::Op;
using spv::StorageClass;

class FeederBuilder {
 public:
  Words build(std::span<const Slot> varyings) {
    const Id position = pass_on(0, {.scalar = {Kind::kFloat, 4}, .count = 4});
    decorate(position, Decoration::BuiltIn, spv::BuiltIn::Position);
    for (uint32_t i = 0; i < varyings.size(); ++i) {
      const Id output = pass_on(i + 1, varyings[i]);
      decorate(output, Decoration::Location, varyings[i].location);
      decorate(output, Decoration::Component, varyings[i].component);
    }
    return assemble();
  }

 private:
  void decorate(Id target, Decoration kind, Word value) {
    append_instruction(annotations_, Op::OpDecorate, {target, kind, value});
  }

  Id declare_type(Op op, std::initializer_list<uint32_t> operands) {
    const auto [entry, is_new] = types_.try_emplace({op, operands}, next_id_);
    if (is_new) append_instruction(globals_, op, {next_id_++}, entry->first.second);
    return entry->second;
  }

  Id type_of(const Slot& slot) {
    const Id scalar = slot.scalar.kind == Kind::kFloat
                          ? declare_type(Op::OpTypeFloat, {32})
                          : declare_type(Op::OpTypeInt, {32, slot.scalar.kind == Kind::kSigned});
    return slot.count == 1 ? scalar : declare_type(Op::OpTypeVector, {scalar, slot.count});
  }

  Id declare_variable(StorageClass storage, Id type) {
    const Id pointer = declare_type(Op::OpTypePointer, {static_cast<uint32_t>(storage), type});
    append_instruction(globals_, Op::OpVariable, {pointer, next_id_, storage});
    variables_.push_back(next_id_);
    return next_id_++;
  }

  /// Copies an attribute to a new output, which it returns.
  Id pass_on(uint32_t attribute, const Slot& slot) {
    const Id type = type_of(slot);
    const Id input = declare_variable(StorageClass::Input, type);
    const Id output = declare_variable(StorageClass::Output, type);
    decorate(input, Decoration::Location, attribute);
    const Id value = next_id_++;
    append_instruction(body_, Op::OpLoad, {type, value, input});
    append_instruction(body_, Op::OpStore, {output, value});
    return output;
  }

  Words assemble() {
    constexpr uint32_t kVersion10 = 0x10000;
    constexpr uint32_t kMain = 'm' | 'a' << 8 | 'i' << 16 | 'n' << 24;
    const Id nothing = declare_type(Op::OpTypeVoid, {});
    const Id signature = declare_type(Op::OpTypeFunction, {nothing});
    const Id function = next_id_++;
    const Id label = next_id_++;
    Words out = {spv::MagicNumber, kVersion10, 0, next_id_, 0};
    append_instruction(out, Op::OpCapability, {spv::Capability::Shader});
    append_instruction(out, Op::OpMemoryModel,
                       {spv::AddressingModel::Logical, spv::MemoryModel::GLSL450});
    append_instruction(out, Op::OpEntryPoint, {spv::ExecutionModel::Vertex, function, kMain, 0},
                       variables_);
    out.insert(out.end(), annotations_.begin(), annotations_.end());
    out.insert(out.end(), globals_.begin(), globals_.end());
    append_instruction(out, Op::OpFunction,
                       {nothing, function, spv::FunctionControlMask::MaskNone, signature});
    append_instruction(out, Op::OpLabel, {label});
    out.insert(out.end(), body_.begin(), body_.end());
    append_instruction(out, Op::OpReturn, {});
    append_instruction(out, Op::OpFunctionEnd, {});
    return out;
  }

  Id next_id_ = 1;
  std::map<std::pair<Op, Words>, Id> types_;
  Words variables_;
  Words annotations_;
  Words globals_;
  Words body_;
};

void declare_capture(const std::vector<VertexOutput>& outputs, const Capture& capture, Words& out) {
  std::set<Id> variables;
  for (const VertexOutput& output : outputs) {
    if (!capture.offsets.contains(output.key)) continue;
    if (variables.insert(output.variable).second) {
      append_instruction(out, Op::OpDecorate, {output.variable, Decoration::XfbBuffer, 0});
      append_instruction(out, Op::OpDecorate,
                         {output.variable, Decoration::XfbStride, capture.stride});
    }
    const uint32_t offset = capture.offsets.at(output.key);
    if (output.member == Module::kNoMember) {
      append_instruction(out, Op::OpDecorate, {output.decorated, Decoration::Offset, offset});
    } else {
      append_instruction(out, Op::OpMemberDecorate,
                         {output.decorated, output.member, Decoration::Offset, offset});
    }
  }
}

/// Whether the instruction is part of the module's own transform feedback, which ours replaces.
bool declares_capture(const Instruction& instruction, const std::vector<VertexOutput>& outputs) {
  if (instruction.op == Op::OpExecutionMode) {
    return instruction.operand(1) == static_cast<uint32_t>(spv::ExecutionMode::Xfb);
  }
  if (instruction.op != Op::OpDecorate && instruction.op != Op::OpMemberDecorate) return false;
  const auto kind =
      static_cast<Decoration>(instruction.operand(instruction.op == Op::OpDecorate ? 1 : 2));
  return kind == Decoration::XfbBuffer || kind == Decoration::XfbStride ||
         (kind == Decoration::Offset &&
          std::ranges::count(outputs, instruction.operand(0), &VertexOutput::decorated) > 0);
}

}  // namespace

Words feeding_vertex_shader(std::span<const Slot> varyings) {
  return FeederBuilder().build(varyings);
}

Words with_captured_outputs(const Shader& shader, const Capture& capture) {
  const Words& words = shader.module.words();
  if (capture.stride == 0) return words;
  Words out(words.begin(), words.begin() + kHeaderWords);
  append_instruction(out, Op::OpCapability, {spv::Capability::TransformFeedback});
  size_t entry_points_left = shader.module.entry_points().size();
  const std::vector<VertexOutput> outputs = vertex_outputs(shader);
  bool declared = false;
  for (const Instruction& instruction : shader.module.instructions()) {
    if (declares_capture(instruction, outputs)) continue;
    if (!declared && ends_annotations(instruction)) {
      declare_capture(outputs, capture, out);
      declared = true;
    }
    out.insert(out.end(), instruction.words.begin(), instruction.words.end());
    if (instruction.op == Op::OpEntryPoint && --entry_points_left == 0) {
      append_instruction(out, Op::OpExecutionMode,
                         {shader.entry.function, spv::ExecutionMode::Xfb});
    }
  }
  return out;
}

}  // namespace whittle::check
