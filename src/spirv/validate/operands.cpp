// Checks an instruction's operands against its steps in the table of forms.

#include "spirv/validate/operands.h"

#include <cstring>

namespace whittle::spirv::validation {
namespace {

void check_defined(State& s, uint32_t id) {
  s.require(s[id].is(kIsDefined), "{} is not defined before this use", Named{id});
}

void check_pointee(State& s, uint32_t id, const Type& pointee, const Step& step) {
  constexpr Traits kOfTypes = kKinds | kShapes | kWidths;
  s.require((pointee.traits & step.mask & kOfTypes) == (step.required & kOfTypes),
            "{} {} points to {}, but must point to {}", text_at(step.name), Named{id}, pointee,
            text_at(step.wording));
}

/// The ids that follow an enumerant may come later only where they decorate or set a mode.
void check_parameter_id(State& s, uint32_t id, OperandKind after) {
  using enum OperandKind;
  if (is_any(after, Decoration, ExecutionMode, TensorAddressingOperands)) return s.await(id);
  use_id(s, id);
}

uint32_t check_parameters(State& s, const Instruction& inst, uint32_t at, OperandKind kind,
                          uint32_t value) {
  const Enumerant* enumerant = find_enumerant(kind, value);
  if (enumerant == nullptr) [[unlikely]] {
    s.refuse("{} is unknown", describe(UnknownEnumerant{name(kind), is_mask(kind), value}));
  }
  if (!s.met_requirements[enumerant->requirement]) {
    check_enumerant_requirement(s, inst.op, kind, *enumerant);
  }
  for (const OperandKind* next = enumerant->parameters(); *next != OperandKind::kEnd; ++next) {
    s.require(at < inst.count, "operands are missing after {}", EnumerantName{kind, value});
    switch (*next) {
      case OperandKind::kWord: ++at; break;
      case OperandKind::kId: check_parameter_id(s, inst[at++], kind); break;
      case OperandKind::kString: at += string_length_in_words(s, inst.from(at)); break;
      default: at = check_enumerant(s, inst, at, *next);
    }
  }
  return at;
}

/// Of two cooperative matrices or vectors, whose sizes may depend on specialization constants.
bool may_be_equal(State& s, uint32_t a, uint32_t b) {
  const std::optional<uint64_t> first = s.integer(a);
  const std::optional<uint64_t> second = s.integer(b);
  return !first || !second || *first == *second;
}

bool have_same_matrix_shape(State& s, const Instruction& inst, const Type& from, const Type& to) {
  enum { kScope = 1, kRows, kColumns, kUse };
  const bool transposes =
      inst.op == Op::CooperativeMatrixTransposeNV ||
      s.decorations_of(inst.result).has<newer::kCooperativeMatrixTransposeExt>();
  if (from.op != to.op || !may_be_equal(s, from.operands[kScope], to.operands[kScope]) ||
      !may_be_equal(s, from.operands[kRows], to.operands[transposes ? kColumns : kRows]) ||
      !may_be_equal(s, from.operands[kColumns], to.operands[transposes ? kRows : kColumns])) {
    return false;
  }
  if (from.op == Op::TypeCooperativeMatrixNV) return true;
  const bool converts =
      (inst.op >= Op::ConvertFToU && inst.op <= Op::FConvert) ||
      is_any(inst.op, Op::CooperativeMatrixConvertNV, Op::CooperativeMatrixTransposeNV);
  constexpr auto kAccumulator =
      static_cast<uint64_t>(spv::CooperativeMatrixUse::MatrixAccumulatorKHR);
  const uint64_t old_use = s.integer(from.operands[kUse]).value_or(kAccumulator);
  const std::optional<uint64_t> new_use = s.integer(to.operands[kUse]);
  if (transposes) return old_use == kAccumulator && new_use != kAccumulator;
  if (converts && s.has(newer::kCooperativeMatrixConversionsExt) &&
      (old_use == kAccumulator) != (new_use == kAccumulator)) {
    return true;
  }
  return may_be_equal(s, from.operands[kUse], to.operands[kUse]) ||
         (converts && old_use == kAccumulator && s.has(Capability::CooperativeMatrixConversionsNV));
}

}  // namespace

void refuse_operand(State& s, uint32_t id, const Step& step) {
  check_defined(s, id);
  const Definition& definition = s[id];
  const char* name = text_at(step.name);
  const Named named{id};
  if (step.action == Action::kType) {
    s.require(definition.is(kIsType), "{} {} is not a type", name, named);
  } else {
    s.require(definition.is(kIsValue), "{} {} is not a value, but the result of {}", name, named,
              s.op_of(id));
  }
  const Type& type = *definition.type;
  if ((step.relations & kThroughPointer) != 0) {
    s.refuse("{} {} is {}, but must be a pointer", name, named, type);
  }
  s.require(!type.is(kVoid) || (step.mask & ~step.required & kVoid) == 0, "{} {} cannot be void",
            name, named);
  const Traits wrong = (definition.traits & step.mask) ^ step.required;
  s.require((wrong & (kKinds | kShapes | kWidths)) == 0, "{} {} is {}, but must be {}{}", name,
            named, type, text_at(step.wording),
            (wrong & kEncodedFloat) != 0 ? " without an encoding" : "");
  s.require((wrong & kIsConstant) == 0, "{} {} must be a constant", name, named);
  s.require((wrong & kCombined) == 0,
            "{} {} comes from OpSampledImage, which only image instructions may use", name, named);
  s.refuse("{} {} is {}, which can only be loaded, stored and converted without the capability {}",
           name, named, type, type.holds(kHasStorageOnly8) ? "Int8" : "Int16 or Float16");
}

void check_same_shape(State& s, const Instruction& inst, const Type& type, const Type& other,
                      const char* name) {
  if (type.is(kCooperativeMatrix) || other.is(kCooperativeMatrix)) {
    s.require(have_same_matrix_shape(s, inst, type, other),
              "{} is {}, whose scope, rows, columns and use do not fit {}", name, type, other);
    return;
  }
  const bool is_open = type.is(kVectors) && other.is(kVectors) && type.lanes * other.lanes == 0;
  s.require(is_open || type.lanes == other.lanes,
            "{} is {}, but must have as many components as {}", name, type, other);
}

void check_uncommon_relations(State& s, const Instruction& inst, uint32_t id, const Step& step) {
  const Type* operand = &s.type_of(id);
  const char* name = text_at(step.name);
  const char* verb = "is";
  if ((step.relations & kThroughPointer) != 0) {
    if (operand->is_untyped_pointer()) return;
    operand = operand->element;
    verb = "points to";
    check_pointee(s, id, *operand, step);
  }
  const Type& type = *operand;
  const Type& other = step.other == 0 ? *inst.type : s.type_of(inst[step.other - 1]);
  const auto holds = [&](Relation relation, bool is_true) {
    return (step.relations & relation) == 0 || is_true;
  };
  const Named named{id};
  s.require(holds(kHasOpcode, type.op == static_cast<Op>(step.detail)),
            "{} {} {} {}, where {} is needed", name, named, verb, type, text_at(step.wording));
  // Cooperative matrices and vectors of two types may turn out equal once they are specialized.
  const bool is_open = type.lanes == 0 && type.op == other.op && type.scalar == other.scalar &&
                       type.is(kCooperativeMatrix) && step.other == 0 && is_lanewise(inst.op);
  s.require(holds(kSameType, type == other || is_open), "{} {} {} {}, where {} type is needed: {}",
            name, named, verb, type, step.other == 0 ? "the result's" : "the other operand's",
            other);
  if (!holds(kSameLanes, type.lanes == other.lanes && type.lanes != 0) || is_open) {
    check_same_shape(s, inst, type, other, name);
  }
  s.require(holds(kSameWidth, type.width == other.width), "{} {} {} {}, where {} bits are needed",
            name, named, verb, type, other.width);
  s.require(holds(kSameComponent, type.scalar == other.scalar),
            "{} {} {} {}, but its components must each be {}", name, named, verb, type,
            *other.scalar);
  s.require(holds(kIsComponent, type == *other.scalar), "{} {} {} {}, where {} is needed", name,
            named, verb, type, *other.scalar);
}

void note_use_in_other_block(State& s, uint32_t id, Definition& definition) {
  const uint32_t last = std::exchange(definition.last_using_block, s.block);
  if (definition.block == Definition::kGlobalVariable) {
    if (!s.in_function() || last >= s.entry_block) return;
    s.variable_uses.push_back({id, s.at});
    limit_stages_of_storage(s, definition.type->storage);
    return;
  }
  s.require(s.in_function() && definition.block > s.entry_block, "{} belongs to another function",
            Named{id});
  s.flow.add_use(id, definition.block - s.entry_block, s.at);
}

void use_id(State& s, uint32_t id) {
  Definition& definition = s[id];
  if (s.takes_forward_ids && !definition.is(kIsDefined)) return s.await(id);
  check_defined(s, id);
  // Debug information does not make a variable part of an interface.
  if (definition.is(kIsValue) && definition.block != Definition::kGlobalVariable) {
    note_use(s, id, definition);
  }
}

const Type& value_type(State& s, uint32_t id, const char* name) {
  s.require(s[id].is(kIsValue), "{} {} is not a value", name, Named{id});
  return s.type_of(id);
}

uint32_t string_length_in_words(State& s, std::span<const uint32_t> words) {
  const size_t length = strnlen(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  s.require(length < words.size_bytes(), "a string has no end");
  return static_cast<uint32_t>(length / sizeof(uint32_t) + 1);
}

uint32_t check_enumerant(State& s, const Instruction& inst, uint32_t at, OperandKind kind) {
  uint32_t word = inst[at++];
  if (!is_mask(kind)) return check_parameters(s, inst, at, kind, word);
  for (; word != 0; word &= word - 1) at = check_parameters(s, inst, at, kind, word & -word);
  return at;
}

void check_operands_from(State& s, const Instruction& inst, const Step* step, uint32_t at) {
  for (; at < inst.count; step += step->quantifier != Quantifier::kRepeated) {
    if (step->action <= Action::kType) {
      check_typed_id(s, inst, inst[at++], *step);
      continue;
    }
    switch (step->action) {
      case Action::kLiteral: ++at; break;
      case Action::kEnumerant:
        at = check_enumerant(s, inst, at, static_cast<OperandKind>(step->detail));
        break;
      case Action::kString: at += string_length_in_words(s, inst.from(at)); break;
      case Action::kId: use_id(s, inst[at++]); break;
      case Action::kLater:
      case Action::kLabel:
      case Action::kFunction: s.await(inst[at++]); break;
      case Action::kExecutionScope:
        use_id(s, inst[at]);
        check_execution_scope(s, inst.op, inst[at++]);
        break;
      case Action::kMemoryScope:
        use_id(s, inst[at]);
        check_memory_scope(s, inst[at++]);
        break;
      case Action::kSemantics:
        use_id(s, inst[at]);
        check_semantics(s, inst, at++);
        break;
      case Action::kDebug:
        check_debug_operand(s, inst[at++], static_cast<DebugRole>(step->detail),
                            text_at(step->name));
        break;
      case Action::kRest: return;
      default:
        s.refuse("there are too many operands: it takes {} words here, not {}", at, inst.count);
    }
  }
  if (step->quantifier == Quantifier::kOnce) [[unlikely]] {
    s.refuse("operands are missing, from {} on", text_at(step->name));
  }
}

}  // namespace whittle::spirv::validation
