#include "check/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "check/compare.h"
#include "check/inputs.h"
#include "check/runner.h"
#include "check/stage_matching.h"
#include "check/undefined_values.h"
#include "check/whole_pipeline.h"
#include "platform/files.h"
#include "support/error.h"

namespace whittle::check {
namespace {

constexpr uint32_t kSetUpSeconds = 60;
constexpr uint32_t kSpecVariants = 3;
/// How often the reference is run again before a difference is believed.
constexpr int kRepeats = 16;
/// How many nudged inputs are tried to see whether a float is ill-conditioned.
constexpr int kNudges = 16;
/// How many other roundings of interpolation are tried, for floats within this many tolerances.
constexpr int kRoundings = 8;
constexpr double kReachOfInterpolation = 100;

enum Side : uint8_t {
  kFirst,
  kSecond,
  /// The first with its undefined values filled in.
  kWithZeros,
  kWithOnes,
  /// From here on, the first with each other rounding of interpolation.
  kRounded,
  kSideCount = kRounded + kRoundings,
};

Interface specialized(Interface interface, const Options& options) {
  for (SpecConstant& constant : interface.spec_constants) {
    const auto value = options.spec_constants.find(constant.id);
    if (value != options.spec_constants.end()) set_spec_constant(constant, value->second);
    constant.may_vary &= !options.default_spec_constants;
  }
  return interface;
}

/// One side of a comparison: an entry point, or the stages of a pipeline in their order.
struct Subject {
  std::string name;
  std::vector<Shader> stages;
};

/// The comparison of one entry point or one pipeline.
class Trial {
 public:
  Trial(const Device& device, const Options& options, Watchdog& watchdog, Interface interface,
        std::array<Subject, 2> subjects, bool is_last)
      : options_(options),
        watchdog_(watchdog),
        subjects_(std::move(subjects)),
        is_last_(is_last),
        interface_(specialized(std::move(interface), options)),
        pipelines_(device, interface_),
        runner_(device, interface_, pipelines_, workgroups()) {}

  Result run() {
    for (round_ = 0; round_ < options_.rounds; ++round_) {
      if (std::optional<Result> difference = run_round()) return *difference;
    }
    return result_so_far();
  }

 private:
  /// Workgroups that cannot tell themselves apart would only race with each other.
  Workgroups workgroups() const {
    return options_.workgroups.value_or(
        Workgroups{interface_.tells_workgroups_apart ? 4U : 1U, 1, 1});
  }

  std::optional<Result> run_round() {
    has_suspicion_ = false;
    const Memory inputs = make_inputs(interface_, options_, round_);
    const Memory expected = execute(kFirst, inputs);
    if (!repeats_itself(inputs, expected, 1)) return std::nullopt;
    has_written_ = has_written_ || has_written(interface_, inputs, expected);
    has_drawn_ = has_drawn_ || has_drawn(interface_, inputs, expected);
    const Memory actual = execute(kSecond, inputs);
    std::vector<Mismatch> mismatches =
        find_mismatches(interface_, expected, actual, options_.tolerance);
    if (mismatches.empty()) return std::nullopt;
    has_suspicion_ = true;
    if (!repeats_itself(inputs, expected, kRepeats)) return std::nullopt;
    if (options_.tolerance > 0) {
      excuse_ill_conditioned(inputs, expected, actual, mismatches);
      if (!mismatches.empty()) excuse_undefined(inputs, mismatches);
    }
    if (mismatches.empty()) return std::nullopt;
    return Result{Verdict::kDifferent,
                  fmt::format("{} ({}; {} differing)",
                              describe(interface_, mismatches.front(), expected, actual),
                              round_name(), mismatches.size())};
  }

  bool repeats_itself(const Memory& inputs, const Memory& expected, int times) {
    for (int i = 0; i < times; ++i) {
      const Memory again = execute(kFirst, inputs);
      const auto mismatches = find_mismatches(interface_, expected, again, options_.tolerance);
      if (mismatches.empty()) continue;
      if (instability_.empty()) {
        instability_ =
            fmt::format("{} differs from itself at {} ({})", path_of(kFirst),
                        describe(interface_, mismatches.front(), expected, again), round_name());
      }
      return false;
    }
    return true;
  }

  /// Drops the floats that the reference itself moves about as far when its inputs change in
  /// their last bits: there, any two correct compilers may disagree.
  void excuse_ill_conditioned(const Memory& inputs, const Memory& expected, const Memory& actual,
                              std::vector<Mismatch>& mismatches) {
    const auto excuse = [&](const Memory& nearby) {
      unstable_ += std::erase_if(mismatches, [&](const Mismatch& mismatch) {
        return is_within_rounding(mismatch, expected, actual, nearby, options_.tolerance);
      });
    };
    for (int nudge = 0; nudge < kNudges && !mismatches.empty(); ++nudge) {
      excuse(execute(kFirst, nudge_floats(interface_, inputs, nudge)));
    }
    // No input moves a constant varying, but interpolation does, and B may have folded it.
    const auto is_near = [&](const Mismatch& mismatch) {
      return agree_at(mismatch, expected, actual, kReachOfInterpolation * options_.tolerance);
    };
    if (!interface_.is_whole_pipeline || std::ranges::none_of(mismatches, is_near)) return;
    for (int side = kRounded; side < kSideCount && !mismatches.empty(); ++side) {
      excuse(execute(static_cast<Side>(side), inputs));
    }
  }

