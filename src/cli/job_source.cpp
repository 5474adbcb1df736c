#include "cli/job_source.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "cli/module_files.h"
#include "cli/text.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

std::string with_slash(std::string path) {
  if (!path.empty() && !path.ends_with('/')) path += '/';
  return path;
}

std::string place_of_argument(const std::string& path) {
  return is_folder(path) ? "" : fs::path(path).filename().string();
}

/// A listed path keeps its folders, if it lies under the current one.
std::string place_of_listed(const std::string& path) {
  const fs::path normal = fs::path(path).lexically_normal();
  const fs::path relative =
      normal.is_absolute() ? normal.lexically_relative(fs::current_path()) : normal;
  const bool is_below = !relative.empty() && *relative.begin() != ".." && relative != ".";
  return is_below ? relative.string() : place_of_argument(path);
}

std::string_view unquoted(std::string_view line) {
  const bool is_quoted = line.size() > 2 && line.front() == '"' && line.back() == '"';
  return is_quoted ? line.substr(1, line.size() - 2) : line;
}

}  // namespace

bool is_folder(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

std::optional<Job> JobSource::next() {
  while (true) {
    if (folders_.empty()) {
      std::optional<Entry> named = next_named();
      if (!named) return std::nullopt;
      if (!is_folder(named->path)) return job_for(std::move(*named));
      if (auto failed = enter({with_slash(named->path), with_slash(named->place)})) return failed;
    } else if (Folder& folder = folders_.back(); folder.names.empty()) {
      folders_.pop_back();
    } else {
      const std::string& name = folder.names.back();
      Entry entry{folder.entry.path + name, folder.entry.place + name};
      const bool is_special = folder.special_names.contains(name);
      folder.names.pop_back();
      if (is_special) return failed_job(std::move(entry), "it is not a regular file");
      if (!entry.path.ends_with('/')) return job_for(std::move(entry));
      // An output folder inside the input holds results, not inputs.
      std::error_code is_missing;
      if (fs::equivalent(entry.path, command_.output, is_missing)) continue;
      if (auto failed = enter(std::move(entry))) return failed;
    }
  }
}

std::optional<JobSource::Entry> JobSource::next_named() {
  while (true) {
    if (const auto line = take_line(rest_of_list_)) {
      const std::string path(unquoted(*line));
      return Entry{path, place_of_listed(path)};
    }
    if (inputs_.empty()) return std::nullopt;
    const std::string& input = inputs_.front();
    inputs_ = inputs_.subspan(1);
    if (!input.starts_with('@')) return Entry{input, place_of_argument(input)};
    rest_of_list_ = command_.lists.at(input);
  }
}

std::optional<Job> JobSource::enter(Entry folder) {
  std::vector<std::string> names;
  std::set<std::string> special_names;
  std::error_code error;
  for (fs::directory_iterator at(folder.path, error), end; at != end; at.increment(error)) {
    std::string name = at->path().filename();
    std::error_code is_gone;
    if (!at->is_symlink(is_gone) && at->is_directory(is_gone)) {
      names.push_back(name + "/");
    } else if (is_module_name(name)) {
      if (at->is_other(is_gone)) special_names.insert(name);
      names.push_back(std::move(name));
    }
  }
  if (error) return failed_job(std::move(folder), error.message());
  std::ranges::sort(names, std::greater{});
  folders_.push_back({std::move(folder), std::move(names), std::move(special_names)});
  return std::nullopt;
}

Job JobSource::failed_job(Entry entry, const std::string& cause) {
  Job job = job_for(std::move(entry));
  job.error = "cannot read " + job.input + ": " + cause;
  return job;
}

Job JobSource::job_for(Entry file) {
  if (file.path == "-") throw Error("a batch cannot read standard input; name a file");
  return {std::move(file.path), with_slash(command_.output) + file.place, count_++, /*error=*/"",
          /*is_in_batch=*/true};
}

}  // namespace whittle::cli
