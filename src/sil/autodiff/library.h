#pragma once

#include "sil/driver/swiftc.h"

namespace whittle::sil {

/// Whether a source has the module's name, if only in a comment or in code that is not compiled.
bool may_import_whittle_diff(const SwiftOptions& options);

/// If so, adds the folder of WhittleDiff to swiftc's search paths, and has swiftc read the sources
/// as `plain_source` leaves them. That changes nothing for sources that do not import it. The flags
/// are good until this program exits; for a package, `sources` must have those of all targets.
///
/// The module's source is part of this program. It is compiled once for each version of either, and
/// kept in `$XDG_CACHE_HOME/whittle` or `~/.cache/whittle`; failing that, in a temporary folder.
SwiftOptions with_whittle_diff(SwiftOptions options);

}  // namespace whittle::sil
