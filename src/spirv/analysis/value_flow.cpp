#include "spirv/analysis/value_flow.h"

#include "core/branch_refiner.h"
#include "spirv/analysis/integer_operations.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

using core::Opcode;
using Value = core::FlowFunction::Value;
using Block = core::FlowFunction::Block;

class FlowWriter {
 public:
  FlowWriter(const Module& module, core::ValueSets& sets, ValueFlow& flow, core::FlowFunction& code,
             bool follows_calls)
      : module_(module),
        sets_(sets),
        flow_(flow),
        code_(code),
        stand_ins_(module),
        follows_calls_(follows_calls) {}

  void write(const Function& function) {
    if (follows_calls_) declare(function);
    for (Id id : module_.list(function.body)) visit(id, module_[id]);
    core::BranchRefiner().finish(code_);
  }

 private:
  /// What stands for an id in the flow: a value, or a label's block.
  struct StandIn {
    uint32_t number = core::kNone;
    uint32_t edges_so_far = 0;
  };

  /// A device may cut a RelaxedPrecision integer to 16 bits as it passes.
  bool crosses_calls(Id declaration) const {
    const Inst& inst = module_[declaration];
    return follows_calls_ && is_flow_type(module_, inst.type) && !inst.decorations;
  }

  void declare(const Function& function) {
    Value count = 0;
    for (Id id : module_.list(function.parameters)) {
      if (!crosses_calls(id)) continue;
      flow_.results.push_back({id, count});
      stand_ins_[id].number = count++;
    }
    code_.reset(count, crosses_calls(function.id) ? 1 : 0);
  }

  void visit_call(Id id, Call call) {
    if (!follows_calls_) return;
    SmallVector<Value, 8> arguments;
    const Id* argument = call.arguments().data();
    for (Id parameter : module_.list(module_.function(call.callee()).parameters)) {
      if (crosses_calls(parameter)) arguments.push_back(value(*argument));
      ++argument;
    }
    const bool has_result = crosses_calls(call.callee());
    const Value result = has_result ? code_.add_value() : core::kNone;
    code_.call(module_.function_index(call.callee()), {arguments.data(), arguments.size()}, result,
               has_result ? 1 : 0);
    if (!has_result || call.inst.decorations) return;
    stand_ins_[id].number = result;
    flow_.results.push_back({id, result});
  }

  void visit_return(const Inst& inst) {
    if (code_.result_count() == 0) return code_.leave({});
    const Value result = value(Unary(inst).operand());
    code_.leave({&result, 1});
  }

  void visit(Id id, const Inst& inst) {
    if (inst.op == Op::Continuing) ++open_continuings_;
    if (inst.op == Op::End && module_.op(inst.link()) == Op::Loop) --open_continuings_;
    switch (inst.op) {
      case Op::If: return visit_if(id);
      case Op::Cases: return visit_switch(CasesRegion(module_, id));
      case Op::Loop: add_edge(id); [[fallthrough]];
      case Op::Else:
      case Op::Case:
      case Op::Continuing:
      case Op::End: return code_.set_block(block(id));
      case Op::Exit: return add_edge(Exit(inst).label());
      case Op::Latch: return visit_latch(id);
      case Op::FunctionCall: return visit_call(id, Call(inst));
      case Op::Return:
      case Op::ReturnValue: return visit_return(inst);
      case Op::Phi:
        if (is_flow_type(module_, inst.type)) flow_.results.push_back({id, value(id)});
        return;
      default:
        if (effect(inst.op) <= Effect::Guarded && info(inst.op).has_type && !inst.is_pinned &&
            is_flow_type(module_, inst.type)) {
          visit_operation(id, inst);
        }
    }
  }

  // Values.

  uint32_t width(Id id) const {
    const Shape scalar = shape_of(module_, id);
    return scalar.scalar == Scalar::Bool ? 1 : scalar.width;
  }

  Value constant(uint64_t bits) { return code_.add_literal(sets_.constant(bits)); }

  Value value(Id id) {
    const Inst& inst = module_[id];
    // Each use of an undefined value may see another.
    if (inst.op == Op::Undef) return code_.add_unknown();
    uint32_t& number = stand_ins_[id].number;
    if (number != core::kNone) return number;
    if (inst.is_constant)
      return number = constant(constant_lane(module_, id) & low_bits(width(id)));
    return number = inst.op == Op::Phi ? code_.add_value() : code_.add_unknown();
  }

  void define(Id id, core::Operation operation, std::initializer_list<Value> operands) {
    const Value result = stand_ins_[id].number = code_.add_value();
    SmallVector<Value, 3> inputs(operands);
    // A relaxed operation may ignore its operands' upper bits, so a branch on its result says
    // nothing about them. Branches refine no value through a copy.
    if (has_trait(module_, module_[id], kRelaxedPrecision)) {
      for (Value& input : inputs) {
        const Value original = std::exchange(input, code_.add_value());
        code_.copy(input, original);
      }
    }
    code_.compute(result, operation, std::span(inputs.data(), inputs.size()));
    flow_.results.push_back({id, result});
  }

