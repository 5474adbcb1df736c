// Validates modules in process, with libwhittle and with SPIRV-Tools.
//
//   validator-client ours|both ENV FLAG... -- MODULE...
//
// Each module gets a line. For each validator, that has the CPU seconds and then "valid", "invalid"
// or, for ours, "partial". Of the flags, SPIRV-Tools gets only --scalar-block-layout.

#include <algorithm>
#include <cstdio>
#include <span>
#include <spirv-tools/libspirv.hpp>
#include <string>
#include <whittle/whittle.hpp>

#include "measure.h"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const auto separator = std::ranges::find(arguments, "--");
  spv_target_env environment{};
  if (separator == arguments.end() || separator - arguments.begin() < 2 ||
      !spvParseTargetEnv(arguments[1].c_str(), &environment))
    return 2;
  std::vector<const char*> flags{"--target-env"};
  for (const std::string& flag : std::span(arguments.begin() + 1, separator))
    flags.push_back(flag.c_str());

  spvtools::SpirvTools peer(environment);
  peer.SetMessageConsumer([](auto&&...) {});
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(std::ranges::count(arguments, "--scalar-block-layout") > 0);
  const auto peer_accepts = [&](const std::vector<uint32_t>& words) {
    try {
      return peer.Validate(words.data(), words.size(), options);
    } catch (const std::exception&) {
      return false;
    }
  };

  // Each validator takes all modules in a row, as a build would. In turns, the slower would empty
  // the processor's caches for the other.
  const std::span paths(separator + 1, arguments.end());
  std::vector<std::pair<double, const char*>> ours;
  for (const std::string& path : paths) {
    const std::vector<uint32_t> words = read_words(path);
    const double start = cpu_seconds();
    const whittle::Result result = whittle::validate(words, flags);
    const char* verdict = !result ? "invalid" : result.warnings().empty() ? "valid" : "partial";
    ours.emplace_back(cpu_seconds() - start, verdict);
  }

  // The lines so far must outlive a crash of SPIRV-Tools.
  setlinebuf(stdout);
  for (size_t index = 0; index < paths.size(); ++index) {
    std::printf("%.9f %s", ours[index].first, ours[index].second);
    if (arguments[0] == "both") {
      const std::vector<uint32_t> words = read_words(paths[index]);
      const double start = cpu_seconds();
      const char* verdict = peer_accepts(words) ? "valid" : "invalid";
      std::printf(" %.9f %s", cpu_seconds() - start, verdict);
    }
    std::puts("");
  }
}
