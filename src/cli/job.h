#pragma once

#include <string>
#include <vector>

#include "api/observer.h"
#include "cli/command_line.h"

namespace whittle::cli {

/// One input file, and where its result goes.
struct Job {
  std::string input;
  std::string output;
  size_t index = 0;   ///< Its place in a batch.
  std::string error;  ///< Set if the walk of a folder found the input unfit to read.
  bool is_in_batch = false;
};

/// What came of one output file.
struct Outcome {
  std::string input;
  std::string output;
  std::string error;          ///< Empty after success.
  bool is_unchecked = false;  ///< The error is only that --check could not run the input.
  std::vector<std::string> warnings;
  api::Findings findings;
};

/// What a message adds to a place to tell variants apart, such as " (for out/a.low.spv)".
std::string purpose(const CommandLine& command, const Outcome& outcome);

/// Reads the input and writes its result, or one for each variant. Faults come back as outcomes.
std::vector<Outcome> run_job(const CommandLine& command, const Job& job);

}  // namespace whittle::cli
