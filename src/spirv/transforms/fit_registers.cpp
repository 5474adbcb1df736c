#include "spirv/transforms/fit_registers.h"

#include "spirv/analysis/calls.h"
#include "spirv/analysis/register_pressure.h"
#include "spirv/transforms/calls/call_sites.h"
#include "spirv/transforms/dead_code.h"
#include "spirv/transforms/localize_handles.h"
#include "spirv/transforms/rematerialize.h"

namespace whittle::spirv {
namespace {

/// AMD's GCN runs its most waves with up to 24 registers, and later generations with more. A driver
/// needs some that the estimate does not see.
constexpr uint32_t kFreeRegisters = 16;
/// It also unrolls loops, and starts the loads of several trips at once.
constexpr uint32_t kFreeRegistersWithLoops = 12;
/// Below this many registers every four more cost a wave on GCN, so the estimate's error matters.
constexpr uint32_t kFineStepsEnd = 48;
constexpr uint32_t kEstimateError = 4;
/// Above it the steps are wide, and an excess of this small a share is not worth more code.
constexpr uint32_t kToleratedShare = 32;
/// Copies hold their operands longer. After this many, that may undo much of the gain, and where
/// the steps are fine the function is measured and fitted once more.
constexpr size_t kManySunkValues = 8;
/// Bounds the choice of values, in steps for each instruction.
constexpr uint64_t kChoosingSteps = 64;

/// For each variant of a function.
using Budgets = SmallVector<uint32_t, 8>;

/// A variant may use what it would need without hoisting, and what those around it do.
Budgets budgets_for(const RegisterPressure& pressure, uint32_t given) {
  Budgets budgets;
  for (const RegisterPressure::Variant& variant : pressure.variants) {
    const uint32_t own = std::min(variant.peak, variant.peak_unhoisted);
    budgets.push_back(std::max(budgets.empty() ? given : budgets[variant.parent], own));
  }
  return budgets;
}

/// What a point may take while it holds hoisted values.
uint32_t limit_within(uint32_t budget) {
  if (budget >= kFineStepsEnd) return budget + budget / kToleratedShare;
  return budget <= kFreeRegisters ? budget : std::max(kFreeRegisters, budget - kEstimateError);
}

bool fits(const RegisterPressure& pressure, const Budgets& budgets) {
  return std::ranges::equal(pressure.variants, budgets,
                            [](const RegisterPressure::Variant& variant, uint32_t budget) {
                              return variant.peak_with_hoisted <= limit_within(budget);
                            });
}

struct Excess {
  Position at;
  uint32_t registers;
};

std::vector<Excess> excesses_over(const Budgets& budgets, const RegisterPressure& pressure) {
  Budgets limits;
  for (uint32_t budget : budgets) limits.push_back(limit_within(budget));
  std::vector<Excess> excesses;
  for (Position at = 1; at < pressure.demands.size(); ++at) {
    const RegisterPressure::Demand& demand = pressure.demands[at];
    const uint32_t allowed = std::max(limits[demand.variant], demand.without_hoisted);
    if (demand.registers > allowed) excesses.push_back({at, demand.registers - allowed});
  }
  return excesses;
}

class RegisterFitter {
 public:
  RegisterFitter(Context& context, FunctionOptimizer& optimizer)
      : context_(context),
        optimizer_(optimizer),
        module_(context.module),
        allowances_(module_.functions.size(), kNoCall),
        meter_(module_),
        dead_code_(context) {}

  void run() {
    if (Function& only = module_.functions.front(); module_.functions.size() == 1) {
      if (!only.keeps_blocks)
        fit(only, measure(only), free_registers(only), /*has_several_calls=*/false);
      return;
    }
    const CallGraph graph = optimizer_.needed_functions();
    const std::span<const Id> order = graph.callees_first();
    for (Id id : order) note_constant_arguments(module_.function(id));
    std::vector<RegisterPressure> pressures(order.size());
    for (size_t i = 0; i < order.size(); ++i) {
      const Function& function = module_.function(order[i]);
      if (function.keeps_blocks) continue;
      pressures[i] = measure(function);
      meter_.callee_peaks[module_.function_index(order[i])] = budgets_for(pressures[i], 0)[0];
    }
    for (size_t i = order.size(); i-- > 0;) {
      Function& function = module_.function(order[i]);
      if (function.keeps_blocks) continue;
      const uint32_t allowance = allowances_[module_.function_index(order[i])];
      const bool is_on_its_own = graph[order[i]].is_root || allowance == kNoCall;
      fit(function, std::move(pressures[i]), is_on_its_own ? free_registers(function) : allowance,
          graph[order[i]].calls > 1);
    }
  }

 private:
  static constexpr uint32_t kNoCall = ~0U;

  RegisterPressure measure(const Function& function) {
    return meter_.measure(function, optimizer_.census_of(function).size);
  }

  uint32_t free_registers(const Function& function) const {
    return optimizer_.census_of(function).has_any(kLoops) ? kFreeRegistersWithLoops
                                                          : kFreeRegisters;
  }

