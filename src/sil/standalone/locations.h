#pragma once

#include <string>
#include <string_view>

#include "sil/text/lines.h"

/// Places in the Swift source for lines of SIL text, as `file:line:column`. Empty if there is none.
namespace whittle::sil {

/// The first location on or after this line, within its function.
std::string location_from(Lines lines);
/// The line that opens the function with this symbol, or an empty one.
Lines header_of_function(std::string_view symbol, std::string_view sil);
/// The first location in the function with this symbol.
std::string location_of_function(std::string_view symbol, std::string_view sil);
/// A table has no location, but the function in an entry has one.
std::string location_of_entry(std::string_view entry, std::string_view sil);

}  // namespace whittle::sil
