#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "api/request.h"
#include "api/time_report.h"

namespace whittle::api {

/// Looks at the module between two steps, and changes nothing.
using Analysis = std::function<void(spirv::Module& module)>;

/// An analysis that adds what a stage reads of its inputs to the two sets, which must outlive it.
Analysis live_input_analysis(std::unordered_set<uint32_t>* locations,
                             std::unordered_set<uint32_t>* built_ins);

struct ScheduledAnalysis {
  size_t steps_before;
  std::string name;  ///< For listings and the time report.
  Analysis run;
};

/// What a caller wants to see of a run. None of it changes the result.
struct Watch {
  bool measures = false;  ///< Count instructions and CPU time.
  bool reports_times = false;
  bool keeps_remarks = false;
  /// Gets the IR as text after each transform.
  std::function<void(std::string_view stage, const std::string& text)> list_ir;
  /// Gets the module as a binary after reading and after each step.
  std::function<void(std::string_view stage, const std::vector<uint32_t>& words)> list_binary;
  /// Gets the binary after each step. If it is not valid, this throws an Error that begins with
  /// `fault`.
  std::function<void(std::span<const uint32_t> words, const std::string& fault)> validate;
  std::vector<ScheduledAnalysis> analyses;
};

struct ModuleSize {
  uint64_t bytes = 0;
  /// From OpFunction to OpFunctionEnd, less OpLine and OpNoLine. Needs `Watch::measures`.
  uint64_t instructions = 0;
};

/// What watching has found. A run that fails leaves the remarks that it had made by then.
struct Findings {
  ModuleSize before;
  ModuleSize after;
  double cpu_seconds = 0;
  /// The module is newer than whittle, and the result is the input; see pass_through.h.
  bool is_passed_through = false;
  std::vector<spirv::Remark> remarks;
  std::string time_report;
};

/// The IR of an input or result of `request`, as text. If it cannot be read, the text says why.
std::string code_of(std::string_view binary, const Request& request);

/// Does for one call of `run` what a Watch asks for. The time that this takes is charged to no
/// step.
class Observer {
 public:
  Observer(const Watch& watch, Findings& findings, const spirv::Recipe& recipe);
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;

  /// The recipe to run, which sends its remarks and its IR here.
  const spirv::Recipe& recipe() const { return traced_recipe_ ? *traced_recipe_ : recipe_; }
  bool watches_steps() const {
    return watch_.reports_times || watch_.list_binary || watch_.validate ||
           !watch_.analyses.empty();
  }
  void after_validation();
  /// The run repeats from reading on, and does the same as before. What was listed is not listed
  /// again.
  void start_again();
  /// `step` is one of `recipe()`, or null after reading.
  void after(const spirv::Step* step, spirv::Module& module);
  void finish(std::string_view input, std::span<const uint32_t> output);

 private:
  bool is_new_listing();
  void end_stage(std::string_view stage, bool is_input, const spirv::Module& module);

  const Watch& watch_;
  Findings& findings_;
  const spirv::Recipe& recipe_;
  std::optional<spirv::Recipe> traced_recipe_;
  std::optional<TimeReport> times_;
  size_t listings_ = 0;  ///< Since the run last started.
  size_t listings_sent_ = 0;
  double start_seconds_ = 0;  ///< It moves on by the time that watching takes.
};

}  // namespace whittle::api
