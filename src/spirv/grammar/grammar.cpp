#include "spirv/grammar/grammar.h"

#include <utility>

namespace whittle::spirv {
namespace {

struct ExtendedLayout {
  InstructionSet set;
  uint16_t number;
  uint16_t layout_offset;
};

}  // namespace

#include "generated/tables.inc"

std::string_view name(Op op) { return kNames + kNameOffsets[static_cast<uint16_t>(op)]; }

const char* operand_layout(Op op) { return kLayouts + kLayoutOffsets[static_cast<uint16_t>(op)]; }

std::span<const Implication> implications_of(uint32_t capability) {
  const auto [first, count] = implication_range(capability);
  return {kImplications + first, count};
}

InstructionSet instruction_set_named(std::string_view import) {
  if (import == "GLSL.std.450") return InstructionSet::Glsl;
  if (import == "OpenCL.std") return InstructionSet::OpenCl;
  if (import == "OpenCL.DebugInfo.100") return InstructionSet::OpenClDebug;
  if (import == "DebugInfo") return InstructionSet::OldDebug;
  if (import.starts_with("NonSemantic.Shader.DebugInfo.")) return InstructionSet::ShaderDebug;
  if (import.starts_with("Arm.ExperimentalMLOperations.")) return InstructionSet::ArmMlCalls;
  return import.starts_with("NonSemantic.") ? InstructionSet::NonSemantic : InstructionSet::Unknown;
}

const char* extended_layout(InstructionSet set, uint32_t number) {
  if (set == InstructionSet::ShaderDebug) return "I";
  if (set == InstructionSet::ArmMlCalls) return "lI";
  for (const ExtendedLayout& entry : kExtendedLayouts) {
    if (entry.set == set && entry.number == number) return kLayouts + entry.layout_offset;
  }
  return "I";
}

}  // namespace whittle::spirv
