#include "cli/clashes.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "cli/job_source.h"
#include "platform/file_identity.h"
#include "platform/files.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

struct Use {
  std::string identity;
  std::string path;   ///< As the user knows it.
  std::string input;  ///< Of the job that uses the file. Empty for the command's own files.
  bool is_write;
  const char* summary = nullptr;  ///< What the command itself writes there, such as "the report".

  size_t hash() const { return std::hash<std::string>{}(identity); }
  std::string origin() const { return input.empty() ? summary : input; }
  std::string writer() const { return input.empty() ? summary : "the result for " + input; }
};

class UseFinder {
 public:
  explicit UseFinder(const CommandLine& command) : command_(command) {}

  std::vector<Use> uses_by_command() {
    std::vector<Use> uses;
    for (const std::string& path : command_.settings_files) add_read(uses, path, "");
    if (!command_.report.empty()) add_write(uses, command_.report, "", "the report");
    if (!command_.manifest.empty()) add_write(uses, command_.manifest, "", "the manifest");
    return uses;
  }

  std::vector<Use> uses_by(const Job& job) {
    std::vector<Use> uses;
    if (!job.error.empty()) return uses;
    for (size_t i = 0; i < command_.variants.size(); ++i) {
      add_write(uses, variant_path(job.output, command_.variants.name(i)), job.input);
    }
    add_read(uses, job.input, job.input);
    return uses;
  }

 private:
  void add_write(std::vector<Use>& uses, const std::string& path, const std::string& input,
                 const char* summary = nullptr) {
    const auto identity = is_standard_output(path) ? "standard output" : outputs_.identify(path);
    if (identity) uses.push_back({*identity, path, input, /*is_write=*/true, summary});
  }

  void add_read(std::vector<Use>& uses, const std::string& path, const std::string& input) {
    const auto identity = path == "-" ? std::nullopt : inputs_.identify(path);
    if (!identity) return;
    // A result may replace its own input, but a variant may not, since it is only one of several.
    const bool is_in_place = !input.empty() && !command_.variants.are_given() && !uses.empty() &&
                             uses.front().identity == identity;
    if (!is_in_place) uses.push_back({*identity, path, input, /*is_write=*/false});
  }

  const CommandLine& command_;
  FileIdentifier inputs_;
  FileIdentifier outputs_;
};

class ClashCheck {
 public:
  /// Throws an Error if `use` clashes with an earlier one.
  void add(const Use& use) {
    const auto [entry, is_new] = first_uses_.emplace(use.identity, use);
    const Use& first = entry->second;
    if (is_new || (!first.is_write && !use.is_write)) return;
    const bool has_two_paths = first.path != use.path;
    if (first.is_write && use.is_write) {
      const std::string writers = first.input == use.input && !use.input.empty() && has_two_paths
                                      ? "two variants of " + use.input
                                      : first.origin() + " and " + use.origin();
      throw Error(writers + " would both be written to " + first.path +
                  (has_two_paths ? ", which is also " + use.path : ""));
    }
    const auto& [write, read] = first.is_write ? std::tie(first, use) : std::tie(use, first);
    throw Error(write.writer() + " would replace the input " + read.path +
                (has_two_paths ? ", which is also " + write.path : ""));
  }

 private:
  std::map<std::string, Use> first_uses_;
};

bool has_own_files(const CommandLine& command) {
  return !command.settings_files.empty() || !command.report.empty() || !command.manifest.empty();
}

/// Jobs cannot clash if the only input is written into a new folder that tells all names apart:
/// each file keeps its own name, and the folder has no links and no files to overwrite.
bool jobs_may_clash(const CommandLine& command) {
  return command.inputs.size() > 1 || has_own_files(command) ||
         !is_new_and_keeps_names_apart(command.output);
}

/// The first walk keeps only a hash of each use, to save memory. This second one finds the uses
/// whose hashes repeat, and throws an Error if they clash.
void refuse_repeated(const CommandLine& command, std::span<const size_t> sorted_hashes) {
  UseFinder finder(command);
  ClashCheck check;
  for (const Use& use : finder.uses_by_command()) check.add(use);
  JobSource source(command);
  while (const std::optional<Job> job = source.next()) {
    for (const Use& use : finder.uses_by(*job)) {
      if (std::ranges::equal_range(sorted_hashes, use.hash()).size() > 1) check.add(use);
    }
  }
}

}  // namespace

size_t count_independent_jobs(const CommandLine& command) {
  const bool may_clash = jobs_may_clash(command);
  UseFinder finder(command);
  std::vector<size_t> hashes;
  for (const Use& use : finder.uses_by_command()) hashes.push_back(use.hash());
  size_t count = 0;
  JobSource source(command);
  while (const std::optional<Job> job = source.next()) {
    ++count;
    if (!may_clash) continue;
    for (const Use& use : finder.uses_by(*job)) hashes.push_back(use.hash());
  }
  if (count == 0) throw Error("there is no .spv or .spvasm file in " + command.inputs.front());
  std::ranges::sort(hashes);
  if (std::ranges::adjacent_find(hashes) != hashes.end()) refuse_repeated(command, hashes);
  return count;
}

void refuse_clashes(const CommandLine& command, const Job& job) {
  if (!has_own_files(command)) return;
  UseFinder finder(command);
  ClashCheck check;
  for (const Use& use : finder.uses_by_command()) check.add(use);
  for (const Use& use : finder.uses_by(job)) check.add(use);
}

}  // namespace whittle::cli
