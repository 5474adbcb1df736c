#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sil/lint/finding.h"

namespace whittle::sil::lint {

/// The text of the Swift files that findings point into, read on demand.
class Sources {
 public:
  /// Without its line end. Empty if the file has no such line.
  std::string_view line(const Location& location);
  /// What stands on the line before the location.
  std::string_view before(const Location& location);

  /// Whether `// whittle-lint: ignore` stands on the finding's line or alone on the line above, or
  /// likewise in the callee. Names of rules after it restrict it to those.
  bool is_silenced(const Finding& finding);

  /// Two hashes, of the finding's line and of its loop's. Neither changes when lines move, are
  /// indented otherwise or get a comment, or when the file moves to another folder.
  std::string fingerprint(const Finding& finding);

 private:
  bool is_silenced_at(Location location, Rule rule);

  struct File {
    std::string text;
    std::vector<std::string_view> lines;
    size_t mark_size = 0;  ///< Of a byte-order mark, which counts for the first line's columns.
  };

  File& file(const std::string& path);

  std::map<std::string, File> files_;
};

}  // namespace whittle::sil::lint
