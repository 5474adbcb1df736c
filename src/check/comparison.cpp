#include "check/comparison.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/compare.h"
#include "check/inputs.h"
#include "check/runner.h"
#include "check/undefined_values.h"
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

/// The last two are the first with its undefined values filled in.
enum Side : uint8_t { kFirst, kSecond, kWithZeros, kWithOnes, kSideCount };

Interface specialized(Interface interface, const Options& options) {
  for (SpecConstant& constant : interface.spec_constants) {
    const auto value = options.spec_constants.find(constant.id);
    if (value != options.spec_constants.end()) set_spec_constant(constant, value->second);
    constant.may_vary &= !options.default_spec_constants;
  }
  return interface;
}

/// The comparison of one entry point.
class Trial {
 public:
  Trial(const Device& device, const Options& options, Watchdog& watchdog,
        std::array<Shader, 2> shaders, std::array<std::string, 2> paths, bool is_last)
      : options_(options),
        watchdog_(watchdog),
        shaders_(shaders),
        paths_(std::move(paths)),
        is_last_(is_last),
        interface_(specialized(reflect(shaders_), options)),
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
            fmt::format("{} differs from itself at {} ({})", paths_[kFirst],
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
    for (int nudge = 0; nudge < kNudges && !mismatches.empty(); ++nudge) {
      const Memory nearby = execute(kFirst, nudge_floats(interface_, inputs, nudge));
      unstable_ += std::erase_if(mismatches, [&](const Mismatch& mismatch) {
        return is_within_rounding(mismatch, expected, actual, nearby, options_.tolerance);
      });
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

  const std::string& path_of(Side side) const { return paths_[side == kSecond ? kSecond : kFirst]; }

  VkPipeline compile(Side side) {
    if (side <= kSecond) return pipelines_.compile(shaders_[side], spec_variant());
    const Words words = with_undefined_values_filled(shaders_[kFirst].module, side == kWithOnes);
    const Module filled(
        {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)},
        as_lengths(options_.spec_constants));
    return pipelines_.compile({filled, shaders_[kFirst].entry}, spec_variant());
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
    VkPipeline& pipeline = compiled_[side][spec_variant()];
    try {
      if (pipeline == VK_NULL_HANDLE) pipeline = compile(side);
      return runner_.run(pipeline, inputs);
    } catch (const Error& error) {
      throw Error(path_of(side) + ": " + error.what());
    }
  }

  /// If the reference hangs or crashes on wilder inputs, they were not meant for it, and the tamer
  /// rounds stand. Little is lost then, so it gets a tenth of the time.
  void announce(Side side) {
    const std::string step = fmt::format("{} ({})", path_of(side), round_name());
    const bool is_compiled = compiled_[side][spec_variant()] != VK_NULL_HANDLE;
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
    if (!has_written_) detail += " (no written value to compare)";
    return {Verdict::kSame, detail};
  }

  const Options& options_;
  Watchdog& watchdog_;
  std::array<Shader, 2> shaders_;
  std::array<std::string, 2> paths_;
  /// Whether a crash would leave no other entry point unchecked, nor hide another's verdict.
  bool is_last_;
  Interface interface_;
  Pipelines pipelines_;
  Runner runner_;
  VkPipeline compiled_[kSideCount][kSpecVariants] = {};
  uint32_t round_ = 0;
  size_t unstable_ = 0;
  size_t undefined_ = 0;
  bool has_written_ = false;
  /// This round has shown a mismatch, which a crash while it is looked into must not hide.
  bool has_suspicion_ = false;
  std::string instability_;
};

Module load(const std::string& path, const Options& options) {
  const std::string bytes = read_file(path);
  try {
    return Module(bytes, as_lengths(options.spec_constants));
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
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
  const Module first = load(first_path, options_);
  const Module second = load(second_path, options_);
  const std::vector<EntryPoint>& entries = first.entry_points();
  if (entries.empty()) throw Error(first_path + " has no entry point");

  Result total = {Verdict::kSame};
  for (const EntryPoint& entry : entries) {
    const char* const stage = spv::ExecutionModelToString(entry.model);
    const EntryPoint* other = counterpart(entry, second);
    Result result;
    if (other == nullptr) {
      result = {Verdict::kNotRun,
                fmt::format("{} has no {} entry point '{}'", second_path, stage, entry.name)};
    } else if (!runnable_stage(entry.model)) {
      result = {Verdict::kNotRun,
                fmt::format("only compute, vertex and fragment shaders can be run, not {}", stage)};
    } else {
      if (!device_) {
        watchdog.begin_step(Verdict::kNotRun, "starting Vulkan", kSetUpSeconds);
        device_ = std::make_unique<Device>(options_.device);
        if (device_->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
          watchdog.count_cpu_time();
      }
      watchdog.begin_step(Verdict::kNotRun, "setting up the inputs", kSetUpSeconds);
      const bool is_last = &entry == &entries.back() && total.verdict == Verdict::kSame;
      result = Trial(*device_, options_, watchdog, {Shader{first, entry}, Shader{second, *other}},
                     {first_path, second_path}, is_last)
                   .run();
    }
    if (entries.size() > 1 && result.verdict != Verdict::kSame) {
      result.detail = fmt::format("{} entry point '{}': {}", stage, entry.name, result.detail);
    }
    if (result.verdict == Verdict::kDifferent) return result;
    if (result.verdict >= total.verdict) total = std::move(result);
  }
  if (total.verdict == Verdict::kSame) {
    total.detail += fmt::format(" on {}", device_->properties.deviceName);
  }
  return total;
}

}  // namespace whittle::check
