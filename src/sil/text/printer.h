#pragma once

#include <string>

#include "sil/ir/module.h"

namespace whittle::sil {

/// The module as text that swiftc reads. What did not change comes back byte for byte.
///
/// A changed function keeps its names. Its reachable blocks come in reverse postorder, so every
/// value is defined before it is used and swiftc needs no operand type that is not known exactly.
std::string print(const Module& module);

std::string print(Function& function);

/// The demangled name, where swiftc has printed it, or else the symbol.
std::string_view readable_name(const Function& function);

/// One instruction or value, for diagnostics. A value without a name shows its id as `%_7`.
std::string to_string(const Instruction& instruction);
std::string to_string(const Value& value);

}  // namespace whittle::sil
