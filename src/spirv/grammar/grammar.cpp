#include "spirv/grammar/grammar.h"

#include <iterator>

#include "spirv/grammar/enumerants.h"

namespace whittle::spirv {
namespace {

struct ExtendedLayout {
  InstructionSet set;
  uint16_t number;
  uint16_t layout_offset;
};

}  // namespace

#include "spirv/generated/tables.inc"

std::string_view name(Op op) { return kNames + kNameOffsets[static_cast<uint16_t>(op)]; }

const char* operand_layout(Op op) { return kLayouts + kLayoutOffsets[static_cast<uint16_t>(op)]; }

std::span<const Implication> implications_of(uint32_t capability) {
  if (capability >= std::size(kImplicationRanks)) return {};
  const uint16_t* start = kImplicationStarts + kImplicationRanks[capability];
  return {kImplications + start[0], kImplications + start[1]};
}

InstructionSet instruction_set_named(std::string_view import) {
  if (import == "GLSL.std.450") return InstructionSet::Glsl;
  if (import == "OpenCL.std") return InstructionSet::OpenCl;
  if (import == "OpenCL.DebugInfo.100") return InstructionSet::OpenClDebug;
  if (import == "DebugInfo") return InstructionSet::OldDebug;
  if (import.starts_with("NonSemantic.Shader.DebugInfo.")) return InstructionSet::ShaderDebug;
  if (import.starts_with("Arm.ExperimentalMLOperations.")) return InstructionSet::ArmMlCalls;
  if (import.starts_with("NonSemantic.")) return InstructionSet::NonSemantic;
  // AMD's sets have the names of their extensions.
  const bool is_listed = import == "TOSA.001000.1" || import == "Arm.MotionEngine.100" ||
                         (import.starts_with("SPV_AMD_") && is_known_extension(import));
  return is_listed ? InstructionSet::Vendor : InstructionSet::Unknown;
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
