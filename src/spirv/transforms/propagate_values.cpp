#include "spirv/transforms/propagate_values.h"

#include <utility>

#include "core/sparse_solver.h"
#include "spirv/analysis/local_numbers.h"
#include "spirv/analysis/value_flow.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/regions.h"

namespace whittle::spirv {
namespace {

using Solver = core::SparseSolver<core::ValueSets>;

/// Guesses in one walk whether the solver would find anything, since solving adds a quarter to the
/// time of the transforms. It looks for a choice among constants that gets compared,
/// switched on, or carried round a loop. A wrong guess costs only time or a fold.
class Prospector {
 public:
  explicit Prospector(Module& module) : module_(module), few_valued_(module) {}

  bool finds_promise(const Function& function) {
    if (function.is_graph) return true;
    for (Id id : module_.list(function.body)) {
      const Inst& inst = module_[id];
      if (inst.op == Op::Loop) {
        assume_loop_phis(id);
      } else if (inst.op == Op::Latch) {
        if (carries_few_values(inst.link())) return true;
      } else if (inst.op == Op::Cases) {
        if (is_few(inst.condition()) || is_masked(module_[inst.condition()])) return true;
      } else if (makes_few_values(inst)) {
        if (info(inst.op).signature == Signature::IntCompare) return true;
        few_valued_.number(id);
      }
    }
    return false;
  }

 private:
  bool is_few(Id id) const { return module_[id].is_constant || few_valued_.contains(id); }

  bool is_masked(const Inst& inst) const {
    return (inst.op == Op::BitwiseAnd || inst.op == Op::UMod) && module_[inst[1]].is_constant;
  }

  void assume_loop_phis(Id loop) {
    for (Id id : phis(module_, loop)) {
      const Inst& phi = module_[id];
      if (is_flow_type(module_, phi.type) && is_few(phi[0]) && may_stay_few(id, phi.args().back()))
        few_valued_.number(id);
    }
  }

  /// Judges by the last operation of a trip, which the walk has not reached yet. A counter or a
  /// sum soon has too many values.
  bool may_stay_few(Id phi, Id next) const {
    const Inst& step = module_[next];
    if (is_few(next) || is_choice(next)) return true;
    if (!is_lanewise(step.op) || ((step.op == Op::IAdd || step.op == Op::ISub) && step[0] == phi))
      return false;
    return std::ranges::all_of(step.args(), [&](Id id) { return is_few(id) || is_choice(id); });
  }

  bool is_choice(Id id) const { return module_.op(id) == Op::Phi || module_.op(id) == Op::Select; }

  bool carries_few_values(Id loop) const {
    for (Id phi : phis(module_, loop)) {
      if (few_valued_.contains(phi) && few_valued_.contains(module_[phi].args().back()))
        return true;
    }
    return false;
  }

  bool makes_few_values(const Inst& inst) const {
    const auto is_few_valued = [&](Id id) { return is_few(id); };
    if (inst.op == Op::Phi || inst.op == Op::Select) {
      if (!is_flow_type(module_, inst.type)) return false;

      const std::span<Id> arms = inst.args(inst.op == Op::Select ? 1 : 0);
      // A flag may itself guard the arm that would change it.
      const bool is_flag = shape(module_, inst.type).scalar == Scalar::Bool;
      return std::ranges::all_of(arms, is_few_valued) ||
             (is_flag && std::ranges::any_of(arms, [&](Id arm) { return is_few_valued_phi(arm); }));
    }
    if (few_valued_.ids().empty() || !(is_lanewise(inst.op) || inst.op == Op::Bitcast))
      return false;
    return std::ranges::all_of(inst.args(), is_few_valued) && is_flow_type(module_, inst.type);
  }

  bool is_few_valued_phi(Id id) const {
    return module_.op(id) == Op::Phi && few_valued_.contains(id);
  }

  Module& module_;
  LocalNumbers few_valued_;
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
    const bool is_signed = shape(module, compares ? module.type_of(inst[0]) : inst.type).is_signed;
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
  Id& condition = module[choice.id].condition();
  if (may_be_true == solver.is_executable(0, choice.if_false) || module[condition].is_constant) {
    return false;
  }
  condition = make_bool(module, may_be_true);
  return true;
}

/// Leaves in each Case's `scratch` how many continuing parts are around it. SPIR-V allows no dead
/// end in those.
void count_continuing_parts(const Module& module, const Function& function) {
  uint32_t depth = 0;
  for (Id id : module.list(function.body)) {
    Inst& inst = module[id];
    if (inst.op == Op::Continuing) ++depth;
    if (inst.op == Op::End && module.op(inst.link()) == Op::Loop) --depth;
    if (inst.op == Op::Case) inst.scratch = depth;
  }
}

/// Starts the arm with `if true { unreachable }`, which leaves its edges for the walk to remove.
bool close_case(Module& module, Id label) {
  const Id position = module.next(last_phi(module, label));
  if (is_terminator(module.op(position))) return false;
  const Id guard =
      create_region(module, Op::If, {make_bool(module, true), literal(0)}, literals_from(1));
  const Id end = module[guard].link();
  module.insert_before(position, guard);
  module.emit_before(position, Op::Unreachable, {});
  module.emit_before(position, Op::Else, guard);
  module.emit_before(position, Op::Exit, end);
  module.insert_before(position, end);
  return true;
}

}  // namespace

bool propagate_values(Context& context, Function& function) {
  Module& module = context.module;
  if (!Prospector(module).finds_promise(function)) return false;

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
  if (!flow.cases.empty()) count_continuing_parts(module, function);
  for (const auto& [label, block] : flow.cases) {
    if (context.is_on(Transform::PruneBranches) && !solver.is_executable(0, block) &&
        module[label].scratch == 0) {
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
