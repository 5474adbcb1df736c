#include "sil/replace/frontend_job.h"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "platform/files.h"
#include "sil/driver/swiftc_flags.h"
#include "sil/text/lines.h"

namespace whittle::sil {
namespace {

constexpr std::string_view kOutputFileMap = "-supplementary-output-file-map";

bool is_among(std::string_view flag, std::initializer_list<std::string_view> flags) {
  return std::ranges::count(flags, flag) > 0;
}

bool names_side_output(std::string_view flag) {
  return (flag.starts_with("-emit-") && (flag.ends_with("-path") || flag.ends_with("-dir"))) ||
         is_among(flag, {kOutputFileMap, "-serialize-diagnostics-path", "-index-store-path",
                         "-save-optimization-record-path", "-sil-output-path", "-ir-output-path",
                         "-stats-output-dir"});
}

void append_lines_of(const std::string& file, Arguments& list) {
  const std::string text = read_file(file);
  for (Lines lines(text); lines.advance();) {
    if (!lines.raw().empty()) list.emplace_back(lines.raw());
  }
}

}  // namespace

FrontendJob::FrontendJob(std::string frontend, const Arguments& arguments)
    : frontend_(std::move(frontend)) {
  const Arguments words = with_response_files(arguments);
  if (words.size() < 2 || words.front() != "-frontend") return;
  // The driver writes the action first, and then the sources.
  action_ = words[1];
  size_t at = 2;
  for (; at < words.size() && !words[at].starts_with('-'); ++at) sources_.push_back(words[at]);
  for (; at < words.size(); ++at) {
    const std::string& flag = words[at];
    const bool has_next = at + 1 < words.size();
    const auto keep_pair = [&](Arguments& list) { list.insert(list.end(), {flag, words[++at]}); };
    if (is_among(flag, {"-warnings-as-errors", "-no-warnings-as-errors"})) {
      warning_flags_.push_back(flag);
    } else if (flag == "-emit-symbol-graph") {
      side_outputs_.push_back(flag);
    } else if (has_next && is_among(flag, {"-Werror", "-Wwarning"})) {
      keep_pair(warning_flags_);
    } else if (has_next && names_side_output(flag)) {
      keep_pair(side_outputs_);
    } else if (has_next && flag.starts_with("-X")) {
      keep_pair(flags_);
    } else if (has_next && flag == "-filelist") {
      append_lines_of(words[++at], sources_);
    } else if (has_next && flag == "-output-filelist") {
      append_lines_of(words[++at], outputs_);
    } else if (has_next && flag == "-o") {
      outputs_.push_back(words[++at]);
    } else if (is_among(flag, {"-num-threads", "-index-unit-output-path",
                               "-index-unit-output-path-filelist"})) {
      ++at;
    } else {
      if (has_next && flag == "-module-name") module_name_ = words[at + 1];
      flags_.push_back(flag);
    }
  }
}

bool FrontendJob::compiles_module() const {
  const auto is_swift = [](const std::string& path) { return path.ends_with(".swift"); };
  const auto is_partial = [](const std::string& flag) { return flag.starts_with("-primary-file"); };
  return is_among(action_, {"-c", "-S", "-emit-bc", "-emit-ir"}) && !outputs_.empty() &&
         !sources_.empty() && std::ranges::all_of(sources_, is_swift) &&
         std::ranges::none_of(flags_, is_partial);
}

bool FrontendJob::is_optimizing() const { return SwiftcFlags(flags_).is_optimizing(); }

bool FrontendJob::has_debug_info() const {
  bool has_it = false;
  for (const std::string& flag : flags_) {
    if (is_among(flag, {"-g", "-gline-tables-only", "-gdwarf-types", "-gnone"}))
      has_it = flag != "-gnone";
  }
  return has_it;
}

FrontendJob FrontendJob::without_side_outputs() const {
  FrontendJob job = *this;
  job.side_outputs_.clear();
  return job;
}

std::string FrontendJob::add_side_output(std::string_view kind, const std::string& flag,
                                         const TemporaryFolder& folder) {
  if (const auto named = std::ranges::find(side_outputs_, flag); named != side_outputs_.end())
    return named[1];
  std::string path = folder.file(fmt::format("side.{}", kind));
  const auto map = std::ranges::find(side_outputs_, kOutputFileMap);
  if (map == side_outputs_.end()) {
    side_outputs_.insert(side_outputs_.end(), {flag, path});
    return path;
  }
  // What belongs to the whole module stands under its first source.
  nlohmann::json outputs = nlohmann::json::parse(read_file(map[1]));
  const auto entry = outputs[sources_.front()].emplace(kind, path).first;
  map[1] = path + ".json";
  write_file(map[1], outputs.dump());
  return *entry;
}

ProcessResult FrontendJob::run_quietly(const Arguments& arguments) const {
  return run({flags_, {"-suppress-warnings", "-no-color-diagnostics"}, arguments});
}

ProcessResult FrontendJob::run_to_llvm(const Arguments& more_flags, const std::string& llvm) const {
  return run(
      {{"-emit-irgen", "-o", llvm}, sources_, flags_, warning_flags_, side_outputs_, more_flags});
}

ProcessResult FrontendJob::run_from_llvm(const std::string& llvm, const std::string& output) const {
  return run({{action_, llvm, "-o", output}, flags_});
}

ProcessResult FrontendJob::run(std::initializer_list<Arguments> parts) const {
  Arguments arguments = {"-frontend"};
  for (const Arguments& part : parts) arguments.insert(arguments.end(), part.begin(), part.end());
  return run_process({frontend_, frontend_ + " is missing"}, std::move(arguments));
}

}  // namespace whittle::sil
