#pragma once

#include <string>
#include <string_view>

namespace whittle::sil {

/// A warning that names the Swift construct, and its source line, at which swiftc could not read
/// back its own `sil`. `diagnostics` are swiftc's, and `source` is named if no line is found.
std::string explain_unreadable(std::string_view sil, std::string_view diagnostics,
                               std::string_view source);

}  // namespace whittle::sil