  void visit_operation(Id id, const Inst& inst) {
    if (has_trait(module_, inst, kOpaqueMeaning) || inst.count == 0 || inst.literals != 0) return;
    const auto is_untracked = [&](Id operand) {
      return !module_.type_of(operand) || !is_flow_type(module_, module_.type_of(operand));
    };
    if (inst.any_id(is_untracked)) return;
    const Id first = inst.args().front();
    const uint32_t bits = width(first);
    if (const std::optional<BinaryForm> form = binary_form(inst.op)) {
      const Id second = Binary(inst).right();
      if (width(second) != bits) return;
      return define(id, {form->opcode, bits},
                    {value(form->swaps ? second : first), value(form->swaps ? first : second)});
    }
    switch (inst.op) {
      case Op::Select:
        return define(
            id, {Opcode::kSelect},
            {value(first), value(Select(inst).if_true()), value(Select(inst).if_false())});
      case Op::SNegate: return define(id, {Opcode::kSub, bits}, {constant(0), value(first)});
      case Op::Not:
      case Op::LogicalNot:
        return define(id, {Opcode::kXor, bits}, {value(first), constant(low_bits(bits))});
      case Op::Bitcast:
      case Op::CopyObject:
      case Op::UConvert: return define(id, {Opcode::kZeroExtend, bits, width(id)}, {value(first)});
      case Op::SConvert: return define(id, {Opcode::kSignExtend, bits, width(id)}, {value(first)});
      default: return;
    }
  }

  // Edges.

  Block block(Id label) {
    uint32_t& number = stand_ins_[label].number;
    if (number == core::kNone) number = code_.add_block();
    return number;
  }

  void add_edge(Id label) {
    const uint32_t edge = stand_ins_[label].edges_so_far++;
    for (Id phi : phis(module_, label)) {
      if (!is_flow_type(module_, module_.type_of(phi))) continue;
      const Value source = value(module_[phi][edge]);
      code_.copy(value(phi), source);
    }
    code_.jump(block(label));
  }

  void add_edge_from(Block source, Id label) {
    code_.set_block(source);
    add_edge(label);
  }

  ValueFlow::Choice choose(Id id, Id condition) {
    const Value tested = value(condition);
    return {id, code_.branch(tested, sets_.keep_boolean(true)),
            code_.branch(tested, sets_.keep_boolean(false))};
  }

  void visit_if(Id id) {
    const IfRegion branch(module_, id);
    const ValueFlow::Choice choice = flow_.choices.emplace_back(choose(id, branch.condition()));
    stand_ins_[branch.else_marker()].number = choice.if_false;
    code_.set_block(choice.if_true);
  }

  void visit_latch(Id id) {
    const Latch latch(module_[id]);
    const Id loop = latch.loop();
    if (!latch.is_conditional()) return add_edge(loop);
    const ValueFlow::Choice choice = flow_.choices.emplace_back(choose(id, latch.condition()));
    add_edge_from(latch.repeats_when() ? choice.if_true : choice.if_false, loop);
    add_edge_from(latch.repeats_when() ? choice.if_false : choice.if_true, module_[loop].link());
  }

  void visit_switch(CasesRegion cases) {
    const Id selector = cases.selector();
    const Block start = code_.block();
    const bool is_tracked = is_flow_type(module_, module_.type_of(selector));
    const uint32_t bits = width(selector);
    std::vector<uint64_t> listed;
    Id default_case;
    for (Id arm = cases.inst.next; arm != cases.end(); arm = next_arm(module_, arm)) {
      flow_.cases.push_back({arm, block(arm), open_continuings_ > 0});
      if (!is_tracked) {
        add_edge_from(start, arm);
      } else if (module_[arm].is_default) {
        default_case = arm;
      } else {
        const auto literals = case_literals(module_[arm], bits);
        listed.insert(listed.end(), literals.begin(), literals.end());
        code_.set_block(start);
        add_edge_from(
            code_.branch(value(selector), sets_.keep(bits, {literals.data(), literals.size()})),
            arm);
      }
    }
    if (!default_case) return;
    code_.set_block(start);
    add_edge_from(code_.branch(value(selector), sets_.drop(bits, listed)), default_case);
  }

  const Module& module_;
  core::ValueSets& sets_;
  ValueFlow& flow_;
  core::FlowFunction& code_;
  SideTable<StandIn> stand_ins_;
  bool follows_calls_;
  uint32_t open_continuings_ = 0;
};

}  // namespace

ValueFlow describe_value_flow(const Module& module, const Function& function, core::ValueSets& sets,
                              core::FlowProgram& program, bool follows_calls) {
  ValueFlow flow;
  FlowWriter(module, sets, flow, program.functions.emplace_back(), follows_calls).write(function);
  return flow;
}

}  // namespace whittle::spirv
