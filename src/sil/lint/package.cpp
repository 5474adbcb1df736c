#include "sil/lint/package.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "platform/files.h"
#include "sil/driver/swiftpm.h"
#include "sil/lint/walk/tables.h"

namespace whittle::sil::lint {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using Arguments = std::vector<std::string>;

/// Flags of a build that would make swiftc write more than SIL, with how many values each takes.
constexpr Named<size_t> kOutputFlags[] = {
    {"-parseable-output", 0},      {"-serialize-diagnostics", 0},
    {"-emit-objc-header", 0},      {"-emit-objc-header-path", 1},
    {"-emit-module-interface", 0}, {"-emit-module-interface-path", 1},
    {"-num-threads", 1},           {"-sil-output-dir", 1},
    {"-index-store-path", 1},
};

bool is_inside(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// The names of the modules to check: those of the package's own Swift targets, less the tests.
std::set<std::string> wanted_modules(const fs::path& root, const fs::path& scratch,
                                     const PackageOptions& options) {
  const Json package = Json::parse(
      run_swiftpm("package",
                  {"--package-path", root, "--scratch-path", scratch, "describe", "--type", "json"},
                  false)
          .output);
  std::set<std::string> missing(options.targets.begin(), options.targets.end());
  std::set<std::string> modules;
  for (const Json& target : package.at("targets")) {
    if (target.at("module_type") != "SwiftTarget") continue;
    if (options.targets.empty() ? target.at("type") != "test"
                                : missing.erase(target.at("name")) > 0)
      modules.insert(target.at("c99name"));
  }
  if (!missing.empty())
    throw Error(fmt::format("the package has no Swift target named '{}'", *missing.begin()));
  return modules;
}

void build(const fs::path& root, const fs::path& scratch, const PackageOptions& options,
           const Arguments& swiftc_flags, bool shows_progress) {
  Arguments arguments = {"--configuration",    "release", "--package-path", root,
                         "--scratch-path",     scratch,   "--build-system", "native",
                         "-debug-info-format", "none"};
  if (options.jobs > 0) arguments.insert(arguments.end(), {"--jobs", std::to_string(options.jobs)});
  arguments.insert(arguments.end(), options.swiftpm_flags.begin(), options.swiftpm_flags.end());
  // LLVM's optimizer runs after the SIL is final, and nobody runs what this build makes.
  Arguments for_sil = {"-sil-output-dir", scratch / "sil", "-Xfrontend", "-disable-llvm-optzns"};
  for_sil.insert(for_sil.begin(), kPrintingFlags.begin(), kPrintingFlags.end());
  for_sil.insert(for_sil.begin(), swiftc_flags.begin(), swiftc_flags.end());
  for (const std::string& flag : for_sil) arguments.insert(arguments.end(), {"-Xswiftc", flag});
  if (options.targets.empty()) run_swiftpm("build", arguments, shows_progress);
  for (const std::string& target : options.targets) {
    Arguments for_one = arguments;
    for_one.push_back("--target=" + target);
    run_swiftpm("build", std::move(for_one), shows_progress);
  }
}

Arguments flags_for_sil(const Json& command) {
  Arguments flags = {"-I", command.at("importPath")};
  const Arguments all = command.at("otherArguments");
  for (size_t at = 0; at < all.size(); ++at) {
    const size_t* values = look_up(kOutputFlags, all[at]);
    const bool is_printing_flag = all[at] == "-Xllvm" && at + 1 < all.size() &&
                                  std::ranges::count(kPrintingFlags, all[at + 1]) > 0;
    if (values) {
      at += *values;
    } else if (is_printing_flag) {
      ++at;
    } else {
      flags.push_back(all[at]);
    }
  }
  return flags;
}

/// swiftc names a module's SIL after its first source.
fs::path sil_name(const Json& command) {
  return fs::path(command.at("sources").at(0).get<std::string>())
      .filename()
      .replace_extension("sil");
}

/// The commands of the last build's plan, by module. One that a plug-in or a macro needs is planned
/// a second time as a tool, which counts only if the other was not built.
std::map<std::string, Json> planned_modules(const fs::path& products) {
  const fs::path file = products / "description.json";
  std::map<std::string, Json> modules;
  if (!fs::exists(file)) return modules;
  const Json plan = Json::parse(read_file(file));
  const auto rank = [](const Json& command) {
    const std::string module = command.at("moduleOutputPath");
    return std::pair(fs::exists(module), module.find("-tool") == npos);
  };
  for (const Json& command : plan.at("swiftCommands")) {
    if (command.at("sources").empty()) continue;
    Json& chosen = modules[command.at("moduleName")];
    if (chosen.is_null() || rank(command) > rank(chosen)) chosen = command;
  }
  return modules;
}

/// Two modules that both start with a main.swift write to one file, which is then of no use.
void remove_ambiguous_sil(const fs::path& scratch) {
  // The link `release` to a platform's products is made only when a build succeeds.
  for (const fs::directory_entry& platform : fs::directory_iterator(scratch)) {
    std::set<fs::path> names;
    for (const auto& [module, command] : planned_modules(platform.path() / "release")) {
      if (!names.insert(sil_name(command)).second) fs::remove(scratch / "sil" / sil_name(command));
    }
  }
}

std::vector<Target> targets_of(const std::set<std::string>& modules, const fs::path& scratch) {
  std::vector<Target> targets;
  for (const auto& [name, command] : planned_modules(scratch / "release")) {
    if (!modules.contains(name)) continue;
    Target& target = targets.emplace_back(
        Target{name, command.at("executable"), flags_for_sil(command), command.at("sources")});
    std::ranges::copy_if(target.sources, std::back_inserter(target.own_sources),
                         [&](const std::string& source) { return !is_inside(source, scratch); });
    if (const fs::path sil = scratch / "sil" / sil_name(command); fs::exists(sil))
      target.optimized_sil = sil;
  }
  return targets;
}

}  // namespace

std::vector<Target> build_package(const std::string& folder, const PackageOptions& options,
                                  const std::vector<std::string>& swiftc_flags,
                                  bool shows_progress) {
  const fs::path root = package_root(folder);
  fs::path scratch = options.scratch_path.empty() ? root / ".build" / "whittle-lint"
                                                  : fs::path(options.scratch_path);
  fs::create_directories(scratch / "sil");
  scratch = fs::canonical(scratch);
  try {
    follow_edits(root, scratch);
    const std::set<std::string> modules = wanted_modules(root, scratch, options);
    // The last run may have failed or been stopped before it could do this.
    remove_ambiguous_sil(scratch);
    build(root, scratch, options, swiftc_flags, shows_progress);
    remove_ambiguous_sil(scratch);
    return targets_of(modules, scratch);
  } catch (const Json::exception& error) {
    throw Error(
        fmt::format("cannot read SwiftPM's files for {}, which must be those of Swift 6.3: {}",
                    folder, error.what()));
  }
}

}  // namespace whittle::sil::lint
