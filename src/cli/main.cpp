#include <cstdio>
#include <new>

#include "cli/batch.h"
#include "cli/clashes.h"
#include "cli/heap.h"
#include "cli/help.h"
#include "cli/interrupts.h"
#include "cli/link_command.h"
#include "cli/siblings.h"
#include "cli/validate_command.h"
#include "support/error.h"
#include "support/file.h"

namespace whittle::cli {
namespace {

enum ExitStatus { kSuccess, kFailure, kUnchecked };

ExitStatus optimize(const CommandLine& command) {
  Results results(command);
  if (is_batch(command)) {
    run_batch(command, results);
  } else {
    const Job job{command.inputs.front(), command.output};
    refuse_clashes(command, job);
    reserve_heap_for(job.input);
    results.add(run_job(command, job).front());
  }
  results.finish();
  end_if_interrupted();
  const Totals& totals = results.totals();
  if (totals.failed == 0) return kSuccess;
  return totals.failed == totals.unchecked ? kUnchecked : kFailure;
}

ExitStatus run(int argc, char** argv) {
  const std::string_view path = argc > 0 ? argv[0] : "";
  const std::string_view program = path.substr(path.rfind('/') + 1);
  if (program == "spirv-link") {
    run_link_command({argv + 1, argv + argc});
    return kSuccess;
  }
  if (program == "spirv-val")
    return run_validate_command({argv + 1, argv + argc}, true) ? kSuccess : kFailure;
  if (argc < 2) {
    std::fputs(help_text(), stderr);
    return kFailure;
  }
  const bool is_spirv_opt = program == "spirv-opt";
  const std::string_view subcommand = is_spirv_opt ? "" : argv[1];
  if (subcommand == "sil" || subcommand == "check") become_sibling(argv + 1);
  if (subcommand == "validate")
    return run_validate_command({argv + 2, argv + argc}, false) ? kSuccess : kFailure;
  if (subcommand == "link") {
    run_link_command({argv + 2, argv + argc});
    return kSuccess;
  }
  const CommandLine command = parse_command_line({argv + 1, argv + argc}, is_spirv_opt);
  switch (command.action) {
    case CommandLine::Action::Optimize: return optimize(command);
    case CommandLine::Action::Help: write_file("-", help_text()); break;
    case CommandLine::Action::Version: write_file("-", kVersionText); break;
    case CommandLine::Action::ListFlags: write_file("-", flag_list()); break;
    case CommandLine::Action::ListTransforms: write_file("-", transform_list()); break;
  }
  return kSuccess;
}

}  // namespace
}  // namespace whittle::cli

int main(int argc, char** argv) {
  try {
    return whittle::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("whittle: error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "whittle: error: %s\n", error.what());
  }
  return whittle::cli::kFailure;
}
