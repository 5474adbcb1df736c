#pragma once

#include "cli/results.h"

namespace whittle::cli {

/// Whether the output is a folder of results rather than one file.
bool is_batch(const CommandLine& command);

/// Runs the jobs on several threads, and gives `results` their outcomes in the order of the inputs.
/// An interrupt lets the files in hand be finished, and then ends the process. Throws Error.
void run_batch(const CommandLine& command, Results& results);

}  // namespace whittle::cli
