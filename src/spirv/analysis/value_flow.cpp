#include "spirv/analysis/value_flow.h"

#include "core/branch_refiner.h"
#include "spirv/analysis/local_numbers.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/case_literals.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/regions.h"

namespace whittle::spirv {
namespace {

using core::Opcode;
using Value = core::FlowFunction::Value;
using Block = core::FlowFunction::Block;

struct BinaryForm {
  Opcode opcode;
  bool swaps = false;
};

std::optional<BinaryForm> binary_form(Op op) {
  switch (op) {
    case Op::IAdd: return {{Opcode::kAdd}};
    case Op::ISub: return {{Opcode::kSub}};
    case Op::IMul: return {{Opcode::kMul}};
    case Op::UDiv: return {{Opcode::kUDiv}};
    case Op::SDiv: return {{Opcode::kSDiv}};
    case Op::UMod: return {{Opcode::kURem}};
    case Op::BitwiseAnd:
    case Op::LogicalAnd: return {{Opcode::kAnd}};
    case Op::BitwiseOr:
    case Op::LogicalOr: return {{Opcode::kOr}};
    case Op::BitwiseXor: return {{Opcode::kXor}};
    case Op::ShiftLeftLogical: return {{Opcode::kShl}};
    case Op::ShiftRightLogical: return {{Opcode::kLShr}};
    case Op::ShiftRightArithmetic: return {{Opcode::kAShr}};
    case Op::GlslUMin: return {{Opcode::kUMin}};
    case Op::GlslUMax: return {{Opcode::kUMax}};
    case Op::GlslSMin: return {{Opcode::kSMin}};
    case Op::GlslSMax: return {{Opcode::kSMax}};
    case Op::IEqual:
    case Op::LogicalEqual: return {{Opcode::kEqual}};
    case Op::INotEqual:
    case Op::LogicalNotEqual: return {{Opcode::kNotEqual}};
    case Op::ULessThan: return {{Opcode::kULess}};
    case Op::ULessThanEqual: return {{Opcode::kULessEqual}};
    case Op::SLessThan: return {{Opcode::kSLess}};
    case Op::SLessThanEqual: return {{Opcode::kSLessEqual}};
    case Op::UGreaterThan: return {{Opcode::kULess, true}};
    case Op::UGreaterThanEqual: return {{Opcode::kULessEqual, true}};
    case Op::SGreaterThan: return {{Opcode::kSLess, true}};
    case Op::SGreaterThanEqual: return {{Opcode::kSLessEqual, true}};
    default: return std::nullopt;
  }
}

class FlowWriter {
 public:
  FlowWriter(Module& module, core::ValueSets& sets, ValueFlow& flow)
      : module_(module),
        sets_(sets),
        flow_(flow),
        code_(flow.program.functions.emplace_back()),
        numbers_(module) {}

  void write(const Function& function) {
    is_graph_ = function.is_graph;
    for (Id id : module_.list(function.body)) visit(id, module_[id]);
    core::BranchRefiner().finish(code_);
  }

 private:
  /// What stands for an id: a value, or a label's block.
  struct Image {
    uint32_t number = core::kNone;
    uint32_t edges_so_far = 0;
  };

