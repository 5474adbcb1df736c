#include "check/options.h"

#include <charconv>

#include <CLI/CLI.hpp>

#include "check/verdict.h"

namespace whittle::check {
namespace {

void add_spec_constant(Options& options, const std::string& assignment) {
  uint32_t id = 0;
  const char* const start = assignment.c_str();
  const auto [end, error] = std::from_chars(start, start + assignment.size(), id);
  if (error != std::errc() || *end != '=') {
    throw CLI::ValidationError("--spec", "'" + assignment + "' is not ID=VALUE");
  }
  options.spec_constants[id] = end + 1;
}

}  // namespace

Options parse_options(int argc, char** argv) {
  Options options;
  std::vector<uint32_t> workgroups;
  std::vector<std::string> assignments;
  CLI::App app(
      "Runs two SPIR-V modules, or two graphics pipelines, on the same seeded inputs and compares\n"
      "all that they write.\n"
      "  whittle check A.spv B.spv\n"
      "  whittle check A.vert.spv A.frag.spv --against B.vert.spv B.frag.spv\n"
      "Exit status: 0 if they agree, 1 if they differ, 2 if they could not be compared.",
      "whittle check");
  app.option_defaults()->always_capture_default();
  app.add_option("FILES", options.paths,
                 "The reference module and the one to compare, two folders of .spv files with the "
                 "same names, or the stages of the reference pipeline")
      ->required()
      ->default_str("");
  app.add_option("--against", options.against, "The stages of the graphics pipeline to compare")
      ->default_str("");
  app.add_option("--seed", options.seed, "Picks the inputs");
  app.add_option("--rounds", options.rounds, "How many sets of inputs to try")
      ->check(CLI::Range(1, 1'000'000));
  app.add_option("--max-parameter", options.max_parameter,
                 "Keep the integers in uniform buffers and push constants between 0 and this");
  app.add_option("--tolerance", options.tolerance,
                 "How far floats may differ, relative to the larger of them and 1");
  app.add_option("--timeout", options.timeout_seconds, "Seconds for one compilation or run")
      ->check(CLI::Range(1, 100'000));
  app.add_option("--workgroups", workgroups, "The size of a compute or mesh dispatch, as X,Y,Z")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->default_str("")
      ->check(CLI::Range(1, 65'535));
  app.add_option("--device", options.device, "Part of the name of the Vulkan device to use");
  app.add_option("--spec", assignments, "Values for specialization constants, as ID=VALUE,...")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->default_str("");
  app.add_flag("--default-spec-constants", options.default_spec_constants,
               "Leave specialization constants at their defaults, as when B has frozen them");
  try {
    app.parse(argc, argv);
    if (options.against.empty() && options.paths.size() != 2) {
      throw CLI::ValidationError("give two modules, two folders, or stages --against stages");
    }
    if (workgroups.size() > 3) throw CLI::ValidationError("--workgroups", "takes at most X,Y,Z");
    for (const std::string& text : assignments) add_spec_constant(options, text);
    if (!(options.tolerance >= 0)) throw CLI::ValidationError("--tolerance", "must be 0 or more");
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? 0 : exit_status(Verdict::kNotRun));
  }
  if (!workgroups.empty()) {
    workgroups.resize(3, 1);
    options.workgroups = {workgroups[0], workgroups[1], workgroups[2]};
  }
  return options;
}

}  // namespace whittle::check
