// Compiles modules with a Vulkan driver and prints what the driver says of the machine code: a
// line for each module, of its path and NAME=VALUE pairs, parted by tabs. Nothing is run.
//
// The modules after each `--pipeline` get one line, under the first path, with their sums. Their
// fragment stage is compiled apart from the others, so the driver cannot drop unread outputs.

#include <ctime>
#include <deque>
#include <iostream>
#include <optional>

#include "check/isolation.h"
#include "check/pipelines.h"
#include "check/whole_pipeline.h"
#include "platform/files.h"
#include "support/error.h"

namespace whittle::check {
namespace {

constexpr uint32_t kTimeoutSeconds = 60;
constexpr VkPipelineCreateFlags kWithStatistics = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;

using Paths = std::vector<std::string>;

/// The thread's clock, since the process's only ticks coarsely while the watchdog's timer runs.
int64_t cpu_microseconds() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1'000'000 + now.tv_nsec / 1000;
}

using Statistics = std::map<std::string, uint64_t>;

/// Calls `compile`, and adds the figures of the machine code for these stages.
void add_statistics(const Device& device, const std::function<VkPipeline()>& compile,
                    VkShaderStageFlags stages, Statistics& totals) {
  const int64_t start = cpu_microseconds();
  VkPipeline pipeline = compile();
  totals["Microseconds"] += cpu_microseconds() - start;

  const VkPipelineInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                                  .pipeline = pipeline};
  const auto executables = enumerate(
      VkPipelineExecutablePropertiesKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR},
      device.GetPipelineExecutablePropertiesKHR, device.handle, &info);
  bool has_code = false;
  for (uint32_t i = 0; i < executables.size(); ++i) {
    if ((executables[i].stages & stages) == 0) continue;
    has_code = true;
    const VkPipelineExecutableInfoKHR executable = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
        .pipeline = pipeline,
        .executableIndex = i};
    const VkPipelineExecutableStatisticKHR blank = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    for (const auto& statistic :
         enumerate(blank, device.GetPipelineExecutableStatisticsKHR, device.handle, &executable)) {
      if (statistic.format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR) continue;
      totals[statistic.name] += statistic.value.u64;
    }
  }
  if (!has_code) throw Error("the driver lists no machine code for the stage");
}

Statistics measure_module(const Device& device, const std::string& path) {
  const Module module(read_file(path));
  if (module.entry_points().empty()) throw Error("it has no entry point");
  const Shader shader = {module, module.entry_points().front()};
  const Interface interface = reflect({&shader, 1}, /*is_only_compiled=*/true);
  Pipelines pipelines(device, interface);
  Statistics totals;
  add_statistics(
      device, [&] { return pipelines.compile(shader, 0, kWithStatistics); }, interface.stages,
      totals);
  return totals;
}

Statistics measure_pipeline(const Device& device, const Paths& paths) {
  std::deque<Module> modules;
  std::vector<const Module*> addresses;
  for (const std::string& path : paths) addresses.push_back(&modules.emplace_back(read_file(path)));
  const std::vector<Shader> stages = stages_in_order(addresses);
  const Interface interface = reflect_pipelines(stages, stages, /*is_only_compiled=*/true);
  Pipelines pipelines(device, interface);
  const std::span<const Shader> early(stages.data(), &last_before_rasterizer(stages) + 1);
  Statistics totals;
  for (const auto part : {early, std::span(stages).subspan(early.size())}) {
    if (part.empty()) continue;
    add_statistics(
        device, [&] { return pipelines.compile_library(part, kWithStatistics); }, interface.stages,
        totals);
  }
  return totals;
}

std::string describe(const Statistics& statistics) {
  std::string text;
  for (const auto& [name, value] : statistics) {
    text += (text.empty() ? "" : "\t") + name + '=' + std::to_string(value);
  }
  return text;
}

/// One list for each module, or for each pipeline.
std::vector<Paths> group_paths(std::span<char*> arguments) {
  std::vector<Paths> groups;
  bool is_in_pipeline = false;
  for (const std::string_view argument : arguments) {
    const bool starts_pipeline = argument == "--pipeline";
    if (starts_pipeline || !is_in_pipeline) groups.emplace_back();
    if (!starts_pipeline) groups.back().emplace_back(argument);
    is_in_pipeline |= starts_pipeline;
  }
  std::erase(groups, Paths{});
  return groups;
}

}  // namespace
}  // namespace whittle::check

int main(int argc, char** argv) {
  using namespace whittle::check;
  const std::vector<Paths> groups = group_paths({argv + 1, argv + argc});
  std::optional<Device> device;
  run_isolated(
      groups.size(),
      [&](size_t index, Watchdog& watchdog) {
        watchdog.count_cpu_time();
        watchdog.begin_step(Verdict::kNotRun, "the module", kTimeoutSeconds);
        if (!device) device.emplace("");
        if (!device->has(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME)) {
          throw whittle::Error("the driver does not describe its machine code");
        }
        const Paths& paths = groups[index];
        return Result{Verdict::kSame,
                      describe(paths.size() == 1 ? measure_module(*device, paths[0])
                                                 : measure_pipeline(*device, paths))};
      },
      [&](size_t index, const Result& result) {
        (result.verdict == Verdict::kSame ? std::cout : std::cerr)
            << groups[index].front() << '\t' << result.detail << '\n';
      });
}
