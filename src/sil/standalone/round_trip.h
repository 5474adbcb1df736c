#pragma once

#include <string>

#include "sil/driver/swiftc.h"

namespace whittle::sil {

/// A warning that names a construct in `sil`, with its source line, which swiftc cannot read back
/// or then compiles wrongly; or nothing. `sil` is what `emit_sil` gave. Runs swiftc twice.
std::string explain_round_trip_fault(const std::string& sil, const SwiftOptions& options);

}  // namespace whittle::sil
