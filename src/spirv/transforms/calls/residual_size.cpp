#include "spirv/transforms/calls/residual_size.h"

#include <set>

#include "spirv/ir/constants.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/views.h"
#include "spirv/simplify/algebra.h"
#include "spirv/simplify/composites.h"

namespace whittle::spirv {
namespace {

/// Whether one constant operand may be enough to fix the result.
bool may_absorb(Op op) {
  return is_one_of(op, Op::LogicalAnd, Op::LogicalOr, Op::BitwiseAnd, Op::Select, Op::Phi,
                   Op::CompositeConstruct, Op::CompositeInsert);
}

constexpr uint32_t kMaxCallDepth = 3;
/// Of one argument.
constexpr uint32_t kMaxInspectedParts = 64;
constexpr uint32_t kMaxStepsToPart = 64;

/// Leaves in `value` and `path` the earliest place that holds the part.
void trace_part(Module& module, Id& value, IdList& path) {
  for (uint32_t step = 0; step < kMaxStepsToPart && !path.empty(); ++step) {
    if (!look_through(module, value, path)) return;
  }
}

/// `constant_at(value, path)` gives the constant in a part of a value, or none.
Bindings find_bindings(const Module& module, Call call, const auto& constant_at) {
  Bindings bindings;
  uint32_t position = 0;
  for (Id argument : call.arguments()) {
    uint32_t parts_left = kMaxInspectedParts;
    IdList path;
    const auto inspect = [&](const auto& self, Id type) -> void {
      --parts_left;
      if (const Id constant = constant_at(argument, path)) {
        Binding& binding = bindings.emplace_back(Binding{position, {}, constant.index});
        for (Id index : path) binding.path.push_back(index.index);
        return;
      }
      if (module.op(type) != Op::TypeStruct) return;
      for (uint32_t i = 0; i < module[type].count && parts_left > 0; ++i) {
        path.push_back(literal(i));
        self(self, module[type][i]);
        path.pop_back();
      }
    };
    inspect(inspect, module.type_of(argument));
    ++position;
  }
  return bindings;
}

class ResidualCounter {
 public:
  ResidualCounter(const Context& context, const Bindings& bindings, int64_t& steps_left,
                  uint32_t depth)
      : context_(context),
        module_(context.module),
        bindings_(bindings),
        steps_left_(steps_left),
        depth_(depth),
        parameters_(module_),
        constants_(module_),
        labels_(module_) {}

  Residual count(const Function& function) {
    for (Id id : module_.list(function.parameters)) parameters_.insert(id);
    for (const Binding& binding : bindings_) {
      if (binding.path.empty())
        constants_[parameters_.members()[binding.position]] = Id{binding.constant};
    }
    for (Id id : module_.list(function.body)) {
      const Inst& inst = module_[id];
      --steps_left_;
      if (effect(inst.op) >= Effect::Terminator) {
        residual_.size += follow_control(id, inst);
      } else if (is_reached_ && inst.op != Op::DebugInst) {
        residual_.size += !is_folded(id, inst);
        if (inst.op == Op::FunctionCall) follow_call(Call(inst));
      }
    }
    return residual_;
  }

 private:
  struct Edges {
    uint32_t count = 0;
    uint32_t taken_count = 0;
    uint32_t last_taken = 0;
  };
  struct Region {
    bool is_reached;
    Id taken_arm;  ///< The marker of the only arm that is entered, if the outcome is known.
  };

  Id constant_for(Id id) const { return module_[id].is_constant ? id : constants_.get(id); }

  Id constant_at(Id value, IdList path) const {
    trace_part(module_, value, path);
    if (const Id constant = constant_for(value); constant && constant != value) {
      trace_part(module_, value = constant, path);
    }
    if (path.empty()) return constant_for(value);
    const uint32_t position = parameters_.find(value);
    for (const Binding& binding :
         std::ranges::equal_range(bindings_, position, {}, &Binding::position)) {
      if (binding.path.size() > path.size() ||
          !std::ranges::equal(binding.path, Operands(path).first(binding.path.size()), {}, {},
                              &Id::index)) {
        continue;
      }
      return constant_at(Id{binding.constant}, IdList(Operands(path).subspan(binding.path.size())));
    }
    return {};
  }

  void follow_call(Call call) {
    const Function& callee = module_.function(call.callee());
    if (depth_ == kMaxCallDepth || steps_left_ < 0 || callee.keeps_blocks) return;
    const Bindings passed = find_bindings(
        module_, call, [&](Id value, const IdList& path) { return constant_at(value, path); });
    if (passed == constant_arguments(module_, call) ||
        !followed_.emplace(callee.id.index, passed).second) {
      return;
    }
    const Residual after = ResidualCounter(context_, passed, steps_left_, depth_ + 1).count(callee);
    const uint32_t before =
        ResidualCounter(context_, {}, steps_left_, kMaxCallDepth).count(callee).size;
    residual_.callees_after += after.size + after.callees_after;
    // The copies of one function take the place of one original.
    if (followed_.emplace(callee.id.index, Bindings()).second) {
      residual_.callees_before += before + after.callees_before;
    }
  }