  /// Drops the values that the reference computes from what it never wrote.
  void excuse_undefined(const Memory& inputs, std::vector<Mismatch>& mismatches) {
    const Memory zeros = execute(kWithZeros, inputs);
    const Memory ones = execute(kWithOnes, inputs);
    undefined_ += std::erase_if(mismatches, [&](const Mismatch& mismatch) {
      return !agree_at(mismatch, zeros, ones, options_.tolerance);
    });
  }

  const std::string& path_of(Side side) const {
    return subjects_[side == kSecond ? kSecond : kFirst].name;
  }

  Program compile(Side side) {
    if (side <= kSecond) return pipelines_.compile_program(subjects_[side].stages, spec_variant());
    if (side >= kRounded) {
      return pipelines_.compile_program(subjects_[kFirst].stages, spec_variant(),
                                        side - kRounded + 1);
    }
    std::deque<Module> modules;
    std::vector<Shader> filled;
    for (const Shader& shader : subjects_[kFirst].stages) {
      const Words words = with_undefined_values_filled(shader.module, side == kWithOnes);
      const std::string_view bytes(reinterpret_cast<const char*>(words.data()),
                                   words.size() * sizeof(uint32_t));
      filled.push_back(
          {modules.emplace_back(bytes, as_lengths(options_.spec_constants)), shader.entry});
    }
    return pipelines_.compile_program(filled, spec_variant());
  }

  uint32_t spec_variant() const {
    const bool varies = std::ranges::any_of(interface_.spec_constants, &SpecConstant::may_vary);
    return varies ? round_ % kSpecVariants : 0;
  }

  std::string round_name() const {
    return fmt::format("seed {}, round {}{}", options_.seed, round_ + 1,
                       spec_variant() == 0 ? "" : ", specialization constants changed");
  }

  Memory execute(Side side, const Memory& inputs) {
    announce(side);
    std::optional<Program>& program = compiled_[side][spec_variant()];
    try {
      if (!program) program = compile(side);
      return runner_.run(*program, inputs);
    } catch (const Error& error) {
      throw Error(path_of(side) + ": " + error.what());
    }
  }

  /// If the reference hangs or crashes on wilder inputs, they were not meant for it, and the tamer
  /// rounds stand. Little is lost then, so it gets a tenth of the time.
  void announce(Side side) {
    const std::string step = fmt::format("{} ({})", path_of(side), round_name());
    const bool is_compiled = compiled_[side][spec_variant()].has_value();
    if (side == kFirst && round_ > 0 && is_last_ && !has_suspicion_) {
      const Result so_far = result_so_far();
      watchdog_.begin_step(so_far.verdict, so_far.detail + "; stopped there because " + step,
                           std::max(1U, options_.timeout_seconds / (is_compiled ? 10 : 1)));
    } else {
      watchdog_.begin_step(Verdict::kNotRun, step, options_.timeout_seconds);
    }
  }

  Result result_so_far() const {
    if (!instability_.empty()) return {Verdict::kNonDeterministic, instability_};
    std::string detail =
        fmt::format("{} round{} from seed {}", round_, round_ == 1 ? "" : "s", options_.seed);
    if (unstable_ > 0) detail += fmt::format(", {} unstable values left out", unstable_);
    if (undefined_ > 0) detail += fmt::format(", {} undefined values left out", undefined_);
    if (interface_.is_whole_pipeline && !has_drawn_) detail += " (no pixel was drawn)";
    if (!has_written_) detail += " (no written value to compare)";
    return {Verdict::kSame, detail};
  }

