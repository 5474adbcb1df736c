#pragma once

#include <optional>

#include "sil/lint/buffer_copies.h"
#include "sil/lint/causes.h"
#include "sil/lint/finding.h"

namespace whittle::sil::lint {

/// Puts a copy and its cause in the user's terms, with the fix in Swift.
Finding describe(const SlowCopy& copy, const std::optional<Cause>& cause);

}  // namespace whittle::sil::lint