  void note_constant_arguments(const Function& caller) {
    for (Id id : optimizer_.census_of(caller).calls) {
      const Call call(module_[id]);
      const Id* argument = call.arguments().data();
      for (Id parameter : module_.list(module_.function(call.callee()).parameters)) {
        if (info(module_.op(*argument++)).category == Category::Constant)
          meter_.fixed_parameters.insert(parameter);
      }
    }
  }

  void fit(Function& function, RegisterPressure pressure, uint32_t given, bool has_several_calls) {
    const Budgets budgets = budgets_for(pressure, given);
    const auto sink = [&](IdList values) {
      if (!fits(pressure, budgets)) add_values_over_budget(pressure, budgets, values);
      if (!values.empty()) rematerialize(context_, function, meter_, pressure, values);
      return values.size();
    };
    size_t sunk = sink(has_several_calls ? values_held_between_calls(pressure, given) : IdList());
    if (sunk >= kManySunkValues && std::ranges::max(budgets) < kFineStepsEnd) {
      pressure = meter_.measure(function, static_cast<uint32_t>(2 * pressure.demands.size()));
      sunk += sink({});
    }
    share_with_callees(pressure, budgets);
    if (sunk == 0) return;
    if (optimizer_.census_of(function).has_any(kHandles)) localize_handles(module_, function);
    dead_code_.run(function);
    context_.remark(Transform::Sink, true, function.id, [&] {
      return "computed " + std::to_string(sunk) + " values of " +
             context_.describe("function", function.id) + " where they are used, to save registers";
    });
  }

  /// A driver that has inlined the function merges what each call computes unconditionally from the
  /// same operands, and holds it from call to call. So values that have come out of all branches
  /// must fit on top of the peak.
  IdList values_held_between_calls(const RegisterPressure& pressure, uint32_t given) const {
    IdList values;
    uint32_t registers = pressure.variants.front().peak;
    for (const RegisterPressure::Hoisted& value : pressure.hoisted) {
      if (!value.is_outside_regions || value.registers == 0 ||
          !can_rematerialize(context_, value.id))
        continue;
      values.push_back(value.id);
      registers += value.registers;
    }
    return registers > given ? values : IdList();
  }

  /// Those that are held at a point over the budget. Only as many as seem needed, unless there are
  /// too many to weigh.
  void add_values_over_budget(const RegisterPressure& pressure, const Budgets& budgets,
                              IdList& chosen) const {
    using Hoisted = RegisterPressure::Hoisted;
    std::vector<Excess> excesses = excesses_over(budgets, pressure);
    std::vector<Hoisted> held;
    for (const Hoisted& value : pressure.hoisted) {
      // A uniform load takes no vector register, but the driver may flatten the arms that it has
      // left, and then holds what those compute.
      const bool is_held = value.registers > 0 || module_.op(value.id) == Op::Load;
      if (is_held && value.last_use > value.at && can_rematerialize(context_, value.id))
        held.push_back(value);
    }
    const bool is_sparing =
        uint64_t{held.size()} * excesses.size() <= kChoosingSteps * pressure.demands.size();
    const bool has_outer_values = !chosen.empty();
    const auto is_chosen = [&](const Hoisted& value) {
      return has_outer_values && value.is_outside_regions && value.registers > 0;
    };
    // Each use may need a copy, so the best are those that are held long for few uses.
    std::ranges::stable_sort(held, std::greater(), [&](const Hoisted& value) {
      return is_chosen(value) ? UINT64_MAX
                              : (uint64_t{value.last_use - value.at} << 8) / value.uses;
    });
    for (const Hoisted& value : held) {
      const std::span<Excess> covered(
          std::ranges::lower_bound(excesses, value.at, {}, &Excess::at),
          std::ranges::lower_bound(excesses, value.last_use, {}, &Excess::at));
      if (value.registers == 0 ? covered.empty()
                               : std::ranges::none_of(covered, &Excess::registers))
        continue;
      if (!is_chosen(value)) chosen.push_back(value.id);
      if (!is_sparing) continue;
      for (Excess& excess : covered)
        excess.registers -= std::min(excess.registers, value.registers);
    }
  }

  void share_with_callees(const RegisterPressure& pressure, const Budgets& budgets) {
    for (const auto& [id, at] : pressure.calls) {
      const uint32_t callee = module_.function_index(id);
      const RegisterPressure::Demand& demand = pressure.demands[at];
      const uint32_t spare =
          budgets[demand.variant] - std::min(budgets[demand.variant], demand.registers);
      allowances_[callee] = std::min(allowances_[callee], meter_.callee_peaks[callee] + spare);
    }
  }

  Context& context_;
  FunctionOptimizer& optimizer_;
  Module& module_;
  /// By the index of a function, the least that a call of it has left.
  std::vector<uint32_t> allowances_;
  PressureMeter meter_;
  DeadCodeRemover dead_code_;
};

}  // namespace

void fit_registers(Context& context, FunctionOptimizer& optimizer) {
  if (!optimizer.is_revisiting()) return;
  const auto has_hoisted_values = [&](const Function& function) {
    return optimizer.census_of(function).has_any(kHoistedValues);
  };
  if (std::ranges::any_of(context.module.functions, has_hoisted_values))
    RegisterFitter(context, optimizer).run();
}

}  // namespace whittle::spirv
