#include "sil/replace/stand_in.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sil/driver/swiftc.h"
#include "sil/driver/swiftc_flags.h"
#include "sil/ir/scan.h"
#include "sil/replace/module_build.h"
#include "support/error.h"

namespace whittle::sil {
namespace {

constexpr const char* kSettings = "WHITTLE_SIL_FRONTEND";

/// SwiftPM builds macros and the tools of plug-ins in such folders. Only the build runs them.
bool is_build_tool(const FrontendJob& job) {
  return std::filesystem::path(job.outputs().front())
      .parent_path()
      .filename()
      .string()
      .ends_with("-tool.build");
}

}  // namespace

Arguments stand_in_for_frontend(const std::string& reports, const PassOptions& options,
                                const Arguments& user_flags) {
  namespace fs = std::filesystem;
  // The swiftc on the PATH may be a proxy, so it has to say where its toolchain is.
  const ProcessResult target = run_swiftc({"-print-target-info"});
  if (!target.succeeded()) throw Error("swiftc failed:\n" + std::string(trim(target.diagnostics)));
  const fs::path resources =
      nlohmann::json::parse(target.output).at("paths").at("runtimeResourcePath");
  const nlohmann::json settings = {
      {"frontend", (resources / "../../bin/swift-frontend").lexically_normal()},
      {"reports", fs::absolute(reports)},
      {"verify_each", options.verify_each}};
  setenv(kSettings, settings.dump().c_str(), 1);
  Arguments flags = {"-driver-use-frontend-path", fs::read_symlink("/proc/self/exe")};
  // The driver would look for the runtime beside its frontend, unless SwiftPM names another.
  const Arguments words = with_response_files(user_flags);
  const auto has = [&](std::string_view flag) {
    return std::ranges::any_of(words,
                               [&](const std::string& word) { return word.starts_with(flag); });
  };
  if (has("--swift-sdk") || has("--static-swift-stdlib")) return flags;
  const bool is_static = has("-static-stdlib") || has("-static-executable");
  flags.insert(flags.end(), {"-resource-dir", resources.string() + (is_static ? "_static" : "")});
  return flags;
}

bool is_standing_in(const Arguments& arguments) {
  // A subcommand comes from a plug-in of the package that is being built.
  return std::getenv(kSettings) && !arguments.empty() &&
         (arguments.front().starts_with('-') || arguments.front().starts_with('@'));
}

int run_as_frontend(const Arguments& arguments) {
  const nlohmann::json settings = nlohmann::json::parse(std::getenv(kSettings));
  const std::string frontend = settings.at("frontend");
  const FrontendJob job(frontend, arguments);
  if (job.compiles_module() && !is_build_tool(job)) {
    ModuleReport report = {.module = job.module_name(), .is_optimizing = job.is_optimizing()};
    try {
      const bool is_done = build_module(job, {.verify_each = settings.at("verify_each")}, report);
      save_report(report, settings.at("reports"));
      if (is_done) return 0;
    } catch (const std::exception& error) {
      report.cause = error.what();
      report.has_failed = true;
      save_report(report, settings.at("reports"));
      throw;
    }
  }
  replace_process({frontend, frontend + " is missing"}, arguments);
}

}  // namespace whittle::sil