  const Options& options_;
  Watchdog& watchdog_;
  std::array<Subject, 2> subjects_;
  /// Whether a crash would leave no other entry point unchecked, nor hide another's verdict.
  bool is_last_;
  Interface interface_;
  Pipelines pipelines_;
  Runner runner_;
  std::optional<Program> compiled_[kSideCount][kSpecVariants];
  uint32_t round_ = 0;
  size_t unstable_ = 0;
  size_t undefined_ = 0;
  bool has_written_ = false;
  bool has_drawn_ = false;
  /// This round has shown a mismatch, which a crash while it is looked into must not hide.
  bool has_suspicion_ = false;
  std::string instability_;
};

std::unique_ptr<Module> load(const std::string& path, const Options& options) {
  const std::string bytes = read_file(path);
  try {
    return std::make_unique<Module>(bytes, as_lengths(options.spec_constants));
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
}

/// The stages refer to modules that are added to `modules`.
Subject load_pipeline(std::span<const std::string> paths, const Options& options,
                      std::vector<std::unique_ptr<Module>>& modules) {
  std::string name;
  std::vector<const Module*> own;
  for (const std::string& path : paths) {
    name += (name.empty() ? "" : " + ") + path;
    own.push_back(modules.emplace_back(load(path, options)).get());
  }
  try {
    return {name, stages_in_order(own)};
  } catch (const Error& error) {
    throw Error(name + ": " + error.what());
  }
}

/// Many real pipelines bend a rule and work, so the second may break those that the first does.
std::optional<Result> refuse_unmatched_stages(const Subject& first, const Subject& second) {
  const auto refusal = [](Verdict verdict, const Subject& subject, const InterfaceFault& fault) {
    return Result{verdict, "the stages of " + subject.name + " do not match at " + fault.text};
  };
  std::set<InterfaceFault::Rule> already_broken;
  for (const InterfaceFault& fault : interface_faults(first.stages)) {
    if (fault.leaves_input_undefined) return refusal(Verdict::kNotRun, first, fault);
    already_broken.insert(fault.rule);
  }
  for (const InterfaceFault& fault : interface_faults(second.stages)) {
    if (fault.leaves_input_undefined || !already_broken.contains(fault.rule)) {
      return refusal(Verdict::kDifferent, second, fault);
    }
  }
  return std::nullopt;
}

const EntryPoint* counterpart(const EntryPoint& entry, const Module& other) {
  for (const EntryPoint& candidate : other.entry_points()) {
    if (candidate.model == entry.model && candidate.name == entry.name) return &candidate;
  }
  return nullptr;
}

}  // namespace

Checker::Checker(const Options& options) : options_(options) {}
Checker::~Checker() = default;

Result Checker::compare(const std::string& first_path, const std::string& second_path,
                        Watchdog& watchdog) {
  const auto first = load(first_path, options_);
  const auto second = load(second_path, options_);
  const std::vector<EntryPoint>& entries = first->entry_points();
  if (entries.empty()) throw Error(first_path + " has no entry point");

  Result total = {Verdict::kSame};
  for (const EntryPoint& entry : entries) {
    const char* const stage = spv::ExecutionModelToString(entry.model);
    const EntryPoint* other = counterpart(entry, *second);
    Result result;
    if (other == nullptr) {
      result = {Verdict::kNotRun,
                fmt::format("{} has no {} entry point '{}'", second_path, stage, entry.name)};
    } else if (!runs_alone(entry.model)) {
      result = {
          Verdict::kNotRun,
          fmt::format("only compute, vertex and fragment shaders can be run alone, not {}", stage)};
    } else {
      begin_setting_up(watchdog);
      const bool is_last = &entry == &entries.back() && total.verdict == Verdict::kSame;
      const Shader shaders[] = {{*first, entry}, {*second, *other}};
      result =
          Trial(*device_, options_, watchdog, reflect(shaders),
                {Subject{first_path, {shaders[0]}}, Subject{second_path, {shaders[1]}}}, is_last)
              .run();
    }
    if (entries.size() > 1 && result.verdict != Verdict::kSame) {
      result.detail = fmt::format("{} entry point '{}': {}", stage, entry.name, result.detail);
    }
    if (result.verdict == Verdict::kDifferent) return result;
    if (result.verdict >= total.verdict) total = std::move(result);
  }
  return with_device_name(total);
}

Result Checker::compare_pipelines(std::span<const std::string> first_paths,
                                  std::span<const std::string> second_paths, Watchdog& watchdog) {
  std::vector<std::unique_ptr<Module>> modules;
  const Subject first = load_pipeline(first_paths, options_, modules);
  const Subject second = load_pipeline(second_paths, options_, modules);
  if (!std::ranges::equal(first.stages, second.stages, {}, &Shader::stage, &Shader::stage)) {
    throw Error(first.name + " and " + second.name + " do not have the same stages");
  }
  if (std::optional<Result> refusal = refuse_unmatched_stages(first, second)) return *refusal;
  begin_setting_up(watchdog);
  return with_device_name(Trial(*device_, options_, watchdog,
                                reflect_pipelines(first.stages, second.stages), {first, second},
                                /*is_last=*/true)
                              .run());
}

void Checker::begin_setting_up(Watchdog& watchdog) {
  if (!device_) {
    watchdog.begin_step(Verdict::kNotRun, "starting Vulkan", kSetUpSeconds);
    device_ = std::make_unique<Device>(options_.device);
    if (device_->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) watchdog.count_cpu_time();
  }
  watchdog.begin_step(Verdict::kNotRun, "setting up the inputs", kSetUpSeconds);
}

Result Checker::with_device_name(Result result) const {
  if (result.verdict == Verdict::kSame) {
    result.detail += fmt::format(" on {}", device_->properties.deviceName);
  }
  return result;
}

}  // namespace whittle::check
