#pragma once

#include "cli/command_line.h"

namespace whittle::cli {

/// Counts a batch's jobs. Throws an Error if there is none, or if a file that one job writes is
/// also written or read by another: the result would depend on which comes first.
size_t count_independent_jobs(const CommandLine& command);

}  // namespace whittle::cli
