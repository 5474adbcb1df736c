#pragma once

// The extensions and enumerants that whittle knows: those of Khronos's grammar and of
// newer_enumerants.txt.

#include <optional>
#include <string>

#include "spirv/grammar/grammar.h"

namespace whittle::spirv {

// OperandKind names each kind of enumerant, and then the other operands that may follow one:
// kWord is a number, kOperation the opcode in an OpSpecConstantOp with that opcode's operands, and
// kEnd ends a list. Extension has the names without "SPV_".
#include "spirv/generated/operand_kinds.inc"

/// What a module needs in order to use an instruction or enumerant.
struct Requirement {
  /// Of the minor version: in no version yet, or in all that are to come.
  static constexpr uint8_t kNever = 255;

  uint16_t first_capability;
  uint8_t capability_count;
  uint16_t first_extension;
  uint8_t extension_count;
  uint8_t first_minor;  ///< Of the SPIR-V versions that have it without an extension.
  uint8_t last_minor;

  /// One of these must be declared. For a capability, they are the ones that it implies.
  std::span<const uint16_t> capabilities() const;
  std::span<const uint16_t> extensions() const;
};

/// Requirement 0 asks for nothing.
const Requirement& requirement(uint32_t index);

struct Enumerant {
  uint32_t value;
  uint16_t first_step;
  uint16_t requirement;
  uint16_t name_offset;

  std::string_view name() const;
  /// The operands that follow it, up to kEnd.
  const OperandKind* parameters() const;
};

/// Null if it is unknown. For a mask, `value` is one bit.
const Enumerant* find_enumerant(OperandKind kind, uint32_t value);
bool is_mask(OperandKind kind);
std::string_view name(OperandKind kind);

struct UnknownEnumerant {
  std::string_view kind;  ///< As the grammar calls it, such as "BuiltIn".
  bool is_mask;
  uint32_t value;  ///< Of a mask, the lowest bit that is unknown.
};

/// Such as "BuiltIn 9999" or "ImageOperands bit 30".
std::string describe(const UnknownEnumerant& enumerant);

/// The first unknown enumerant among the words that follow an instruction's result. There may be
/// too few words or too many; that is for the caller to check.
std::optional<UnknownEnumerant> find_unknown_enumerant(Op op, std::span<const uint32_t> operands);

/// The same for an OpExtInst, from the instruction's number on. It finds nothing in a set whose
/// operands are all ids, and looks only at the number in a set of debug information.
std::optional<UnknownEnumerant> find_unknown_enumerant(InstructionSet set,
                                                       std::span<const uint32_t> operands);

std::optional<Extension> extension_named(std::string_view name);
std::string_view name(Extension extension);
inline bool is_known_extension(std::string_view name) { return extension_named(name).has_value(); }

}  // namespace whittle::spirv
