#include "sil/replace/command.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <thread>

#include <fmt/core.h>

#include "platform/files.h"
#include "platform/linux/temporary_folder.h"
#include "sil/autodiff/library.h"
#include "sil/driver/commands.h"
#include "sil/driver/swiftc_flags.h"
#include "sil/driver/swiftpm.h"
#include "sil/ir/scan.h"
#include "sil/replace/report.h"
#include "sil/replace/stand_in.h"
#include "sil/standalone/round_trip.h"
#include "sil/standalone/text_route.h"
#include "sil/text/printer.h"

namespace whittle::sil {
namespace {

void install_program(const std::string& program, const std::string& output) {
  namespace fs = std::filesystem;
  write_file(output, read_file(program, fs::file_size(program)));
  if (is_standard_output(output) || !fs::is_regular_file(output)) return;
  // The linker's mode follows the umask. Another user's file may refuse it, as it would the linker.
  std::error_code ignored;
  fs::permissions(output, fs::status(program).permissions(), ignored);
}

void print_summary(const BuildCommand& build, std::string_view summary) {
  if (!build.is_quiet)
    fmt::print(is_standard_output(build.output) ? stderr : stdout, "{}", summary);
}

/// A function that uses a local type cannot be read beside the compiled module, which hides that
/// type. The text of the whole module can declare it anew.
bool build_from_whole_text(const SwiftOptions& swift, const PassOptions& options,
                           const std::string& program) {
  const std::string emitted = emit_sil(swift, Stage::Canonical);
  return explain_round_trip_fault(emitted, swift).empty() &&
         compile_sil(print(*optimize_emitted(emitted, swift, options)), swift, program).succeeded();
}

void build_files(const BuildCommand& build) {
  refuse_to_replace_source(build.swift, build.output);
  refuse_read_only(build.output);
  SwiftOptions swift = build.swift;
  if (build.is_optimizing) swift.swiftc_flags.insert(swift.swiftc_flags.begin(), "-O");
  // A linker that fails removes its output. But other products go beside it, or hold its name.
  const bool is_program = SwiftcFlags(swift.swiftc_flags).explain_other_product().empty();
  const TemporaryFolder folder;
  const std::string product = is_program ? folder.file("program") : build.output;

  const TemporaryFolder reports_folder;
  SwiftOptions through_whittle = with_whittle_diff(swift);
  const Arguments stand_in =
      stand_in_for_frontend(reports_folder.file(""), build.options, swift.swiftc_flags);
  through_whittle.swiftc_flags.insert(through_whittle.swiftc_flags.begin(), stand_in.begin(),
                                      stand_in.end());
  const ProcessResult result = run_on_module({"-wmo"}, through_whittle, swift.sources, product);
  const std::vector<ModuleReport> reports = load_reports(reports_folder.file(""));
  const ModuleReport report = reports.empty() ? ModuleReport{.module = swift.module_name,
                                                             .cause = "the flags ask for no code"}
                                              : reports.front();
  std::string summary = summarize(report, build.is_verbose);
  if (result.succeeded()) {
    std::fputs(result.diagnostics.c_str(), stderr);
    std::fputs(result.output.c_str(), stdout);
  } else if (!report.has_failed) {
    throw Error("swiftc failed:\n" + std::string(trim(result.diagnostics)));
  } else if (report.may_need_whole_text && is_program &&
             build_from_whole_text(swift, build.options, product)) {
    summary = fmt::format("{}: replaced the whole module\n  {}\n", report.module, report.cause);
  } else {
    throw Error(report.cause);
  }
  if (is_program) install_program(product, build.output);
  print_summary(build, summary);
}

/// Those in hidden folders are the builds' own, such as `.build`.
std::vector<std::string> swift_files_under(const std::filesystem::path& root) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  for (fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied);
       entry != end(entry); ++entry) {
    if (entry->path().filename().string().starts_with('.')) entry.disable_recursion_pending();
    if (entry->path().extension() == ".swift" && entry->is_regular_file())
      files.push_back(entry->path());
  }
  return files;
}

void build_package(const BuildCommand& build) {
  namespace fs = std::filesystem;
  const fs::path root = package_root(build.swift.sources.front());
  const fs::path scratch = fs::absolute(build.scratch_path.empty() ? root / ".build" / "whittle"
                                                                   : fs::path(build.scratch_path));
  // SwiftPM compiles the manifests again if its environment changes, and that holds this path.
  const fs::path reports = scratch / "whittle-reports";
  fs::remove_all(reports);
  fs::create_directories(reports);
  follow_edits(root, scratch);

  const std::string configuration = build.is_optimizing ? "release" : "debug";
  Arguments arguments = {"--configuration",      configuration, "--package-path", root,
                         "--scratch-path",       scratch,       "--build-system", "native",
                         "--disable-index-store"};
  arguments.insert(arguments.end(), build.swiftpm_flags.begin(), build.swiftpm_flags.end());
  const SwiftOptions swift = with_whittle_diff(
      {.sources = swift_files_under(root), .swiftc_flags = build.swift.swiftc_flags});
  // SwiftPM links an object file for each source, which swiftc makes only if it has threads.
  const Arguments whole_module = {
      "-whole-module-optimization", "-disable-batch-mode", "-num-threads",
      std::to_string(std::max(1U, std::thread::hardware_concurrency()))};
  Arguments user_flags = swift.swiftc_flags;
  user_flags.insert(user_flags.end(), build.swiftpm_flags.begin(), build.swiftpm_flags.end());
  for (const Arguments& flags : {stand_in_for_frontend(reports, build.options, user_flags),
                                 whole_module, swift.swiftc_flags}) {
    for (const std::string& flag : flags) arguments.insert(arguments.end(), {"-Xswiftc", flag});
  }
  run_swiftpm("build", std::move(arguments), !build.is_quiet);
  for (const ModuleReport& report : load_reports(reports))
    print_summary(build, summarize(report, build.is_verbose));
  print_summary(build, fmt::format("The products are in {}\n", (scratch / configuration).string()));
}

}  // namespace

bool BuildCommand::builds_package() const {
  return std::ranges::any_of(swift.sources,
                             [](const auto& path) { return std::filesystem::is_directory(path); });
}

int BuildCommand::run() const {
  builds_package() ? build_package(*this) : build_files(*this);
  return 0;
}

}  // namespace whittle::sil
