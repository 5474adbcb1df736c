#pragma once

#include <memory>
#include <new>
#include <string>
#include <vector>

#include "api/observer.h"
#include "cli/json_writer.h"
#include "cli/module_files.h"
#include "cli/variants.h"
#include "support/error.h"

namespace whittle::cli {

struct Binaries {
  std::string input;
  std::string output;
};

/// What came of one output file.
struct Outcome {
  std::string input;
  std::string output;
  std::string error;  ///< Empty after success.
  size_t job = 0;     ///< The variants of one input, or of one pipeline, have the same.
  Variant variant;
  bool is_unchecked = false;  ///< The error is only that --check could not run the input.
  /// The error is that of an earlier stage of the same pipeline, and needs no second message.
  bool repeats_error = false;
  std::vector<std::string> warnings;
  api::Findings findings;
  JsonObject description;                    ///< For the manifest; see `describe_output`.
  std::shared_ptr<const Binaries> binaries;  ///< For the report.

  /// What a message adds to a place to tell variants apart, such as " (for out/a.low.spv)".
  std::string purpose() const { return variant.name.empty() ? "" : " (for " + output + ")"; }
};

/// The input could not be run, so nothing is known about the result.
class UncheckedError : public Error {
 public:
  using Error::Error;
};

/// Runs `work`, and turns what it throws into the outcome's error.
template <typename Work>
bool succeeds(Outcome& outcome, const Work& work) {
  try {
    work();
  } catch (const UncheckedError& error) {
    outcome.is_unchecked = true;
    outcome.error = error.what();
  } catch (const Error& error) {
    outcome.error = error.what();
  } catch (const std::bad_alloc&) {
    outcome.error = input_name(outcome.input) + ": out of memory";
  } catch (const std::exception& error) {
    outcome.error = input_name(outcome.input) + ": " + error.what();
  }
  return outcome.error.empty();
}

}  // namespace whittle::cli
