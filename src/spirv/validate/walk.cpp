// The one pass over the words. For each instruction it checks the place, the requirement and the
// operands that its form states, defines the result, and runs the form's rule.

#include "spirv/binary/header.h"
#include "spirv/validate/operands.h"

namespace whittle::spirv::validation {
namespace {

WHITTLE_ALWAYS_INLINE inline void run_rule(State& s, const Instruction& inst, Rule rule) {
  switch (rule) {
    case Rule::kNone: return;
#define WHITTLE_RULE(name) \
  case Rule::name: return name(s, inst);
#include "spirv/generated/rule_names.inc"
#undef WHITTLE_RULE
  }
}

WHITTLE_ALWAYS_INLINE inline void check_place(State& s, Op op, Place place) {
  if (place == Place::kBlock) {
    if (s.phase != Phase::kCode) enter_code(s, op);
  } else if (place != Place::kSpecial && place != s.section) {
    enter_section(s, place, op);
  }
}

WHITTLE_ALWAYS_INLINE inline void define(State& s, const Instruction& inst, bool is_value) {
  Definition& definition = s[inst.result];
  if (definition.is(kIsDefined | kIsAwaited)) {
    // A forward pointer is a type that is still awaited.
    s.require(definition.is(kIsAwaited), "{} is defined twice: first at word {}",
              Named{inst.result}, definition.word);
    --s.awaited_count;
    if (definition.is(kIsType)) [[unlikely]] {
      s.require(is_any(inst.op, Op::TypePointer, Op::TypeUntypedPointerKHR),
                "OpTypeForwardPointer has declared {} to be a pointer type", Named{inst.result});
      definition.traits &= ~kIsAwaited;
      definition.word = s.at;
      return;
    }
  }
  definition.type = inst.type;
  definition.traits = inst.type->traits | kIsDefined | (is_value ? kIsValue : 0);
  definition.word = s.at;
  definition.block = s.in_function() ? s.block : 0;
}

/// The leading ids that must be there are checked in straight code, where the form is a constant.
template <uint32_t kStep, uint32_t kAt = 0>
WHITTLE_ALWAYS_INLINE inline void check_known_operands(State& s, const Instruction& inst) {
  constexpr const Step& kNext = tables::kSteps[kStep];
  constexpr bool kIsTyped = kNext.action <= Action::kType;
  constexpr bool kIsSimple = kIsTyped || is_any(kNext.action, Action::kLiteral, Action::kLater,
                                                Action::kLabel, Action::kEnumerant);
  const auto check = [&](uint32_t at) WHITTLE_ALWAYS_INLINE_LAMBDA {
    if constexpr (kIsTyped) {
      check_typed_id(s, inst, inst[at], kNext);
    } else if constexpr (kNext.action != Action::kLiteral) {
      s.await(inst[at]);
    }
  };
  if constexpr (kNext.action == Action::kEnumerant) {
    // Most enumerants have no parameters and end the instruction, or are followed by one literal.
    if (inst.count == kAt && kNext.quantifier != Quantifier::kOnce) return;
    if (inst.count > kAt) {
      const uint32_t at = check_enumerant(s, inst, kAt, static_cast<OperandKind>(kNext.detail));
      if (at == inst.count && tables::kSteps[kStep + 1].quantifier != Quantifier::kOnce) return;
      return check_operands_from(s, inst, &kNext + 1, at);
    }
  } else if constexpr (kIsSimple && kNext.quantifier == Quantifier::kOnce) {
    if (inst.count > kAt) {
      check(kAt);
      return check_known_operands<kStep + 1, kAt + 1>(s, inst);
    }
  } else if constexpr (kIsSimple && kNext.quantifier == Quantifier::kRepeated) {
    for (uint32_t at = kAt; at < inst.count; ++at) check(at);
    return;
  } else if constexpr (kNext.quantifier != Quantifier::kOnce) {
    if (inst.count == kAt) return;
  }
  check_operands_from(s, inst, &kNext, kAt);
}

WHITTLE_ALWAYS_INLINE inline void check_use_of_form(State& s, Op op, const Form& form) {
  if (form.requirement != 0 && !s.met_requirements[form.requirement]) {
    check_requirement(s, form.requirement, op, text_at(form.name));
  }
  if (form.stages != kAnyStage) s.limit_stages(form.stages);
}

WHITTLE_ALWAYS_INLINE inline void check_result_type(State& s, Instruction& inst, uint32_t id,
                                                    const Step& step) {
  inst.type = &check_typed_id(s, inst, id, step);
}

/// Decodes the instruction at `s.at`, and checks all but its operands and rule.
WHITTLE_ALWAYS_INLINE inline Instruction begin(State& s, Op op, const Form& form, uint32_t length) {
  const uint32_t* start = &s.words[s.at];
  const uint32_t head = 1 + form.has_type + form.has_result;
  s.require(length >= head, "the word count is too small");
  Instruction inst{start + head, length - head, op, form.has_result ? start[head - 1] : 0};
  check_place(s, op, form.place);
  check_use_of_form(s, op, form);
  if (form.has_type) check_result_type(s, inst, start[1], tables::kSteps[form.first_step]);
  return inst;
}

template <Op kOp>
WHITTLE_ALWAYS_INLINE inline void check_frequent(State& s, uint32_t length) {
  constexpr const Form& kForm = *core_form(static_cast<uint32_t>(kOp));
  const Instruction inst = begin(s, kOp, kForm, length);
  check_known_operands<kForm.first_step + 1>(s, inst);
  if (kForm.has_result) define(s, inst, kForm.has_type);
  run_rule(s, inst, kForm.rule);
}

WHITTLE_NOINLINE void check_any(State& s, uint32_t opcode, uint32_t length) {
  const Form* form = core_form(opcode);
  s.require(form != nullptr, "the opcode is unknown");
  const Instruction inst = begin(s, static_cast<Op>(opcode), *form, length);
  check_operands_from(s, inst, &tables::kSteps[form->first_step + 1], 0);
  if (form->has_result) define(s, inst, form->has_type);
  run_rule(s, inst, form->rule);
}

}  // namespace

void check_inner_instruction(State& s, const Instruction& inst, const Form& form) {
  check_use_of_form(s, inst.op, form);
  const Step* steps = &tables::kSteps[form.first_step];
  check_typed_id(s, inst, inst.type->id, steps[0]);
  // The result is hidden meanwhile, so that no operand can name it.
  const Traits traits = std::exchange(s[inst.result].traits, kIsAwaited);
  check_operands_from(s, inst, steps + 1, 0);
  s[inst.result].traits = traits;
  run_rule(s, inst, form.rule);
}

void walk(State& s) {
  const auto size = static_cast<uint32_t>(s.words.size());
  for (uint32_t at = kHeaderWords; at < size;) {
    s.at = at;
    const uint32_t length = s.words[at] >> spv::WordCountShift;
    s.require(length <= size - at, "the file is cut short inside this instruction");
    switch (const Op op = s.opcode_at(at)) {
#define WHITTLE_FREQUENT(name) \
  case Op::name: check_frequent<Op::name>(s, length); break;
      WHITTLE_FREQUENT(Name)
      WHITTLE_FREQUENT(MemberName)
      WHITTLE_FREQUENT(Decorate)
      WHITTLE_FREQUENT(MemberDecorate)
      WHITTLE_FREQUENT(TypeVector)
      WHITTLE_FREQUENT(TypePointer)
      WHITTLE_FREQUENT(Constant)
      WHITTLE_FREQUENT(Variable)
      WHITTLE_FREQUENT(Label)
      WHITTLE_FREQUENT(Branch)
      WHITTLE_FREQUENT(Load)
      WHITTLE_FREQUENT(Store)
      WHITTLE_FREQUENT(AccessChain)
      WHITTLE_FREQUENT(CompositeExtract)
      WHITTLE_FREQUENT(CompositeConstruct)
      WHITTLE_FREQUENT(IAdd)
      WHITTLE_FREQUENT(IMul)
      WHITTLE_FREQUENT(FAdd)
      WHITTLE_FREQUENT(FMul)
#undef WHITTLE_FREQUENT
      default: check_any(s, static_cast<uint32_t>(op), length);
    }
    s.previous = at;
    at += length;
  }
  s.at = size;
}

}  // namespace whittle::spirv::validation
