#pragma once

#include "cli/results.h"

namespace whittle::cli {

/// `whittle pipeline`: optimizes the inputs together, once for each variant, and gives `results` an
/// outcome for each output. Throws Error for a command that cannot work.
void run_pipeline(const CommandLine& command, Results& results);

}  // namespace whittle::cli
