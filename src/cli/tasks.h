#pragma once

#include <functional>
#include <vector>

#include "cli/results.h"

namespace whittle::cli {

/// Work for one thread, which writes some outputs. Faults come back as outcomes.
using Task = std::function<std::vector<Outcome>()>;

/// How many threads -j, or else the machine, gives to that many jobs.
size_t thread_count(const CommandLine& command, size_t job_count);

/// Runs tasks on several threads until `next_task` gives an empty one, and gives `results` their
/// outcomes in order. One thread at a time calls `next_task`. After an interrupt it finishes the
/// tasks in hand; see interrupts.h. Returns how many were run. Throws Error.
size_t run_tasks(const CommandLine& command, size_t task_count,
                 const std::function<Task()>& next_task, Results& results);

}  // namespace whittle::cli
