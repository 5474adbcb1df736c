#pragma once

#include "cli/results.h"

namespace whittle::cli {

/// Makes the folder that -o names. Throws Error, also if that looks like a module's name.
void make_output_folder(const CommandLine& command);

/// Whether the output is a folder of results rather than one file.
bool is_batch(const CommandLine& command);

/// Runs the jobs on several threads, and gives `results` their outcomes in the order of the inputs.
/// After an interrupt it finishes the files in hand and returns; see interrupts.h. Throws Error.
void run_batch(CommandLine command, Results& results);

}  // namespace whittle::cli
