// Imports and extended instructions, with the rules of GLSL.std.450 that signatures.txt cannot
// state.

#include <charconv>
#include <cstring>

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

/// The name of such a set ends in its version.
void check_set_version(State& s, std::string_view name, std::string_view prefix, uint32_t oldest,
                       uint32_t newest) {
  if (!name.starts_with(prefix)) return;
  const uint32_t version = version_of_set(name);
  s.require(version >= oldest && version <= newest,
            "the name must end in a version of {} from {} on", prefix, oldest);
}

void place_outside_code(State& s, Op op) {
  if (s.in_function()) {
    s.require(!is_any(s.phase, Phase::kParameters, Phase::kBetweenBlocks, Phase::kAfterMerge),
              "it stands outside a block, or before its branch");
  } else {
    s.require(s.section >= Place::kGlobals, "{} must come after the types that it uses", op);
  }
}

void check_print(State& s, const Instruction& inst, uint32_t import) {
  const auto* set = reinterpret_cast<const char*>(s.definition_of(import).operands);
  if (inst.number != 1 || std::strcmp(set, "NonSemantic.DebugPrintf") != 0) return;
  s.require(inst.count > 0 && s.op_of(inst[0]) == Op::String, "the format must be an OpString");
}

void check_all_ids(State& s, const Instruction& inst) {
  for (const uint32_t id : inst.from(0)) use_id(s, id);
}

}  // namespace

uint32_t version_of_set(std::string_view name) {
  const std::string_view digits = name.substr(name.rfind('.') + 1);
  uint32_t version = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), version);
  return end == digits.data() + digits.size() ? version : 0;
}

void check_import(State& s, const Instruction& inst) {
  const std::string_view name = inst.text(0);
  const InstructionSet set = instruction_set_named(name);
  s[inst.result].origin = static_cast<uint32_t>(set);
  if (set == InstructionSet::Glsl) return;
  s.require(set != InstructionSet::Unknown, "the instruction set is unknown");
  s.require(!name.starts_with("NonSemantic.") || s.minor_version >= 6 ||
                s.has(Extension::KHR_non_semantic_info),
            "a non-semantic set needs SPIR-V 1.6 or SPV_KHR_non_semantic_info");
  check_set_version(s, name, "NonSemantic.Shader.DebugInfo.", 100, UINT32_MAX);
  check_set_version(s, name, "NonSemantic.ClspvReflection.", 1, UINT32_MAX);
  check_set_version(s, name, "Arm.ExperimentalMLOperations.", 1, 1);
  const bool has_other_rules = set == InstructionSet::NonSemantic
                                   ? name.starts_with("NonSemantic.ClspvReflection.") ||
                                         name.starts_with("NonSemantic.Graph.")
                                   : set != InstructionSet::ShaderDebug;
  if (has_other_rules) s.leave_coverage("instruction set", printable(name));
}

void check_extended_instruction(State& s, const Instruction& inst) {
  s.require(s.op_of(inst[0]) == Op::ExtInstImport, "the instruction set is not imported");
  const auto set = static_cast<InstructionSet>(s[inst[0]].origin);
  const Instruction inner{inst.operands + 2, inst.count - 2, inst.op,
                          inst.result,       inst.type,      inst[1]};
  const bool is_semantic = set != InstructionSet::NonSemantic && !is_debug_set(set);
  const bool looks_ahead = inst.op == Op::ExtInstWithForwardRefsKHR;
  if (looks_ahead) {
    s.require(is_any(set, InstructionSet::NonSemantic, InstructionSet::ShaderDebug),
              "only non-semantic instructions can refer ahead");
    s.require(
        std::ranges::any_of(
            inner.from(0), [&](uint32_t id) { return id == inst.result || !s[id].is(kIsDefined); }),
        "no operand refers ahead, so it must be an OpExtInst");
  }
  if (is_semantic) {
    if (s.phase != Phase::kCode && s.phase != Phase::kGraph) enter_code(s, inst.op);
  } else if (set == InstructionSet::NonSemantic) {
    place_outside_code(s, inst.op);
    check_print(s, inner, inst[0]);
    if (s.in_function()) s.phase = Phase::kCode;
  }
  s.takes_forward_ids =
      looks_ahead || is_any(set, InstructionSet::OpenClDebug, InstructionSet::OldDebug);
  if (const Form* form = extended_form(set, inner.number)) {
    check_inner_instruction(s, inner, *form);
  } else {
    const std::optional<UnknownEnumerant> unknown = find_unknown_enumerant(set, inst.from(1));
    if (unknown) s.refuse("{} is unknown", describe(*unknown));
    if (set == InstructionSet::ShaderDebug) check_debug_instruction(s, inner);
    if (set == InstructionSet::ArmMlCalls) s.require(inner.count > 0, "operands are missing");
    if (set != InstructionSet::OldDebug && set != InstructionSet::ArmMlCalls)
      check_all_ids(s, inner);
  }
  s.takes_forward_ids = false;
  // Nothing that a shader computes may depend on what a consumer is free to drop.
  if (!is_semantic) s[inst.result].traits = kIsDefined;
}

void check_square_matrix(State& s, const Instruction& inst) {
  const Type& matrix = s.type_of(inst[0]);
  s.require(matrix.lanes == matrix.count, "the operand is {}, but must be square", matrix);
}

void check_split_float(State& s, const Instruction& inst) {
  constexpr uint32_t kModfStruct = 36;
  const Type& pair = *inst.type;
  const Type& operand = s.type_of(inst[0]);
  s.require(pair.count == 2 && *pair.members[0] == operand,
            "the result must be a struct of two members, and the first must be {}", operand);
  const Type& second = *pair.members[1];
  if (inst.number == kModfStruct) {
    s.require(second == operand, "the result's second member must be {} too", operand);
    return;
  }
  const Traits widths = kWidth32 | (s.has(Extension::AMD_gpu_shader_int16) ? kWidth16 : 0);
  s.require(second.is(kInteger, kScalar | kVectors, widths) && second.lanes == operand.lanes,
            "the result's second member must be {} 32-bit integers", operand.lanes);
}

void check_interpolation(State& s, const Instruction& inst) {
  s.require(inst.type->width == 32 || s.has(Extension::AMD_gpu_shader_half_float),
            "only 32-bit floats can be interpolated");
  uint32_t interpolant = inst[0];
  // HLSL compilers pass the loaded value, and legalization finds its pointer.
  if (s.options.before_hlsl_legalization && s.op_of(interpolant) == Op::Load)
    interpolant = s.definition_of(interpolant)[0];
  const Type& pointer = s.type_of(interpolant);
  s.require(pointer.storage == StorageClass::Input && *pointer.element == *inst.type,
            "the interpolant is {}, but must be an Input pointer to {}", pointer, *inst.type);
}

}  // namespace whittle::spirv::validation
