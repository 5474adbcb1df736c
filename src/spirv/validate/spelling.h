#pragma once

// Ids, types and instructions as a message shows them. The module may be damaged anywhere from the
// failing instruction on, so nothing here trusts its words.

#include <string>

#include "spirv/validate/state.h"

namespace whittle::spirv::validation {

/// "%color" if it has a name, "%v4float" or "%uint_3" for a simple type or constant, or else "%12".
std::string spell_id(State& s, uint32_t id);
/// Such as "a vector of 4 32-bit floats".
std::string spell_type(State& s, const Type& type);
/// The bits of a mask are joined by "|".
std::string spell_enumerant(OperandKind kind, uint32_t value);
/// As assembly text, cut short if it is long.
std::string spell_instruction(State& s, uint32_t word);

}  // namespace whittle::spirv::validation
