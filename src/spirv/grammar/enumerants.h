#pragma once

// The extensions and enumerants that whittle knows: those of Khronos's grammar and of
// newer_enumerants.txt.

#include <optional>
#include <string>

#include "spirv/grammar/grammar.h"

namespace whittle::spirv {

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

bool is_known_extension(std::string_view name);

}  // namespace whittle::spirv
