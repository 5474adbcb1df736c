#include "api/time_report.h"

#include <array>
#include <chrono>
#include <cinttypes>
#include <cstdio>

namespace whittle::api {
namespace {

using Line = std::array<char, 160>;

}  // namespace

TimeReport::TimeReport() : last_(now()) {
  Line line;
  std::snprintf(line.data(), line.size(), "%-44s %10s %10s %14s %12s\n", "Pass", "CPU ms",
                "Wall ms", "RSS growth kB", "Page faults");
  text_ = line.data();
}

void TimeReport::add_row(std::string_view stage) {
  const Usage usage = now();
  Line line;
  std::snprintf(line.data(), line.size(), "%-44s %10.3f %10.3f %14" PRId64 " %12" PRId64 "\n",
                std::string(stage).c_str(), 1e3 * (usage.cpu - last_.cpu),
                1e3 * (usage.wall - last_.wall),
                usage.memory.peak_kilobytes - last_.memory.peak_kilobytes,
                usage.memory.page_faults - last_.memory.page_faults);
  text_ += line.data();
  double rest = usage.wall - last_.wall;
  const auto add_part = [&](std::string_view part, double seconds) {
    std::snprintf(line.data(), line.size(), "  %-42s %10s %10.3f %14s %12s\n",
                  std::string(part).c_str(), "-", 1e3 * seconds, "-", "-");
    text_ += line.data();
    rest -= seconds;
  };
  stopwatch_.enabled.for_each([&](spirv::Transform transform) {
    add_part(name(transform), stopwatch_.seconds(transform));
  });
  if (!stopwatch_.enabled.empty()) add_part("(what they share)", rest);
  stopwatch_ = {};
  restart();
}

TimeReport::Usage TimeReport::now() {
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now().time_since_epoch();
  return {thread_seconds(), wall.count(), memory_use()};
}

}  // namespace whittle::api
