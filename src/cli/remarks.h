#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/command_line.h"
#include "cli/outcome.h"
#include "support/flat_map.h"

namespace whittle::cli {

/// Drops the remarks that --remarks does not name, and those that repeat an earlier one. The copies
/// that inlining and unrolling make all keep their source line, so they would.
void select_remarks(const CommandLine& command, std::vector<spirv::Remark>& remarks);

/// Prints remarks, and no line twice. Those on the variants of a job are held until the job ends,
/// so that one line can speak for all that have it.
class RemarkPrinter {
 public:
  void add(const Outcome& outcome);
  bool holds_remarks() const { return !held_.empty(); }
  void print_held();

 private:
  struct Held {
    std::string input;
    spirv::Remark remark;
    size_t count = 0;     ///< Of the variants that have it.
    std::string outputs;  ///< Of the first few of those.
  };
  struct Input {
    size_t variant_count = 0;
    std::map<std::string, size_t> places;  ///< In `held_`, by the remark's line of text.
  };

  void print_once(const std::string& input, const std::string& purpose,
                  const spirv::Remark& remark);

  size_t job_ = 0;
  std::map<std::string, Input> inputs_;
  std::vector<Held> held_;
  /// The hashes of the lines that name a source file. Other modules may include that too.
  FlatSet<uint64_t> printed_;
};

}  // namespace whittle::cli
