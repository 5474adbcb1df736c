#include "sil/autodiff/shadow_calls.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/autodiff/nesting.h"
#include "sil/autodiff/primitives.h"
#include "sil/autodiff/signature.h"

namespace whittle::sil::autodiff {
namespace {

class CallGenerator {
 public:
  CallGenerator(ShadowedBody& body, Derivatives& derivatives)
      : body_(body), derivatives_(derivatives) {}

  void visit_call(const Instruction& call) {
    const auto [kind, rule] = classify(call);
    if (abandons_literal(call)) {
      finish_literal(call);
    } else if (!body_.activity.is_active(call)) {
      if (!call.is(Op::builtin)) settle(call, *body_.copy[&call], {}, {});
    } else if (kind == CallKind::Rule) {
      visit_rule(call, rule);
    } else if (kind == CallKind::Literal) {
      finish_literal(call);
    } else if (kind == CallKind::Partials) {
      visit_partials(call, rule);
    } else if (kind == CallKind::Structural && call.is(Op::builtin)) {
      visit_structural_builtin(call);
    } else if (kind == CallKind::Structural || kind == CallKind::Selection ||
               kind == CallKind::Sweep) {
      visit_structural_call(call, {kind, rule});
    } else if (kind == CallKind::Custom) {
      visit_custom_call(call);
    } else if (kind == CallKind::Direct) {
      visit_direct_call(call);
    } else {
      fail(body_.place, describe_loss(call));
    }
  }

 private:
  /// A stack slot that stands in for a shadow during one call.
  struct Scratch {
    Value* slot;
    Convention convention;
  };

  void finish_literal(const Instruction& finish) {
    Builder builder = body_.before(finish);
    const Value* original = literal_storage(finish);
    if (!original) return;
    for (const Value* storage : body_.shadows[original->id]) {
      const auto steps = literal_prologue(storage);
      const Instruction* borrow = *std::ranges::find(steps, Op::begin_borrow, &Instruction::op);
      builder.end_borrow(borrow->result());
      body_.define(
          finish.result(),
          builder.clone(finish, {body_.copy[finish.callee()], borrow->operand()})->result());
    }
  }

  /// What to pass as the shadow of a call's operand.
  Value* shadow_argument(Builder& builder, const Instruction& call, size_t index, size_t lane,
                         std::vector<Scratch>& scratch) {
    const Value* operand = call.operand(index);
    const Convention convention = call.parameter_of(index).convention;
    if (!is_indirect(convention)) return body_.shadow_or_zero(builder, operand, lane);
    if (body_.activity.is_active(operand)) return body_.shadow(operand, lane);
    Value* slot = allocate(builder, operand->type);
    if (convention != Convention::Out) body_.initialize_to_zero(builder, slot, operand);
    scratch.push_back({slot, convention});
    return slot;
  }

  static void release(Builder& builder, const std::vector<Scratch>& scratch, bool has_thrown) {
    for (auto each = scratch.rbegin(); each != scratch.rend(); ++each) {
      const bool is_empty =
          each->convention == Convention::In || (each->convention == Convention::Out && has_thrown);
      if (!is_empty) destroy_at(builder, each->slot);
      deallocate(builder, each->slot);
    }
  }

  /// After the call `made`, frees the scratch slots, and follows what the call did to memory in
  /// the shadows that it was not given. `passed` is by operand, and may be empty.
  void settle(const Instruction& call, Instruction& made, const std::vector<bool>& passed,
              const std::vector<Scratch>& scratch) {
    for (const bool has_thrown : {false, true}) {
      if (has_thrown && made.is(Op::apply)) return;
      Builder builder = made.is(Op::apply) ? Builder::after(&made)
                                           : Builder::at_start(made.successors()[has_thrown]);
      release(builder, scratch, has_thrown);
      for (size_t index = 1; index < call.operands().size(); ++index) {
        const Value* operand = call.operand(index);
        if (!body_.is_shadowed(operand) || (!passed.empty() && passed[index])) continue;
        const Convention convention = call.parameter_of(index).convention;
        for (Value* memory : body_.shadows[operand->id]) {
          if (convention == Convention::In) destroy_at(builder, memory);
          if (convention == Convention::Out && !has_thrown) {
            body_.initialize_to_zero(builder, memory, operand);
          }
        }
      }
    }
  }

