#pragma once

// Two uses of one file clash if either writes it: an input would be lost, or the result would
// depend on which comes first. Only a module's own result may replace it.

#include "cli/job.h"

namespace whittle::cli {

/// Counts a batch's jobs. Throws an Error if there is none, or if any of its files clash.
size_t count_independent_jobs(const CommandLine& command);

/// Throws an Error if the command's only job clashes with the report, the manifest or a file of
/// settings.
void refuse_clashes(const CommandLine& command, const Job& job);

}  // namespace whittle::cli
