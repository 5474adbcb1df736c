#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace whittle::check {

struct Options {
  /// Two modules, two folders of modules with the same names, or the stages of one pipeline.
  std::vector<std::string> paths;
  /// The stages of the second pipeline, if pipelines are compared.
  std::vector<std::string> against;
  uint64_t seed = 1;
  uint32_t rounds = 24;
  /// The largest integer that a uniform buffer or a push constant may hold.
  std::optional<uint32_t> max_parameter;
  double tolerance = 1e-4;
  uint32_t timeout_seconds = 20;
  std::optional<std::array<uint32_t, 3>> workgroups;
  std::string device;
  /// Values by SpecId, as the user wrote them.
  std::map<uint32_t, std::string> spec_constants;
  bool default_spec_constants = false;
};

/// Ends the process after `--help`, and with status 2 on a mistake.
Options parse_options(int argc, char** argv);

}  // namespace whittle::check
