#include "cli/job_source.h"

#include <algorithm>

#include "cli/module_files.h"
#include "cli/text.h"
#include "platform/folders.h"
#include "platform/paths.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

std::string place_of_argument(const std::string& path) {
  return is_folder(path) ? "" : file_name(path);
}

/// A listed path keeps its folders, if it lies under the current one.
std::string place_of_listed(const std::string& path) {
  const std::optional<std::string> below = path_below_current_folder(path);
  return below ? *below : place_of_argument(path);
}

std::string_view unquoted(std::string_view line) {
  const bool is_quoted = line.size() > 2 && line.front() == '"' && line.back() == '"';
  return is_quoted ? line.substr(1, line.size() - 2) : line;
}

}  // namespace

std::optional<Job> JobSource::next() {
  while (true) {
    if (folders_.empty()) {
      std::optional<Entry> named = next_named();
      if (!named) return std::nullopt;
      if (!is_folder(named->path)) return job_for(std::move(*named));
      if (auto failed = enter({with_separator(named->path), with_separator(named->place)}))
        return failed;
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
      if (are_same_folder(entry.path, command_.output)) continue;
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
  for (auto& [name, kind] : list_folder(folder.path, error)) {
    if (kind == FolderEntry::Kind::kFolder) {
      names.push_back(name + "/");
    } else if (is_module_name(name)) {
      if (kind == FolderEntry::Kind::kSpecial) special_names.insert(name);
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
  return {std::move(file.path), with_separator(command_.output) + file.place, count_++,
          /*error=*/"",
          /*is_in_batch=*/true};
}

}  // namespace whittle::cli
