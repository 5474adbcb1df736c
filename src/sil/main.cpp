#include <exception>
#include <limits>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include "sil/driver/commands.h"
#include "sil/driver/copies.h"
#include "sil/lint/command.h"
#include "sil/replace/command.h"
#include "sil/replace/stand_in.h"

namespace whittle::sil {
namespace {

constexpr int kUsageError = 2;
constexpr const char* kForPackages = "For a package";

void add_swiftc_options(CLI::App& command, SwiftOptions& swift) {
  command.add_option("--module-name", swift.module_name, "The module's name")
      ->capture_default_str();
  command
      .add_option("--swiftc-flag", swift.swiftc_flags, "A flag for swiftc: --swiftc-flag=-DFAST")
      ->allow_extra_args(false);
}

void add_swift_options(CLI::App& command, SwiftOptions& swift) {
  command.add_option("sources", swift.sources, "The Swift files of one module")
      ->required()
      ->check(CLI::ExistingFile);
  add_swiftc_options(command, swift);
}

void add_files_or_package(CLI::App& command, SwiftOptions& swift) {
  command
      .add_option("inputs", swift.sources, "The Swift files of one module, or a package's folder")
      ->required()
      ->check(CLI::ExistingPath);
  add_swiftc_options(command, swift);
}

void add_swiftpm_options(CLI::App& command, std::string_view folder, std::string& scratch_path,
                         std::vector<std::string>& flags) {
  command
      .add_option("--scratch-path", scratch_path,
                  fmt::format("Where to build; .build/{} in the package by default", folder))
      ->group(kForPackages);
  command
      .add_option("--swiftpm-flag", flags, "A flag for swift build: --swiftpm-flag=--traits=Fast")
      ->allow_extra_args(false)
      ->group(kForPackages);
}

void add_lint_options(CLI::App& command, lint::LintCommand& lint) {
  add_files_or_package(command, lint.swift);
  std::vector<std::string> rules(lint::kRuleNames.begin(), lint::kRuleNames.end());
  rules.emplace_back("all");
  command.add_option("--rules", lint.rules, "The rules to check, with commas between them")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(rules))
      ->default_str(rules.front());
  CLI::Option* json = command.add_flag("--json", lint.json, "Print JSON");
  command.add_flag("--sarif", lint.sarif, "Print SARIF 2.1.0")->excludes(json);
  command.add_option("-o,--output", lint.output, "The report's file; standard output by default");
  CLI::Option* baseline =
      command.add_option("--baseline", lint.baseline, "Report only what this file does not list");
  command
      .add_option("--write-baseline", lint.new_baseline,
                  "List the findings in this file, and succeed")
      ->excludes(baseline);
  command.add_flag("-q,--quiet", lint.is_quiet, "Print no progress and no summary");

  command.add_option("--target", lint.package.targets, "Check only this target; may be repeated")
      ->allow_extra_args(false)
      ->group(kForPackages);
  add_swiftpm_options(command, "whittle-lint", lint.package.scratch_path,
                      lint.package.swiftpm_flags);
  command
      .add_option("-j,--jobs", lint.package.jobs,
                  "How many targets at a time; one for each core by default")
      ->check(CLI::Range(1, 1024))
      ->group(kForPackages);
}

void add_pass_options(CLI::App& command, PassOptions& options) {
  command.add_flag("--verify-each", options.verify_each,
                   "Verify after every pass and after every single inlining");
}

void add_build_options(CLI::App& command, BuildCommand& build) {
  add_files_or_package(command, build.swift);
  command.add_option("-o,--output", build.output, "The program or library; needed for files");
  command.add_flag("-O", build.is_optimizing, "Build with swiftc -O, or a package for release");
  CLI::Option* quiet =
      command.add_flag("-q,--quiet", build.is_quiet, "Print no progress and no summary");
  command.add_flag("-v,--verbose", build.is_verbose, "Name every function in the summary")
      ->excludes(quiet);
  add_pass_options(command, build.options);
  add_swiftpm_options(command, "whittle", build.scratch_path, build.swiftpm_flags);
  command.parse_complete_callback([&] {
    const bool is_package = build.builds_package();
    if (is_package && build.swift.sources.size() > 1)
      throw CLI::ValidationError("name one package's folder, or only Swift files");
    for (const std::string option :
         {"--output", "--module-name", "--scratch-path", "--swiftpm-flag"}) {
      const bool is_for_packages = command.get_option(option)->get_group() == kForPackages;
      if (command.count(option) > 0 && is_for_packages != is_package)
        throw CLI::ValidationError(option, is_package ? "not for a package" : "only for a package");
    }
    if (!is_package && build.output.empty()) throw CLI::RequiredError("--output");
  });
}

void add_pass_flags(CLI::App& command, Pipeline& pipeline) {
  const auto add = [&](const std::string& flag, const Pass* pass, std::string_view summary) {
    command
        .add_flag_callback(
            flag, [&pipeline, pass] { pipeline.push_back(pass); }, std::string(summary))
        ->trigger_on_parse()
        ->group("Passes, which run in the order given");
  };
  add("-O", nullptr, "All passes that apply to the file's stage");
  for (const Pass& pass : all_passes()) add("--" + std::string(pass.name), &pass, pass.summary);
}

int run(int argc, char** argv) {
  if (const Arguments arguments(argv + 1, argv + argc); is_standing_in(arguments))
    return run_as_frontend(arguments);
  CLI::App app("Verifies and optimizes Swift SIL in ownership SSA.", "whittle sil");
  app.require_subcommand(1);
  int status = 0;
  const auto add_command = [&](const char* name, const char* summary, const auto& command) {
    return app.add_subcommand(name, summary)->callback([&] { status = command.run(); });
  };

  EmitCommand emit;
  CLI::App* command = add_command("emit", "Print the SIL of Swift sources", emit);
  add_swift_options(*command, emit.swift);
  command->add_option("-o,--output", emit.output, "The SIL file; standard output by default");
  command->add_flag("--raw", emit.raw, "Stop before swiftc's mandatory passes");

  VerifyCommand verify;
  command = add_command("verify", "Check the ownership rules", verify);
  command->add_option("input", verify.input, "A SIL file, or - for standard input")->required();
  command->add_flag("--stats", verify.statistics, "Print how much of the file was understood");

  OptCommand opt;
  command = add_command("opt", "Optimize a SIL file", opt);
  command->add_option("input", opt.input, "A SIL file, or - for standard input")->required();
  command->add_option("-o,--output", opt.output, "The SIL file; standard output by default");
  add_pass_options(*command, opt.options);
  add_pass_flags(*command, opt.pipeline);

  BuildCommand build;
  command = add_command("build", "Compile Swift, with the functions that Whittle improves", build);
  add_build_options(*command, build);

  CopiesCommand copies;
  command = add_command("copies", "List the copies that must stay, and say why", copies);
  add_swift_options(*command, copies.swift);
  command->add_flag("--json", copies.json, "Print JSON");
  command->add_option("--budget", copies.budget, "Fail if more copies than this remain")
      ->check(CLI::Range(0, std::numeric_limits<int>::max()));

  lint::LintCommand lint;
  command = add_command("lint", "Find the loops that swiftc -O leaves slow, and say why", lint);
  add_lint_options(*command, lint);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  }
  return status;
}

}  // namespace
}  // namespace whittle::sil

int main(int argc, char** argv) {
  try {
    return whittle::sil::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