  void visit(Id id, const Inst& inst) {
    switch (inst.op) {
      case Op::If: return visit_if(id);
      case Op::Cases: return visit_switch(inst);
      case Op::Loop: add_edge(id); [[fallthrough]];
      case Op::Else:
      case Op::Case:
      case Op::Continuing:
      case Op::End: return code_.set_block(block(id));
      case Op::Exit: return add_edge(inst.link());
      case Op::Latch: return visit_latch(id);
      case Op::Label:
        if (!graph_label_) code_.jump(block(id));
        graph_label_ = id;
        return code_.set_block(block(id));
      case Op::Branch:
      case Op::Switch: return visit_graph_jump(inst);
      case Op::BranchConditional: return visit_graph_branch(inst);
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

  Image& image(Id id) {
    const uint32_t number = numbers_.number(id);
    if (number == images_.size()) images_.emplace_back();
    return images_[number];
  }

  uint32_t width(Id id) const {
    const Shape scalar = shape_of(module_, id);
    return scalar.scalar == Scalar::Bool ? 1 : scalar.width;
  }

  Value constant(uint64_t bits) { return code_.add_literal(sets_.constant(bits)); }

  Value value(Id id) {
    const Inst& inst = module_[id];
    // Each use of an undefined value may see another.
    if (inst.op == Op::Undef) return code_.add_unknown();
    uint32_t& number = image(id).number;
    if (number != core::kNone) return number;
    if (inst.is_constant)
      return number = constant(constant_lane(module_, id) & low_bits(width(id)));
    return number = inst.op == Op::Phi ? code_.add_value() : code_.add_unknown();
  }

  void define(Id id, core::Operation operation, std::initializer_list<Value> operands) {
    const Value result = image(id).number = code_.add_value();
    if (has_trait(module_, module_[id], kRelaxedPrecision)) {
      compute_from_copies(result, operation, operands);
    } else {
      code_.compute(result, operation, operands);
    }
    flow_.results.push_back({id, result});
  }

  /// A relaxed operation may ignore its operands' upper bits, so a branch on its result says
  /// nothing about them. Branches refine no value through a copy.
  void compute_from_copies(Value result, core::Operation operation,
                           std::initializer_list<Value> operands) {
    SmallVector<Value, 3> copies;
    for (Value operand : operands) {
      copies.push_back(code_.add_value());
      code_.copy(copies.back(), operand);
    }
    code_.compute(result, operation, std::span(copies.data(), copies.size()));
  }

  void visit_operation(Id id, const Inst& inst) {
    if (has_trait(module_, inst, kOpaqueMeaning)) return;
    bool has_flow_operands = inst.count > 0 && inst.literals == 0;
    inst.for_each_id([&](Id operand) {
      has_flow_operands = has_flow_operands && module_.type_of(operand) &&
                          is_flow_type(module_, module_.type_of(operand));
    });
    if (!has_flow_operands) return;
    const uint32_t bits = width(inst[0]);
    if (const std::optional<BinaryForm> form = binary_form(inst.op)) {
      if (width(inst[1]) != bits) return;
      return define(id, {form->opcode, bits},
                    {value(inst[form->swaps ? 1 : 0]), value(inst[form->swaps ? 0 : 1])});
    }
    switch (inst.op) {
      case Op::Select:
        return define(id, {Opcode::kSelect}, {value(inst[0]), value(inst[1]), value(inst[2])});
      case Op::SNegate: return define(id, {Opcode::kSub, bits}, {constant(0), value(inst[0])});
      case Op::Not:
      case Op::LogicalNot:
        return define(id, {Opcode::kXor, bits}, {value(inst[0]), constant(low_bits(bits))});
      case Op::Bitcast:
      case Op::CopyObject:
      case Op::UConvert:
        return define(id, {Opcode::kZeroExtend, bits, width(id)}, {value(inst[0])});
      case Op::SConvert:
        return define(id, {Opcode::kSignExtend, bits, width(id)}, {value(inst[0])});
      default: return;
    }
  }

  // Edges.

  Block block(Id label) {
    uint32_t& number = image(label).number;
    if (number == core::kNone) number = code_.add_block();
    return number;
  }

  Id incoming(const Inst& phi, uint32_t edge) const {
    if (!is_graph_) return phi[edge];
    uint32_t pair = 0;
    while (pair + 2 < phi.count && phi[pair + 1] != graph_label_) pair += 2;
    return phi[pair];
  }

  void add_edge(Id label) {
    const uint32_t edge = image(label).edges_so_far++;
    for (Id phi : phis(module_, label)) {
      if (!is_flow_type(module_, module_.type_of(phi))) continue;
      const Value source = value(incoming(module_[phi], edge));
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
    const ValueFlow::Choice choice =
        flow_.choices.emplace_back(choose(id, module_[id].condition()));
    image(next_arm(module_, id)).number = choice.if_false;
    code_.set_block(choice.if_true);
  }

  void visit_latch(Id id) {
    const Inst& latch = module_[id];
    const Id loop = latch.link();
    if (latch.count == 0) return add_edge(loop);
    const ValueFlow::Choice choice = flow_.choices.emplace_back(choose(id, latch.condition()));
    add_edge_from(latch.repeats_when() ? choice.if_true : choice.if_false, loop);
    add_edge_from(latch.repeats_when() ? choice.if_false : choice.if_true, module_[loop].link());
  }

  void visit_switch(const Inst& opener) {
    const Id selector = opener.condition();
    const Block start = code_.block();
    const bool is_tracked = is_flow_type(module_, module_.type_of(selector));
    const uint32_t bits = width(selector);
    std::vector<uint64_t> listed;
    Id default_case;
    for (Id arm = opener.next; arm != opener.link(); arm = next_arm(module_, arm)) {
      flow_.cases.push_back({arm, block(arm)});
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

  void visit_graph_jump(const Inst& jump) {
    for (uint32_t i = first_label_operand(jump); i < jump.count; ++i) {
      if (!jump.is_literal(i)) add_edge(jump[i]);
    }
  }

  void visit_graph_branch(const Inst& branch) {
    const uint32_t first_label = first_label_operand(branch);
    const ValueFlow::Choice choice = choose({}, branch.condition());
    add_edge_from(choice.if_true, branch[first_label]);
    add_edge_from(choice.if_false, branch[first_label + 1]);
  }

  Module& module_;
  core::ValueSets& sets_;
  ValueFlow& flow_;
  core::FlowFunction& code_;
  LocalNumbers numbers_;
  std::vector<Image> images_;
  bool is_graph_ = false;
  Id graph_label_;
};

}  // namespace

ValueFlow describe_value_flow(Module& module, const Function& function, core::ValueSets& sets) {
  ValueFlow flow;
  FlowWriter(module, sets, flow).write(function);
  return flow;
}

}  // namespace whittle::spirv
