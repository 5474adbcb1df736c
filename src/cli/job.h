#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "api/run.h"
#include "cli/command_line.h"
#include "cli/outcome.h"

namespace whittle::cli {

/// One input file, and where its result goes.
struct Job {
  std::string input;
  std::string output;
  size_t index = 0;   ///< Its place in a batch.
  std::string error;  ///< Set if the walk of a folder found the input unfit to read.
  bool is_in_batch = false;
};

/// Reads a job's input once, and writes its results. Several threads may share it.
class JobRunner {
 public:
  JobRunner(const CommandLine& command, Job job) : command_(command), job_(std::move(job)) {}

  /// Writes the variants from `first` up to `end`. Faults come back as outcomes. An input that
  /// cannot be read has only one, which stands in place of the first variant.
  std::vector<Outcome> run(size_t first, size_t end);

 private:
  bool load();
  void make_output(Outcome& outcome) const;

  const CommandLine& command_;
  const Job job_;
  std::mutex loading_;  ///< All below is constant once the input is loaded.
  bool is_loaded_ = false;
  Outcome loading_outcome_{job_.input, job_.output, job_.error, job_.index};
  ModuleFile file_;
  api::Input input_{""};
};

// The parts of a job that the stages of a pipeline go through too.

/// Also runs Khronos's validator, if the command asks for that. Throws Error.
ModuleFile load_input(const CommandLine& command, const std::string& path);

api::Watch watch_for(const CommandLine& command);

/// Returns the bytes for the outcome's file, and notes in the outcome what the manifest and the
/// report need. Throws Error.
std::string prepare_output(const CommandLine& command, Outcome& outcome, std::string_view input,
                           std::span<const uint32_t> result);

}  // namespace whittle::cli
