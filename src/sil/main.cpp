#include <exception>
#include <limits>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include "sil/driver/commands.h"
#include "sil/driver/copies.h"
#include "sil/lint/command.h"

namespace whittle::sil {
namespace {

constexpr int kUsageError = 2;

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

void add_lint_options(CLI::App& command, lint::LintCommand& lint) {
  command
      .add_option("inputs", lint.swift.sources,
                  "The Swift files of one module, or a package's folder")
      ->required()
      ->check(CLI::ExistingPath);
  add_swiftc_options(command, lint.swift);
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

  const std::string for_packages = "For a package";
  command.add_option("--target", lint.package.targets, "Check only this target; may be repeated")
      ->allow_extra_args(false)
      ->group(for_packages);
  command
      .add_option("--scratch-path", lint.package.scratch_path,
                  "Where to build; .build/whittle-lint in the package by default")
      ->group(for_packages);
  command
      .add_option("--swiftpm-flag", lint.package.swiftpm_flags,
                  "A flag for swift build: --swiftpm-flag=--traits=Fast")
      ->allow_extra_args(false)
      ->group(for_packages);
  command
      .add_option("-j,--jobs", lint.package.jobs,
                  "How many targets at a time; one for each core by default")
      ->check(CLI::Range(1, 1024))
      ->group(for_packages);
}

void add_pass_options(CLI::App& command, PassOptions& options) {
  command.add_flag("--verify-each", options.verify_each,
                   "Verify after every pass and after every single inlining");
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
  command = add_command("build", "Emit, optimize and compile Swift sources", build);
  add_swift_options(*command, build.swift);
  command->add_option("-o,--output", build.output, "The program")->required();
  add_pass_options(*command, build.options);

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
