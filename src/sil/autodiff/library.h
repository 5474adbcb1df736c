#pragma once

#include "sil/driver/swiftc.h"

namespace whittle::sil {

/// Whether a source has the module's name, if only in a comment or in code that is not compiled.
bool may_import_whittle_diff(const SwiftOptions& options);

/// If so, adds the folder of WhittleDiff to swiftc's search paths. That changes nothing for sources
/// that do not import it.
///
/// Its source is part of this program. It is compiled once for each version of either, and kept in
/// `$XDG_CACHE_HOME/whittle` or `~/.cache/whittle`; where that fails, in a temporary folder.
SwiftOptions with_whittle_diff(SwiftOptions options);

}  // namespace whittle::sil
