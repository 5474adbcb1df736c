#include "spirv/transforms/propagate_values.h"

#include <utility>

#include "core/sparse_solver.h"
#include "spirv/analysis/value_flow.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/views.h"
#include "spirv/transforms/calls/call_sites.h"

namespace whittle::spirv {
namespace {

using Solver = core::SparseSolver<core::ValueSets>;

/// Guesses in one walk whether the solver would find anything, since solving adds a quarter to the
/// time of the transforms. It looks for a choice among constants that gets compared,
/// switched on, or carried round a loop. A wrong guess costs only time or a fold.
class ProfitGuess {
 public:
  explicit ProfitGuess(const Module& module)
      : module_(module), few_valued_(module), flag_tests_before_(module) {}

  bool is_worth_solving(const Function& function) {
    for (Id id : module_.list(function.body)) {
      const Inst& inst = module_[id];
      flag_tests_ += tests_flag(inst) ? 1 : 0;
      if (inst.op == Op::Loop) {
        assume_loop_phis(id);
        flag_tests_before_[id] = flag_tests_;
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

  bool tests_flag(const Inst& inst) const {
    if (few_valued_.empty() || inst.count == 0) return false;
    if (is_one_of(inst.op, Op::If, Op::Select, Op::Latch))
      return few_valued_.contains(inst.condition());
    return info(inst.op).signature == Signature::Logic &&
           inst.any_id([&](Id operand) { return few_valued_.contains(operand); });
  }

  /// A flag that the loop sets takes both values, unless such a flag decides whether it is set.
  bool carries_few_values(Id loop) const {
    const bool tests_flags = flag_tests_ != flag_tests_before_.get(loop);
    for (Id phi : phis(module_, loop)) {
      if (!tests_flags && shape_of(module_, phi).scalar == Scalar::Bool) continue;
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
  uint32_t flag_tests_ = 0;                ///< How often such a Boolean has been tested so far.
  SideTable<uint32_t> flag_tests_before_;  ///< By loop.
};

/// A device may compute a RelaxedPrecision integer in 16 bits. Where one takes or gives a number
/// that needs more, the sets do not cover every run.
bool needs_full_precision(const Module& module, const ValueFlow& flow,
                          const core::FlowProgram& program, uint32_t function, Solver& solver,
                          const core::ValueSets& sets) {
  using Kind = core::FlowFunction::Kind;
  const core::FlowFunction& code = program.functions[function];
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
      return std::ranges::any_of(sets.members(solver.value(function, value)), [&](uint64_t bits) {
        return is_signed ? !std::in_range<int16_t>(sign_extend(bits, 32))
                         : !std::in_range<uint16_t>(bits);
      });
    };
    return is_wide(step.result) || std::ranges::any_of(code.operands(step), is_wide);
  });
}

bool decide(Module& module, const ValueFlow::Choice& choice, const Solver& solver,
            uint32_t function) {
  const bool may_be_true = solver.is_executable(function, choice.if_true);
  const Id& condition = module[choice.id].condition();
  if (may_be_true == solver.is_executable(function, choice.if_false) ||
      module[condition].is_constant) {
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

/// Solves some functions together, and applies to each what was found.
class ValuePropagator {
 public:
  ValuePropagator(Context& context, std::span<Function> functions, bool follows_calls)
      : context_(context), module_(context.module), functions_(functions) {
    for (const Function& function : functions) {
      flows_.push_back(describe_value_flow(module_, function, sets_, program_, follows_calls));
    }
    solver_.reset(program_);
  }

  void expose(uint32_t function) { solver_.expose(function); }

  /// Returns whether the results hold on every device.
  bool solve() {
    solver_.solve();
    for (uint32_t i = 0; i < flows_.size() && (module_.traits_seen & kRelaxedPrecision) != 0; ++i) {
      if (needs_full_precision(module_, flows_[i], program_, i, solver_, sets_)) return false;
    }
    return true;
  }

  /// Returns whether the function has changed.
  bool apply(uint32_t function) {
    const ValueFlow& flow = flows_[function];
    if (!solver_.is_executable(function, 0)) return false;
    bool changed = false;
    for (const ValueFlow::Choice& choice : flow.choices) {
      changed |= decide(module_, choice, solver_, function);
    }
    for (const auto& [label, block, is_in_continuing] : flow.cases) {
      // SPIR-V allows no dead end in a continue construct.
      if (context_.is_on(Transform::PruneBranches) && !solver_.is_executable(function, block) &&
          !is_in_continuing) {
        changed |= close_case(module_, label);
      }
    }
    SideTable<Id> constants(module_);
    for (const auto& [id, value] : flow.results) {
      const std::optional<uint64_t> bits = sets_.sole_member(solver_.value(function, value));
      if (bits) constants[id] = make_splat(module_, module_.type_of(id), *bits);
    }
    if (constants.empty()) return changed;
    // Calls and parameters stay where they are, so only uses change.
    for (Id id : module_.list(functions_[function].body)) {
      Inst& user = module_[id];
      user.for_each_id([&](Id& operand) {
        const Id constant = constants.get(operand);
        if (!constant) return;
        module_.set(operand, constant);
        changed = true;
        describe_argument(module_, id);
      });
    }
    for (Id id : constants.keys()) {
      if (module_.op(id) == Op::FunctionCall || module_.op(id) == Op::FunctionParameter) continue;
      module_.unlink(id);
      changed = true;
    }
    return changed;
  }

 private:
  Context& context_;
  Module& module_;
  std::span<Function> functions_;
  // Older versions of the specification let a shader go on after it divides by zero.
  core::ValueSets sets_{{.division_traps = false}};
  core::FlowProgram program_;
  std::vector<ValueFlow> flows_;
  Solver solver_{sets_};
};

/// Guesses whether sets cross a call: all calls pass an integer that looks like one of a few, or a
/// function ends by returning such a one. A Boolean that is not always the same has both its
/// values.
bool may_pass_few_values(const Module& module, FunctionOptimizer& optimizer) {
  const auto looks_few = [&](Id value) {
    const Inst& inst = module[value];
    if (shape(module, inst.type).scalar != Scalar::Int || !is_flow_type(module, inst.type)) {
      return false;
    }
    const auto is_constant = [&](Id id) { return module[id].is_constant; };
    return inst.is_constant || ((inst.op == Op::Phi || inst.op == Op::Select) &&
                                std::ranges::all_of(candidates_of(inst), is_constant));
  };
  SideTable<bool> has_many(module);
  for (const Function& function : module.functions) {
    const Inst& last = module[module.prev(function.body)];
    if (last.op == Op::ReturnValue && looks_few(Unary(last).operand())) return true;
    // A function all of whose paths return in their arms.
    if (last.op == Op::Unreachable && shape_of(module, function.id).scalar == Scalar::Int)
      return true;
    for (Id id : optimizer.census_of(function).calls) {
      const Inst& inst = module[id];
      const Id* argument = Call(inst).arguments().data();
      for (Id parameter : module.list(module.function(inst.callee()).parameters)) {
        has_many[parameter] |= !looks_few(*argument++);
      }
    }
  }
  return std::ranges::any_of(has_many.keys(), [&](Id id) { return !has_many.get(id); });
}

}  // namespace

bool propagate_values(Context& context, Function& function) {
  if (!ProfitGuess(context.module).is_worth_solving(function)) return false;
  ValuePropagator propagator(context, {&function, 1}, /*follows_calls=*/false);
  propagator.expose(0);
  return propagator.solve() && propagator.apply(0);
}

void propagate_across_calls(Context& context, FunctionOptimizer& optimizer) {
  Module& module = context.module;
  const auto is_opaque = [&](const Function& function) {
    return function.keeps_blocks || module.is_empty(function.body) ||
           linkage_type(module, function.id) == kWeakLinkageType;
  };
  if (module.functions.size() < 2 || std::ranges::any_of(module.functions, is_opaque) ||
      !may_pass_few_values(module, optimizer)) {
    for (Function& function : module.functions) {
      const bool may_gain =
          !function.keeps_blocks && optimizer.census_of(function).has_any(kChoicesOfConstants);
      if (may_gain && propagate_values(context, function)) optimizer.note_change(function);
    }
    return;
  }
  ValuePropagator propagator(context, module.functions, /*follows_calls=*/true);
  const CallGraph graph = optimizer.needed_functions();
  for (uint32_t i = 0; i < module.functions.size(); ++i) {
    if (graph[module.functions[i].id].is_root) propagator.expose(i);
  }
  if (!propagator.solve()) return;
  for (uint32_t i = 0; i < module.functions.size(); ++i) {
    if (propagator.apply(i)) optimizer.note_change(module.functions[i]);
  }
}

}  // namespace whittle::spirv
