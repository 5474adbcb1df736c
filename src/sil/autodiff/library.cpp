#include "sil/autodiff/library.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "platform/files.h"
#include "platform/linux/temporary_folder.h"
#include "sil/autodiff/plain_source.h"
#include "sil/ir/scan.h"
#include "support/error.h"
#include "whittle_diff_source.h"

namespace whittle::sil {
namespace {

namespace fs = std::filesystem;

fs::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  fs::path folder;
  if (cache && *cache) {
    folder = fs::path(cache) / "whittle";
  } else if (home && *home) {
    folder = fs::path(home) / ".cache" / "whittle";
  }
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  if (access(folder.c_str(), W_OK) == 0) return folder;
  static const TemporaryFolder until_exit;
  return until_exit.file("");
}

void compile_library(const fs::path& folder, const std::string& definition) {
  // Builds may run side by side, so the folder appears whole or not at all.
  const fs::path draft = fmt::format("{}.{}", folder.string(), getpid());
  fs::create_directories(draft);
  write_file(draft / "WhittleDiff.swift", kWhittleDiffSource);
  // The link name makes swiftc link the archive into just those programs that import the module.
  const ProcessResult result =
      run_swiftc({"-O", "-wmo", definition, "-parse-as-library", "-module-name", "WhittleDiff",
                  "-emit-module", "-emit-module-path", draft / "WhittleDiff.swiftmodule",
                  "-emit-library", "-static", "-module-link-name", "WhittleDiff",
                  draft / "WhittleDiff.swift", "-o", draft / "libWhittleDiff.a"});
  std::error_code ignored;
  if (result.succeeded()) fs::rename(draft, folder, ignored);
  fs::remove_all(draft, ignored);
  if (!result.succeeded()) {
    throw Error("swiftc failed on WhittleDiff:\n" + std::string(trim(result.diagnostics)));
  }
}

/// Many programs make an array's tangent vector a collection themselves, and swiftc would refuse
/// that beside WhittleDiff's conformance.
bool conforms_view(const std::string& path) {
  constexpr std::string_view kView = ".DifferentiableView";
  const std::string source = read_file(path);
  for (size_t at = 0; (at = source.find(kView, at)) != npos;) {
    at += kView.size();
    const std::string_view list = std::string_view(source).substr(at, source.find('{', at) - at);
    if (trim(list).starts_with(':') &&
        (mentions(list, "Sequence") || list.find("Collection") != npos))
      return true;
  }
  return false;
}

/// The flags that have swiftc read each source's `plain_source` under the source's own name.
std::vector<std::string> overlay_flags(const SwiftOptions& options) {
  static const TemporaryFolder folder;
  const auto keep = [](const std::string& text) {
    std::string path = folder.file(fmt::format("{:016x}", std::hash<std::string>()(text)));
    write_file(path, text, {.only_if_changed = true});
    return path;
  };
  std::map<std::string, autodiff::PlainSource> sources;
  std::set<std::string> imports;
  for (const std::string& path : options.sources) {
    const autodiff::PlainSource& plain = sources[path] = autodiff::plain_source(read_file(path));
    imports.insert(plain.imports.begin(), plain.imports.end());
  }
  // A file that imports neither module has what another file exports.
  const bool takes_all = imports.contains("WhittleDiff") && !imports.contains("_Differentiation");
  nlohmann::json files = nlohmann::json::array();
  for (const auto& [path, plain] : sources) {
    if (!(takes_all || plain.imports.contains("WhittleDiff")) || file_holds(path, plain.text))
      continue;
    for (const fs::path& name :
         std::set{fs::absolute(path).lexically_normal(), fs::canonical(path)}) {
      files.push_back({{"type", "file"}, {"name", name}, {"external-contents", keep(plain.text)}});
    }
  }
  if (files.empty()) return {};
  const nlohmann::json overlay = {{"version", 0}, {"use-external-names", false}, {"roots", files}};
  return {"-vfsoverlay",
          keep(overlay.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace))};
}

}  // namespace

bool may_import_whittle_diff(const SwiftOptions& options) {
  return std::ranges::any_of(options.sources, [](const std::string& path) {
    return mentions(read_file(path), "WhittleDiff");
  });
}

SwiftOptions with_whittle_diff(SwiftOptions options) {
  if (!may_import_whittle_diff(options)) return options;

  const std::string definition = std::ranges::any_of(options.sources, conforms_view)
                                     ? "-DPROGRAM_CONFORMS_VIEW"
                                     : "-DLIBRARY_CONFORMS_VIEW";
  // Without inputs, `-v` reports the version and the target, and fails.
  const std::string identity = run_swiftc({"-v"}).diagnostics + definition + kWhittleDiffSource;
  const fs::path folder = fs::absolute(cache_folder()) /
                          fmt::format("WhittleDiff-{:016x}", std::hash<std::string>()(identity));
  if (!fs::exists(folder)) compile_library(folder, definition);
  options.swiftc_flags.insert(options.swiftc_flags.end(), {"-I", folder, "-L", folder});
  std::ranges::copy(overlay_flags(options), std::back_inserter(options.swiftc_flags));
  // A read of such a property gives a constant, so swiftc must not put the stored value in its
  // place.
  const auto has_constant_properties = [](const std::string& path) {
    return mentions(read_file(path), "noDerivative");
  };
  if (std::ranges::any_of(options.sources, has_constant_properties)) {
    options.swiftc_flags.insert(
        options.swiftc_flags.end(),
        {"-Xllvm", "-sil-disable-pass=mandatory-redundant-load-elimination"});
  }
  return options;
}

}  // namespace whittle::sil
