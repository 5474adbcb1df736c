#pragma once

#include "cli/results.h"

namespace whittle::cli {

/// How many threads -j, or else the machine, gives to that many jobs.
size_t thread_count(const CommandLine& command, size_t job_count);

/// Whether the output is a folder of results rather than one file.
bool is_batch(const CommandLine& command);

/// Runs the jobs on several threads, and gives `results` their outcomes in the order of the inputs.
/// After an interrupt it finishes the files in hand and returns; see interrupts.h. Throws Error.
void run_batch(CommandLine command, Results& results);

}  // namespace whittle::cli
