#include <new>

#include "cli/batch.h"
#include "cli/clashes.h"
#include "cli/help.h"
#include "cli/job.h"
#include "cli/link_command.h"
#include "cli/pipeline_command.h"
#include "cli/siblings.h"
#include "cli/validate_command.h"
#include "platform/console.h"
#include "platform/files.h"
#include "platform/interrupts.h"
#include "platform/paths.h"
#include "platform/resources.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

enum ExitStatus { kSuccess, kFailure, kUnchecked };

ExitStatus optimize(const CommandLine& command, Mode mode) {
  Results results(command);
  if (mode == Mode::Pipeline) {
    run_pipeline(command, results);
  } else if (is_batch(command)) {
    run_batch(command, results);
  } else {
    const Job job{command.inputs.front(), command.output};
    refuse_clashes(command, job);
    reserve_heap_for(job.input);
    results.add(JobRunner(command, job).run(0, 1).front());
  }
  results.finish();
  end_if_interrupted();
  const Totals& totals = results.totals();
  if (totals.failed == 0) return kSuccess;
  return totals.failed == totals.unchecked ? kUnchecked : kFailure;
}

ExitStatus run(std::span<const char* const> words) {
  const std::string program = words.empty() ? "" : program_name(words.front());
  if (!words.empty()) words = words.subspan(1);
  if (program == "spirv-link") {
    run_link_command(words);
    return kSuccess;
  }
  if (program == "spirv-val") return run_validate_command(words, true) ? kSuccess : kFailure;
  if (words.empty()) {
    print_diagnostic(help_text());
    return kFailure;
  }
  const bool is_spirv_opt = program == "spirv-opt";
  const std::string_view subcommand = is_spirv_opt ? "" : words.front();
  if (subcommand == "sil" || subcommand == "check") become_sibling(words);
  if (subcommand == "validate")
    return run_validate_command(words.subspan(1), false) ? kSuccess : kFailure;
  if (subcommand == "link") {
    run_link_command(words.subspan(1));
    return kSuccess;
  }
  const bool is_pipeline = subcommand == "pipeline";
  const Mode mode = is_spirv_opt ? Mode::SpirvOpt : is_pipeline ? Mode::Pipeline : Mode::Modules;
  const CommandLine command = parse_command_line(words.subspan(is_pipeline ? 1 : 0), mode);
  switch (command.action) {
    case CommandLine::Action::Optimize: return optimize(command, mode);
    case CommandLine::Action::Help:
      write_file("-", is_pipeline ? pipeline_help_text() : help_text());
      break;
    case CommandLine::Action::Version: write_file("-", kVersionText); break;
    case CommandLine::Action::ListFlags: write_file("-", flag_list()); break;
    case CommandLine::Action::ListTransforms: write_file("-", transform_list()); break;
  }
  return kSuccess;
}

}  // namespace
}  // namespace whittle::cli

int whittle::program_main(std::span<const char* const> words) {
  try {
    return cli::run(words);
  } catch (const std::bad_alloc&) {
    print_diagnostic("whittle: error: out of memory\n");
  } catch (const std::exception& error) {
    print_diagnostic("whittle: error: " + std::string(error.what()) + "\n");
  }
  return cli::kFailure;
}