  bool is_folded(Id id, const Inst& inst) {
    Id value;
    if (inst.op == Op::Phi) {
      if (joined_.taken_count != 1) return false;
      value = inst[joined_.last_taken];
    } else if (inst.op == Op::CompositeExtract) {
      value = constant_at(Extract(inst).composite(), IdList(Extract(inst).path()));
    } else if (effect(inst.op) <= Effect::Guarded &&
               inst.any_id([&](Id operand) { return constants_.contains(operand); })) {
      value = result_of(inst);
    }
    if (const Id constant = value ? constant_for(value) : Id{}) constants_[id] = constant;
    return static_cast<bool>(value);
  }

  Id result_of(const Inst& inst) const {
    if (inst.literals != 0) return {};
    IdList operands(inst.args());
    for (Id& operand : operands) {
      if (const Id constant = constants_.get(operand)) operand = constant;
    }
    return existing_result(context_, inst.op, inst.type, operands);
  }

  Id taken_arm(Id opener) const {
    const Inst& inst = module_[opener];
    const Id known =
        inst.op == Op::If || inst.op == Op::Cases ? constant_for(inst.condition()) : Id{};
    if (!known || !is_reached_) return {};
    const uint64_t value = constant_lane(module_, known);
    if (inst.op == Op::Cases) return case_for(module_, opener, value);
    return value != 0 ? opener : IfRegion(module_, opener).else_marker();
  }

  void add_edge(Id label, bool is_taken) {
    Edges& edges = labels_[label];
    if (is_taken) edges = {edges.count, edges.taken_count + 1, edges.count};
    ++edges.count;
  }

  /// Returns whether the marker or terminator would stay.
  bool follow_control(Id id, const Inst& inst) {
    if (is_opener(inst.op)) regions_.push_back({is_reached_, taken_arm(id)});
    const Region region = regions_.empty() ? Region{true, {}} : regions_.back();
    const bool is_entered = region.is_reached && (!region.taken_arm || region.taken_arm == id);
    const bool was_reached = is_reached_;
    // The phis of a loop or a case also have an edge from the opener, so they are left open.
    joined_ = {};
    switch (inst.op) {
      case Op::If:
      case Op::Else: is_reached_ = is_entered; break;
      case Op::Case: is_reached_ = is_entered || labels_.get(id).taken_count > 0; break;
      case Op::End: regions_.pop_back(); [[fallthrough]];
      case Op::Continuing:
        joined_ = labels_.get(id);
        is_reached_ = joined_.taken_count > 0;
        break;
      case Op::Exit: add_edge(inst.link(), is_reached_); break;
      case Op::Latch:
        if (Latch(inst).is_conditional()) add_edge(inst.next, is_reached_);
        break;
      default: break;
    }
    return !region.taken_arm && (is_marker(inst.op) ? region.is_reached : was_reached);
  }

  const Context& context_;
  Module& module_;
  const Bindings& bindings_;
  int64_t& steps_left_;
  uint32_t depth_;
  Residual residual_;
  std::set<std::pair<uint32_t, Bindings>> followed_;
  SparseSet parameters_;
  SideTable<Id> constants_;
  SideTable<Edges> labels_;
  std::vector<Region> regions_;
  Edges joined_;  ///< Those of the label that the walk has just passed.
  bool is_reached_ = true;
};

}  // namespace

Bindings constant_arguments(Module& module, Call call) {
  return find_bindings(module, call, [&](Id value, IdList path) {
    trace_part(module, value, path);
    return path.empty() && module[value].is_constant ? value : Id{};
  });
}

Influence influence_of_parameters(const Module& module, const Function& function) {
  // For each value that constant parameters may fix, a bit for each of those.
  SideTable<uint64_t> sources(module);
  uint32_t count = 0;
  for (Id id : module.list(function.parameters)) {
    if (count < 64) sources[id] = uint64_t{1} << count;
    ++count;
  }
  Influence influence;
  bool is_unbounded = false;
  Id decided_end;  // Of the outermost open region that may be decided.
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    uint64_t own = 0;
    inst.for_each_id([&](Id operand) { own |= sources.get(operand); });
    influence.removable += decided_end || own != 0;
    if (id == decided_end) decided_end = {};
    // An arm that leaves early may take all later code with it.
    const bool leaves = inst.op == Op::Exit ? module.op(module[inst.link()].link()) == Op::Loop ||
                                                  module.op(module[inst.link()].link()) == Op::Scope
                                            : is_terminator(inst.op) && inst.op != Op::Latch;
    is_unbounded |= decided_end && leaves;
    if (own == 0) continue;
    const auto is_open = [&](Id operand) {
      return !sources.contains(operand) && !module[operand].is_constant;
    };
    if (is_one_of(inst.op, Op::If, Op::Cases, Op::FunctionCall)) {
      influence.deciding |= own;
      is_unbounded |= inst.op == Op::FunctionCall;
      if (!decided_end && inst.op != Op::FunctionCall) decided_end = inst.link();
    } else if (may_absorb(inst.op) ||
               (effect(inst.op) <= Effect::Guarded && !inst.any_id(is_open))) {
      sources[id] = own;
      if (inst.op == Op::Select) influence.deciding |= sources.get(inst.condition());
    }
  }
  if (is_unbounded) influence.removable = ~0U;
  return influence;
}

Residual residual_size(const Context& context, const Function& function, const Bindings& bindings,
                       int64_t& steps_left) {
  return ResidualCounter(context, bindings, steps_left, 0).count(function);
}

}  // namespace whittle::spirv
