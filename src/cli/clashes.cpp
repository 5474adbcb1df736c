#include "cli/clashes.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "cli/job_source.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

/// A job's use of a file in the output folder.
struct Use {
  std::string full_path;
  std::string path;  ///< As the user knows it.
  std::string input;
  bool is_write;

  size_t hash() const { return std::hash<std::string>{}(full_path); }
};

class OutputFolder {
 public:
  explicit OutputFolder(const CommandLine& command) : command_(command) {}

  /// One folder elsewhere maps to the output one to one, so it needs no memory for each file.
  bool may_have_clashes() const {
    const std::string& first = command_.inputs.front();
    return command_.inputs.size() > 1 || first.starts_with('@') ||
           full(first + "/").starts_with(full_path_);
  }

  std::vector<Use> uses_by(const Job& job) const {
    std::vector<Use> uses;
    if (!job.error.empty()) return uses;
    const auto write = [&](const std::string& path) {
      uses.push_back({full(path), path, job.input, /*is_write=*/true});
    };
    if (command_.variants.empty()) write(job.output);
    for (const Variant& variant : command_.variants) write(variant_path(job.output, variant));
    std::string input = full(job.input);
    if (input.starts_with(full_path_) && std::ranges::count(uses, input, &Use::full_path) == 0) {
      uses.push_back({std::move(input), job.input, job.input, /*is_write=*/false});
    }
    return uses;
  }

 private:
  std::string full(const std::string& path) const { return (current_ / path).lexically_normal(); }

  const CommandLine& command_;
  const std::filesystem::path current_ = std::filesystem::current_path();
  const std::string full_path_ = full(command_.output + "/");
};

void refuse_clash(const Use& first, const Use& second) {
  if (first.is_write && second.is_write) {
    throw Error(first.input + " and " + second.input + " would both be written to " + first.path);
  }
  if (first.is_write == second.is_write) return;
  const auto& [write, read] = first.is_write ? std::tie(first, second) : std::tie(second, first);
  throw Error("the result for " + write.input + " would replace the input " + read.path);
}

/// Walks again for the paths behind the hashes that repeat.
void refuse_clashes(const CommandLine& command, const OutputFolder& output,
                    std::span<const size_t> sorted_hashes) {
  std::map<std::string, Use> first_uses;
  JobSource source(command);
  while (const std::optional<Job> job = source.next()) {
    for (const Use& use : output.uses_by(*job)) {
      if (std::ranges::equal_range(sorted_hashes, use.hash()).size() < 2) continue;
      const auto [first, is_new] = first_uses.emplace(use.full_path, use);
      if (!is_new) refuse_clash(first->second, use);
    }
  }
}

}  // namespace

size_t count_independent_jobs(const CommandLine& command) {
  const OutputFolder output(command);
  const bool may_clash = output.may_have_clashes();
  std::vector<size_t> hashes;
  size_t count = 0;
  JobSource source(command);
  while (const std::optional<Job> job = source.next()) {
    ++count;
    if (!may_clash) continue;
    for (const Use& use : output.uses_by(*job)) hashes.push_back(use.hash());
  }
  if (count == 0) throw Error("there is no .spv or .spvasm file in " + command.inputs.front());
  std::ranges::sort(hashes);
  if (std::ranges::adjacent_find(hashes) != hashes.end()) refuse_clashes(command, output, hashes);
  return count;
}

}  // namespace whittle::cli