  void visit_rule(const Instruction& call, std::string_view rule) {
    Builder builder = body_.before(call);
    const auto value_of = [&](Value* value) {
      return value->type.is_address() ? load(builder, "copy", value) : value;
    };
    std::vector<RuleOperand> operands;
    for (const Value* operand : rule_operands(call)) {
      operands.push_back({value_of(body_.copy[operand])});
      for (size_t lane = 0; lane < body_.mode.lanes && body_.activity.is_active(operand); ++lane) {
        operands.back().shadows.push_back(value_of(body_.shadow(operand, lane)));
      }
    }
    builder = body_.after(call);
    const Value* result = rule_result(call);
    const Values shadows =
        apply_rule(builder, rule, operands, value_of(body_.copy[result]), body_.tape);
    for (size_t lane = 0; lane < body_.mode.lanes; ++lane) {
      if (result->type.is_address()) {
        initialize(builder, body_.shadow(result, lane), shadows[lane]);
      } else {
        body_.define(result, shadows[lane]);
      }
    }
  }

  void visit_partials(const Instruction& call, std::string_view rule) {
    Values arguments;
    for (const Value* argument : call.arguments()) arguments.push_back(body_.copy[argument]);
    std::vector<RuleOperand> operands;
    for (const Value* operand : call.arguments().first(2)) {
      operands.push_back({body_.copy[operand], body_.activity.is_active(operand)
                                                   ? body_.shadows[operand->id]
                                                   : Values()});
    }
    Builder builder = body_.before(call);
    for (Value* shadow : apply_curvature(builder, rule, operands, arguments, body_.tape))
      body_.define(call.result(), shadow);
  }

  void visit_structural_builtin(const Instruction& builtin) {
    Builder builder = body_.before(builtin);
    for (size_t lane = 0; lane < body_.mode.lanes; ++lane) {
      Values operands;
      for (const Value* operand : builtin.operands())
        operands.push_back(body_.shadow_or_zero(builder, operand, lane));
      body_.define(builtin.result(), builder.clone(builtin, operands)->result());
    }
  }

  /// Calls what does to the shadows, which are the `operands`, what `call` does to the values.
  Value* call_on_shadows(Builder& builder, const Instruction& call, const CallInfo& info,
                         Values operands) const {
    if (info.kind == CallKind::Structural) return builder.clone(call, operands)->result();
    operands.erase(operands.begin());
    const bool is_sweep = info.kind == CallKind::Sweep;
    for (const Value* value : is_sweep ? call.arguments().subspan(1) : call.arguments().last(1))
      operands.push_back(body_.copy[value]);
    std::string name(info.rule);
    if (is_sweep) name = fmt::format("sweep_{}_{}", info.rule, body_.tape ? "record" : "forward");
    if (is_sweep && body_.tape) operands.push_back(body_.tape);
    Value* result = call_runtime(builder, name, operands, call.substitutions());
    result->type = call.result()->type;
    result->type_is_exact = call.result()->type_is_exact;
    return result;
  }

  void visit_structural_call(const Instruction& call, const CallInfo& info) {
    Builder builder = body_.before(call);
    std::vector<bool> passed(call.operands().size());
    for (size_t lane = 0; lane < body_.mode.lanes; ++lane) {
      std::vector<Scratch> scratch;
      Values operands = {body_.copy[call.callee()]};
      for (size_t index = 1; index < call.operands().size(); ++index) {
        if (only_steers(call, index)) {
          operands.push_back(body_.copy[call.operand(index)]);
          continue;
        }
        Value* argument = shadow_argument(builder, call, index, lane, scratch);
        const bool is_consumed = call.parameter_of(index).convention == Convention::Owned;
        operands.push_back(is_consumed ? take(builder, argument) : argument);
        passed[index] = body_.activity.is_active(call.operand(index));
      }
      body_.define(call.result(), call_on_shadows(builder, call, info, operands));
      release(builder, scratch, false);
    }
    settle(call, *body_.copy[&call], passed, {});
  }

