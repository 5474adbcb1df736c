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
      "Runs two SPIR-V modules on the same seeded inputs and compares all that they write.\n"
      "Exit status: 0 if they agree, 1 if they differ, 2 if they could not be compared.",
      "whittle check");
  app.option_defaults()->always_capture_default();
  app.add_option("A", options.first, "The reference module, or a folder of .spv files")->required();
  app.add_option("B", options.second, "The module to compare, or a folder with the same names")
      ->required();
  app.add_option("--seed", options.seed, "Picks the inputs");
  app.add_option("--rounds", options.rounds, "How many sets of inputs to try")
      ->check(CLI::Range(1, 1'000'000));
  app.add_option("--max-parameter", options.max_parameter,
                 "Keep the integers in uniform buffers and push constants between 0 and this");
  app.add_option("--tolerance", options.tolerance,
                 "How far floats may differ, relative to the larger of them and 1");
  app.add_option("--timeout", options.timeout_seconds, "Seconds for one compilation or run")
      ->check(CLI::Range(1, 100'000));
  app.add_option("--workgroups", workgroups, "The size of a compute dispatch, as X,Y,Z")
      ->delimiter(',')
      ->expected(1, 3)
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
