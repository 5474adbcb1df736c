// Compiles modules with a Vulkan driver and prints what the driver says of the machine code: a
// line for each module, of its path and NAME=VALUE pairs, parted by tabs. Nothing is run.

#include <ctime>
#include <iostream>
#include <optional>

#include "check/isolation.h"
#include "check/pipelines.h"
#include "platform/files.h"
#include "support/error.h"

namespace whittle::check {
namespace {

constexpr uint32_t kTimeoutSeconds = 60;

/// The thread's clock, since the process's only ticks coarsely while the watchdog's timer runs.
int64_t cpu_microseconds() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1'000'000 + now.tv_nsec / 1000;
}

std::string describe_executable(const Device& device, VkPipeline pipeline, uint32_t index) {
  const VkPipelineExecutableInfoKHR executable = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
      .pipeline = pipeline,
      .executableIndex = index};
  const VkPipelineExecutableStatisticKHR blank = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
  std::string text;
  for (const auto& statistic :
       enumerate(blank, device.GetPipelineExecutableStatisticsKHR, device.handle, &executable)) {
    if (statistic.format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR) continue;
    text += '\t' + std::string(statistic.name) + '=' + std::to_string(statistic.value.u64);
  }
  return text;
}

std::string compile_and_describe(const Device& device, const std::string& path) {
  const Module module(read_file(path));
  if (module.entry_points().empty()) throw Error("it has no entry point");
  const Shader shader = {module, module.entry_points().front()};
  const Interface interface = reflect({&shader, 1}, /*is_only_compiled=*/true);
  Pipelines pipelines(device, interface);
  const int64_t start = cpu_microseconds();
  VkPipeline pipeline = pipelines.compile(shader, 0, VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR);
  const int64_t microseconds = cpu_microseconds() - start;

  const VkPipelineInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                                  .pipeline = pipeline};
  const VkPipelineExecutablePropertiesKHR blank = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
  const auto executables =
      enumerate(blank, device.GetPipelineExecutablePropertiesKHR, device.handle, &info);
  for (uint32_t i = 0; i < executables.size(); ++i) {
    if ((executables[i].stages & interface.stages) == 0) continue;
    return "Microseconds=" + std::to_string(microseconds) +
           describe_executable(device, pipeline, i);
  }
  throw Error("the driver lists no machine code for the stage");
}

}  // namespace
}  // namespace whittle::check

int main(int argc, char** argv) {
  using namespace whittle::check;
  const std::vector<std::string> paths(argv + 1, argv + argc);
  std::optional<Device> device;
  run_isolated(
      paths.size(),
      [&](size_t index, Watchdog& watchdog) {
        watchdog.count_cpu_time();
        watchdog.begin_step(Verdict::kNotRun, "the module", kTimeoutSeconds);
        if (!device) device.emplace("");
        if (!device->has(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME)) {
          throw whittle::Error("the driver does not describe its machine code");
        }
        return Result{Verdict::kSame, compile_and_describe(*device, paths[index])};
      },
      [&](size_t index, const Result& result) {
        (result.verdict == Verdict::kSame ? std::cout : std::cerr)
            << paths[index] << '\t' << result.detail << '\n';
      });
}