  void visit_custom_call(const Instruction& call) {
    const Value* result = call.arguments()[0];
    const Value* point = call.arguments()[1];
    const std::vector<Type> types = call.substitutions();
    Builder builder = body_.before(call);
    Value* outcome = call_runtime(builder, "custom_linearize",
                                  {body_.copy[point], body_.copy[call.arguments()[2]]}, types);
    for (size_t lane = 0; lane < body_.mode.lanes; ++lane) {
      Values arguments = {body_.shadow(result, lane), body_.shadow(point, lane), outcome};
      if (body_.tape) arguments.push_back(body_.tape);
      call_runtime(builder, body_.tape ? "custom_record" : "custom_forward", arguments, types);
    }
    Value* nothing = call_runtime(builder, "custom_result", {body_.copy[result], outcome}, types);
    builder.destroy_value(outcome);
    retire(call, nothing);
  }

  void visit_direct_call(const Instruction& call) {
    Activity& callee = body_.activity.callee(call);
    const FunctionType& signature = callee.function().signature();
    Builder builder = body_.before(call);
    std::vector<Scratch> scratch;
    std::vector<bool> passed(call.operands().size());
    Values arguments;
    const auto pass_group = [&](size_t begin, size_t end) {
      for (size_t index = begin; index < end; ++index) {
        for (size_t lane = 0; lane < body_.mode.lanes && has_shadow(callee, index); ++lane) {
          arguments.push_back(shadow_argument(builder, call, index + 1, lane, scratch));
          passed[index + 1] = body_.activity.is_active(call.arguments()[index]);
        }
      }
      for (size_t index = begin; index < end; ++index) {
        arguments.push_back(body_.copy[call.arguments()[index]]);
      }
    };
    pass_group(0, first_parameter(signature));
    if (body_.tape) arguments.push_back(body_.tape);
    pass_group(first_parameter(signature), signature.arguments.size());

    const Function& derivative = *derivatives_.request(callee, body_.mode);
    if (call.is(Op::apply)) {
      Instruction* made = call_like(builder, call, derivative, arguments, {});
      retire(call, split_results(builder, call.result(), made->result(), callee));
      settle(call, *made, passed, scratch);
      return;
    }
    // The wider results arrive in a block of their own.
    Block* normal = builder.block()->function().add_block();
    Value* results = add_results_argument(*normal, derivative.signature());
    Instruction* made =
        call_like(builder, call, derivative, arguments, {normal, body_.copy[call.successors()[1]]});
    body_.copy[&call]->erase();
    builder = Builder::at_end(normal).locate_at(made);
    const Block* next = call.successors()[0];
    builder.br(body_.copy[next], {split_results(builder, next->arguments()[0], results, callee)});
    settle(call, *made, passed, scratch);
  }

  static Value* add_results_argument(Block& block, const FunctionType& signature) {
    std::vector<Type> types;
    Ownership ownership = Ownership::None;
    for (const Parameter& result : signature.direct_results()) {
      types.push_back(result.type);
      if (result.convention == Convention::Owned) ownership = Ownership::Owned;
    }
    return block.add_argument(block.function().module().types.tuple(types), ownership);
  }

  /// Defines the shadows of `original` from a derivative's results, and returns its own new value.
  Value* split_results(Builder& builder, const Value* original, Value* results,
                       const Activity& callee) {
    if (callee.returned().level != Level::Varied) return results;
    const size_t count = callee.function().signature().direct_results().size();
    const Values all = unpack(builder, results, count * (body_.mode.lanes + 1));
    for (size_t lane = 0; lane < body_.mode.lanes; ++lane) {
      body_.define(original, pack(builder, std::span(all).subspan(count * (lane + 1), count)));
    }
    return pack(builder, std::span(all).first(count));
  }

  /// Removes the copy of a call, whose result is now `result`.
  void retire(const Instruction& call, Value* result) {
    body_.copy.replace(call.result(), result);
    body_.copy[&call]->erase();
  }

  ShadowedBody& body_;
  Derivatives& derivatives_;
};

}  // namespace

void shadow_call(const Instruction& call, ShadowedBody& body, Derivatives& derivatives) {
  CallGenerator(body, derivatives).visit_call(call);
}

}  // namespace whittle::sil::autodiff
