#pragma once

#include <string>
#include <string_view>

namespace whittle::sil {

/// Rewrites what swiftc prints but cannot read back into an equivalent that it can.
/// docs/sil.md lists the faults. `unprinted` holds declarations that swiftc has left out.
std::string mend(std::string_view text, std::string_view unprinted, std::string_view module);

}  // namespace whittle::sil
