#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace whittle::spirv {

#include "spirv/generated/opcodes.inc"

/// What may be done to an instruction, from most to least.
enum class Effect : uint8_t {
  Pure,        ///< May also run where the source did not run it.
  Guarded,     ///< May be merged and moved, but is undefined for some operands.
  Derivative,  ///< May be merged with an equal one that dominates it, and never moves.
  Convergent,  ///< Depends on who is active: may only be removed when unused.
  Reads,       ///< Depends on memory, and may be removed when unused.
  Inert,       ///< Does nothing where it stands: phis, declarations and debug information.
  Shared,      ///< Touches what other invocations see, and local memory only through an operand.
  Barrier,     ///< Touches everything.
  Terminator,
  Marker,
};

/// The types of an instruction that works lane by lane. All operands have the result's lanes.
enum class Signature : uint8_t {
  Free,  ///< Not lane by lane.
  Int,
  Shift,
  Float,
  Logic,
  IntCompare,
  FloatCompare,
  IntToInt,
  IntToFloat,
  FloatToInt,
  FloatToFloat,
};

enum class Category : uint8_t { Other, Type, Constant, Annotation, Glsl, OpenCl };

enum class InstructionSet : uint8_t {
  Unknown,
  Vendor,  ///< Another of the sets that Khronos lists. All their operands are ids.
  Glsl,
  OpenCl,
  NonSemantic,
  ArmMlCalls,
  ShaderDebug,
  OpenClDebug,
  OldDebug,
};

struct OpInfo {
  Effect effect;
  Signature signature;
  Category category;
  bool is_in_binaries : 1;  ///< Khronos has assigned the opcode; the others are the IR's own.
  bool has_type : 1;
  bool has_result : 1;

  bool commutes : 1;
  bool has_enumerants : 1;  ///< See enumerants.h.
  bool ends_in_string : 1;
  /// With a number of operands in this range, the layout need not be read: this is the LiteralMask.
  uint16_t literals;
  uint8_t fewest_operands;
  uint8_t most_operands;
};

extern const OpInfo kOpInfos[];

inline const OpInfo& info(Op op) { return kOpInfos[static_cast<uint16_t>(op)]; }
/// Whether a binary may hold this opcode.
inline bool is_assigned_opcode(uint32_t opcode) {
  return opcode < kOpcodeLimit && kOpInfos[opcode].is_in_binaries;
}
inline Effect effect(Op op) { return info(op).effect; }
inline bool is_mergeable(Op op) { return effect(op) <= Effect::Derivative; }
inline bool is_terminator(Op op) { return effect(op) == Effect::Terminator; }
inline bool is_marker(Op op) { return effect(op) == Effect::Marker; }
inline bool is_lanewise(Op op) { return info(op).signature != Signature::Free; }

/// Whether the instruction samples, fetches, gathers or reads from an image.
inline bool reads_texels(Op op) {
  return (op >= Op::ImageSampleImplicitLod && op <= Op::ImageRead) ||
         (op >= Op::ImageSparseSampleImplicitLod && op <= Op::ImageSparseDrefGather) ||
         op == Op::ImageSparseRead;
}

/// Whether it is one of the core specification's atomics on integers.
inline bool is_core_atomic(Op op) { return op >= Op::AtomicLoad && op <= Op::AtomicXor; }

/// The opcode's name, without "Op".
std::string_view name(Op op);

/// A letter for each operand after the result: `i` an id, `l` a literal word, `s` a string, `m`
/// memory operands; `I` and `L` all the rest as ids or literals; `x` and `o` those of an extended
/// instruction or of a specialization operation. What follows `|` is optional.
const char* operand_layout(Op op);

/// A capability that a module has because it declares another, directly or through a third.
struct Implication {
  uint32_t implied;
  uint32_t by;
};
std::span<const Implication> implications_of(uint32_t capability);

InstructionSet instruction_set_named(std::string_view import);
const char* extended_layout(InstructionSet set, uint32_t number);

/// The IR's own opcode for an instruction of an extended set, or else ExtInst.
inline Op extended_opcode(InstructionSet set, uint32_t number) {
  const bool is_glsl = set == InstructionSet::Glsl;
  if (!is_glsl && set != InstructionSet::OpenCl) return Op::ExtInst;
  const uint64_t opcode = uint64_t{is_glsl ? kGlslBase : kOpenClBase} + number;
  const bool is_known = opcode < kOpcodeLimit &&
                        kOpInfos[opcode].category == (is_glsl ? Category::Glsl : Category::OpenCl);
  return is_known ? static_cast<Op>(opcode) : Op::ExtInst;
}

inline bool is_debug_set(InstructionSet set) { return set >= InstructionSet::ShaderDebug; }

}  // namespace whittle::spirv
