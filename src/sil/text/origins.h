#pragma once

#include <string_view>

#include "sil/ir/module.h"

/// What a file's comments and symbols say of where its types come from.
namespace whittle::sil {

/// `emit` ends its text with one of these lines.
inline constexpr std::string_view kAllSubclassesNote = "// This file has all subclasses.";
inline constexpr std::string_view kOtherSubclassesNote = "// Other files may have subclasses.";

/// Sets `has_all_subclasses`, and tells the type table which names stand for two types.
///
/// SIL spells `Foundation.Date` as `Date`, even beside a `Date` of the module's own, and a
/// library's `Character` like the standard one. Only the symbols tell them apart.
void read_origins(Module& module, std::string_view text);

}  // namespace whittle::sil
