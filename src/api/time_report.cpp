#include "api/time_report.h"

#include <sys/resource.h>

#include <array>
#include <cstdio>
#include <ctime>

namespace whittle::api {
namespace {

using Line = std::array<char, 160>;

double seconds_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

double thread_seconds() { return seconds_of(CLOCK_THREAD_CPUTIME_ID); }

TimeReport::TimeReport() : last_(now()) {
  Line line;
  std::snprintf(line.data(), line.size(), "%-44s %10s %10s %14s %12s\n", "Pass", "CPU ms",
                "Wall ms", "RSS growth kB", "Page faults");
  text_ = line.data();
}

void TimeReport::add_row(std::string_view stage) {
  const Usage usage = now();
  Line line;
  std::snprintf(line.data(), line.size(), "%-44s %10.3f %10.3f %14ld %12ld\n",
                std::string(stage).c_str(), 1e3 * (usage.cpu - last_.cpu),
                1e3 * (usage.wall - last_.wall), usage.peak_kilobytes - last_.peak_kilobytes,
                usage.page_faults - last_.page_faults);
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
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return {thread_seconds(), seconds_of(CLOCK_MONOTONIC), usage.ru_maxrss,
          usage.ru_minflt + usage.ru_majflt};
}

}  // namespace whittle::api
