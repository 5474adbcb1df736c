#include "spirv/transforms/propagate_values.h"

#include <utility>

#include "core/sparse_solver.h"
#include "spirv/analysis/value_flow.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

using Solver = core::SparseSolver<core::ValueSets>;

/// Guesses in one walk whether the solver would find anything, since solving adds a quarter to the
/// time of the transforms. It looks for a choice among constants that gets compared,
/// switched on, or carried round a loop. A wrong guess costs only time or a fold.
class ProfitGuess {
 public:
  explicit ProfitGuess(const Module& module) : module_(module), few_valued_(module) {}

  bool is_worth_solving(const Function& function) {
    for (Id id : module_.list(function.body)) {
      const Inst& inst = module_[id];
      if (inst.op == Op::Loop) {
        assume_loop_phis(id);
      } else if (inst.op == Op::Latch) {
        if (carries_few_values(Latch(inst).loop())) return true;
      } else if (inst.op == Op::Cases) {
        const Id selector = CasesRegion(module_, id).selector();
        if (is_few(selector) || is_masked(module_[selector])) return true;
      } else if (makes_few_values(inst)) {
        if (info(inst.op).signature == Signature::IntCompare) return true;
        few_valued_.insert(id);
      }
    }
    return false;
  }

 private:
  bool is_few(Id id) const { return module_[id].is_constant || few_valued_.contains(id); }

  bool is_masked(const Inst& inst) const {
    return (inst.op == Op::BitwiseAnd || inst.op == Op::UMod) &&
           module_[Binary(inst).right()].is_constant;
  }

  void assume_loop_phis(Id loop) {
    for (Id id : phis(module_, loop)) {
      const Inst& phi = module_[id];
      if (is_flow_type(module_, phi.type) && is_few(LoopPhi(phi).entry_value()) &&
          may_stay_few(id, phi.args().back()))
        few_valued_.insert(id);
    }
  }

  /// Judges by the last operation of a trip, which the walk has not reached yet. A counter or a
  /// sum soon has too many values.
  bool may_stay_few(Id phi, Id next) const {
    const Inst& step = module_[next];
    if (is_few(next) || is_choice(next)) return true;
    if (!is_lanewise(step.op) ||
        ((step.op == Op::IAdd || step.op == Op::ISub) && Binary(step).left() == phi))
      return false;
    return std::ranges::all_of(step.args(), [&](Id id) { return is_few(id) || is_choice(id); });
  }

  bool is_choice(Id id) const { return module_.op(id) == Op::Phi || module_.op(id) == Op::Select; }

  bool carries_few_values(Id loop) const {
    for (Id phi : phis(module_, loop)) {
      if (few_valued_.contains(phi) && few_valued_.contains(LoopPhi(module_[phi]).back_value()))
        return true;
    }
    return false;
  }

  bool makes_few_values(const Inst& inst) const {
    const auto is_few_valued = [&](Id id) { return is_few(id); };
    if (inst.op == Op::Phi || inst.op == Op::Select) {
      if (!is_flow_type(module_, inst.type)) return false;
      const std::span<const Id> arms = candidates_of(inst);
      // A flag may itself guard the arm that would change it.
      const bool is_flag = shape(module_, inst.type).scalar == Scalar::Bool;
      return std::ranges::all_of(arms, is_few_valued) ||
             (is_flag && std::ranges::any_of(arms, [&](Id arm) { return is_few_valued_phi(arm); }));
    }
    if (few_valued_.empty() || !(is_lanewise(inst.op) || inst.op == Op::Bitcast)) return false;
    return std::ranges::all_of(inst.args(), is_few_valued) && is_flow_type(module_, inst.type);
  }

  bool is_few_valued_phi(Id id) const {
    return module_.op(id) == Op::Phi && few_valued_.contains(id);
  }

  const Module& module_;
  /// The values that seem to be one of a few constants.
  SparseSet few_valued_;
};

/// A device may compute a RelaxedPrecision integer in 16 bits. Where one takes or gives a number
/// that needs more, the sets do not cover every run.
bool needs_full_precision(const Module& module, const ValueFlow& flow, Solver& solver,
                          const core::ValueSets& sets) {
  using Kind = core::FlowFunction::Kind;
  const core::FlowFunction& code = flow.program.functions[0];
  std::vector<Id> relaxed(code.literals().size());
  for (const auto& [id, value] : flow.results) {
    if (has_trait(module, module[id], kRelaxedPrecision)) relaxed[value] = id;
  }
  return std::ranges::any_of(code.steps(), [&](const core::FlowFunction::Step& step) {
    if ((step.kind != Kind::kCompute && step.kind != Kind::kCopy) || !relaxed[step.result])
      return false;
    const Inst& inst = module[relaxed[step.result]];
    const bool compares = info(inst.op).signature == Signature::IntCompare;
    const bool is_signed =
        shape(module, compares ? module.type_of(Binary(inst).left()) : inst.type).is_signed;
    const auto is_wide = [&](core::FlowFunction::Value value) {
      return std::ranges::any_of(sets.members(solver.value(0, value)), [&](uint64_t bits) {
        return is_signed ? !std::in_range<int16_t>(sign_extend(bits, 32))
                         : !std::in_range<uint16_t>(bits);
      });
    };
    return is_wide(step.result) || std::ranges::any_of(code.operands(step), is_wide);
  });
}

bool decide(Module& module, const ValueFlow::Choice& choice, const Solver& solver) {
  const bool may_be_true = solver.is_executable(0, choice.if_true);
  const Id& condition = module[choice.id].condition();
  if (may_be_true == solver.is_executable(0, choice.if_false) || module[condition].is_constant) {
    return false;
  }
  module.set(condition, make_bool(module, may_be_true));
  return true;
}

/// Starts the arm with `if true { unreachable }`, which leaves its edges for the walk to remove.
bool close_case(Module& module, Id label) {
  const Id before = last_phi(module, label);
  if (is_terminator(module.op(module.next(before)))) return false;
  emit_guard(module, module.next(before), make_bool(module, true), /*label=*/{});
  const Id exit = module.next(module.next(before));
  module[exit].op = Op::Unreachable;
  return true;
}

}  // namespace

bool propagate_values(Context& context, Function& function) {
  Module& module = context.module;
  if (!ProfitGuess(module).is_worth_solving(function)) return false;

  // Older versions of the specification let a shader go on after it divides by zero.
  core::ValueSets sets({.division_traps = false});
  const ValueFlow flow = describe_value_flow(module, function, sets);
  Solver solver(sets);
  solver.reset(flow.program);
  solver.expose(0);
  solver.solve();
  if ((module.traits_seen & kRelaxedPrecision) != 0 &&
      needs_full_precision(module, flow, solver, sets)) {
    return false;
  }

  bool changed = false;
  for (const ValueFlow::Choice& choice : flow.choices) changed |= decide(module, choice, solver);
  for (const auto& [label, block, is_in_continuing] : flow.cases) {
    // SPIR-V allows no dead end in a continue construct.
    if (context.is_on(Transform::PruneBranches) && !solver.is_executable(0, block) &&
        !is_in_continuing) {
      changed |= close_case(module, label);
    }
  }
  for (const auto& [id, value] : flow.results) {
    const std::optional<uint64_t> bits = sets.sole_member(solver.value(0, value));
    if (!bits) continue;
    module.replace(id, make_splat(module, module.type_of(id), *bits));
    changed = true;
  }
  if (changed) module.resolve_list(function.body);
  return changed;
}

}  // namespace whittle::spirv
