#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cli/job.h"

namespace whittle::cli {

/// Walks a batch's files, folders and lists in a fixed order. It holds the names in the folders on
/// the way to the current file, but never the whole tree.
class JobSource {
 public:
  explicit JobSource(const CommandLine& command) : command_(command), inputs_(command.inputs) {}

  std::optional<Job> next();

 private:
  /// A file or folder, and its place under the output folder.
  struct Entry {
    std::string path;
    std::string place;
  };
  struct Folder {
    Entry entry;  ///< Both parts are empty or end in a separator.
    /// The names still to visit, in reverse order. Those of folders end in a slash.
    std::vector<std::string> names;
    /// The pipes, sockets and devices among them. Reading one might never end.
    std::set<std::string> special_names;
  };

  std::optional<Entry> next_named();
  /// Returns a job with an error if the folder cannot be read.
  std::optional<Job> enter(Entry folder);
  Job job_for(Entry file);
  Job failed_job(Entry entry, const std::string& cause);

  const CommandLine& command_;
  std::span<const std::string> inputs_;
  std::string_view rest_of_list_;
  std::vector<Folder> folders_;
  size_t count_ = 0;
};

}  // namespace whittle::cli
