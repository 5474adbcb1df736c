#pragma once

#include <string_view>

#include "sil/ir/type.h"

/// Facts about frozen types of the standard library, whose declarations SIL text leaves out.
namespace whittle::sil {

/// The triviality of a builtin or standard type that does not depend on its generic arguments.
Triviality standard_triviality(std::string_view name);

/// Whether the passes know a standard type by this name.
bool is_known_standard_type(std::string_view name);

/// The builtin type that a number or Bool stores in `_value` on a 64-bit target, or nothing.
std::string_view standard_scalar_storage(std::string_view name);

}  // namespace whittle::sil
