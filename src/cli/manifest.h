#pragma once

#include <string_view>

#include "cli/command_line.h"
#include "cli/outcome.h"
#include "platform/contents.h"

namespace whittle::cli {

/// The hash of an output's file, and what its binary still uses. Any thread may work this out.
JsonObject describe_output(std::string_view binary, std::string_view file_bytes);

/// Collects the file of --manifest, which docs/variants.md describes.
class Manifest {
 public:
  explicit Manifest(const CommandLine& command) : command_(command) {}

  void add(const Outcome& outcome);
  /// `skipped` counts what an interrupt kept the run from. If no output was made, an older
  /// manifest still holds, so it stays. Throws Error.
  void write(size_t skipped);

 private:
  JsonObject constants_of(const Variant& variant) const;

  const CommandLine& command_;
  Spool text_;
  Spool failures_;
};

}  // namespace whittle::cli
