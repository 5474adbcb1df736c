#pragma once

#include "sil/driver/swiftc.h"

namespace whittle::sil {

/// If a source mentions WhittleDiff, adds the flags that let swiftc import and link that module.
///
/// Its source is part of this program. It is compiled once for each version of either, and kept in
/// `$XDG_CACHE_HOME/whittle` or `~/.cache/whittle`; where that fails, in a temporary folder.
SwiftOptions with_whittle_diff(SwiftOptions options);

}  // namespace whittle::sil
