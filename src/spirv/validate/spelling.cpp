#include "spirv/validate/spelling.h"

#include <cstring>

#include "spirv/binary/header.h"
#include "support/decimal.h"

namespace whittle::spirv::validation {
namespace {

std::span<const uint32_t> words_at(const State& s, uint32_t word) {
  return s.words.subspan(
      word, std::min<size_t>(s.words[word] >> spv::WordCountShift, s.words.size() - word));
}

std::string_view string_in(std::span<const uint32_t> words) {
  const char* text = reinterpret_cast<const char*>(words.data());
  return {text, words.empty() ? 0 : strnlen(text, words.size_bytes())};
}

std::string given_name(const State& s, uint32_t id) {
  for (size_t word = kHeaderWords; word < s.words.size() && s.opcode_at(word) != Op::Function;) {
    const std::span words = words_at(s, word);
    if (words.empty()) break;
    if (s.opcode_at(word) == Op::Name && words.size() > 2 && words[1] == id) {
      // glslang appends the parameter types to a function's name.
      const std::string_view name = string_in(words.subspan(2));
      return printable(name.substr(0, name.find('(')));
    }
    word += words.size();
  }
  return {};
}

/// Empty for what has no short name.
std::string short_name(const Type& type) {
  if (type.is(kVoid)) return "void";
  if (type.op == Op::TypeBool) return "bool";
  if (type.is(kScalar)) {
    const std::string kind = type.is(kUnsigned)         ? "uint"
                             : type.is(kSigned)         ? "int"
                             : type.holds(kHasBFloat16) ? "bfloat"
                                                        : "float";
    return type.width == 32 ? kind : kind + std::to_string(type.width);
  }
  if (!is_any(type.op, Op::TypeVector, Op::TypeMatrix, Op::TypePointer) || type.element == &type ||
      type.element->is(kPointer))
    return {};
  const std::string inner = short_name(*type.element);
  if (inner.empty()) return {};
  if (type.is(kPointer))
    return "ptr_" +
           spell_enumerant(OperandKind::StorageClass, static_cast<uint32_t>(type.storage)) + "_" +
           inner;
  return (type.is(kMatrix) ? "mat" : "v") + std::to_string(type.count) + inner;
}

std::string spell_numbers(const Type& type) {
  if (type.is(kBool)) return "Boolean";
  const char* kind = type.is(kUnsigned) ? "unsigned integer"
                     : type.is(kSigned) ? "signed integer"
                     : type.is(kFloat)  ? "float"
                                        : "encoded float";
  return std::to_string(type.width) + "-bit " + kind;
}

class InstructionText {
 public:
  InstructionText(State& state, std::span<const uint32_t> words)
      : s(state), rest_(words.subspan(1)) {}

  std::string spell(const Form& form) && {
    const uint32_t type = form.has_type && !rest_.empty() ? take() : 0;
    if (form.has_result && !rest_.empty()) text_ = spell_id(s, take()) + " = ";
    text_ += text_at(form.name);
    if (type != 0) add(spell_id(s, type));
    if (form.rule == Rule::check_extended_instruction && rest_.size() >= 2) {
      add_extended();
    } else if (form.rule == Rule::check_number_constant && rest_.size() == 1 && is_float(type)) {
      add(shortest_decimal(std::bit_cast<float>(take())));
    } else if (form.rule == Rule::check_constant_operation && !rest_.empty() &&
               core_form(rest_[0]) != nullptr) {
      const Form& operation = *core_form(take());
      add(text_at(operation.name) + std::strlen("Op"));
      add_operands(operation);
    } else if (&form == core_form(static_cast<uint32_t>(Op::Switch))) {
      add_cases();
    } else {
      add_operands(form);
    }
    return std::move(text_) + (rest_.empty() ? "" : " ...");
  }

 private:
  static constexpr size_t kLongestText = 200;

  uint32_t take() { return std::exchange(rest_, rest_.subspan(1)).front(); }
  void add(const std::string& operand) { text_ += " " + operand; }
  bool has_more() const { return !rest_.empty() && text_.size() < kLongestText; }

  bool is_float(uint32_t id) const {
    const Definition* type = s.find(id);
    return type != nullptr && type->is(kIsType) && type->type->is(kFloat, kScalar, kWidth32);
  }

  void add_cases() {
    const Definition* selector = rest_.empty() ? nullptr : s.find(rest_[0]);
    const size_t stride = selector != nullptr && selector->type->width > 32 ? 3 : 2;
    for (size_t i = 0; has_more(); ++i)
      add_operand(i == 0 || i % stride == 1 ? OperandKind::kId : OperandKind::kWord);
  }

  void add_operands(const Form& form) {
    const Step* step = &tables::kSteps[form.first_step + 1];
    for (; has_more();
         step += step->quantifier != Quantifier::kRepeated && step->action < Action::kRest) {
      switch (step->action) {
        case Action::kEnumerant: add_operand(static_cast<OperandKind>(step->detail)); break;
        case Action::kString: add_operand(OperandKind::kString); break;
        case Action::kLiteral:
        case Action::kRest:
        case Action::kEnd: add_operand(OperandKind::kWord); break;
        default: add_operand(OperandKind::kId);
      }
    }
  }

  void add_extended() {
    const Definition* set = s.find(rest_[0]);
    const bool is_import = set != nullptr && s.opcode_at(set->word) == Op::ExtInstImport;
    const Form* form =
        is_import ? extended_form(static_cast<InstructionSet>(set->origin), rest_[1]) : nullptr;
    add_operand(OperandKind::kId);
    const uint32_t number = take();
    add(form != nullptr ? text_at(form->name) : std::to_string(number));
    if (form != nullptr) return add_operands(*form);
    while (has_more()) add_operand(OperandKind::kId);
  }

  void add_operand(OperandKind kind) {
    if (kind == OperandKind::kString) {
      const std::string_view string = string_in(rest_);
      rest_ = rest_.subspan(std::min(string.size() / sizeof(uint32_t) + 1, rest_.size()));
      return add('"' + printable(string) + '"');
    }
    const uint32_t word = take();
    if (kind >= OperandKind::kEnd)
      return add(kind == OperandKind::kId ? spell_id(s, word) : std::to_string(word));
    add(spell_enumerant(kind, word));
    if (!is_mask(kind)) return add_parameters(kind, word);
    for (uint32_t left = word; left != 0; left &= left - 1) add_parameters(kind, left & -left);
  }

  void add_parameters(OperandKind kind, uint32_t value) {
    const Enumerant* enumerant = find_enumerant(kind, value);
    if (enumerant == nullptr) return;
    for (const OperandKind* next = enumerant->parameters();
         *next != OperandKind::kEnd && has_more(); ++next)
      add_operand(*next);
  }

  State& s;
  std::span<const uint32_t> rest_;
  std::string text_;
};

}  // namespace

std::string spell_id(State& s, uint32_t id) {
  std::string name = given_name(s, id);
  const Definition* definition = s.find(id);
  if (name.empty() && definition != nullptr) {
    if (definition->is(kIsType)) name = short_name(*definition->type);
    if (const std::optional<uint64_t> value = s.integer(id)) {
      const bool is_below_zero = is_negative(*definition->type, *value);
      const uint64_t magnitude = !is_below_zero                 ? *value
                                 : definition->type->width > 32 ? -*value
                                                                : -static_cast<uint32_t>(*value);
      name =
          short_name(*definition->type) + (is_below_zero ? "_n" : "_") + std::to_string(magnitude);
    }
  }
  return "%" + (name.empty() ? std::to_string(id) : name);
}

std::string spell_type(State& s, const Type& type) {
  const std::string count = type.count != 0 ? std::to_string(type.count) + " " : "";
  if (type == kNoType) return "something without a type";
  if (type.is(kVoid)) return "void";
  if (type.is(kScalar)) return (type.width == 8 ? "an " : "a ") + spell_numbers(type);
  if (type.is(kVectors) && !type.is(kOtherKind))
    return "a vector of " + count + spell_numbers(type) + "s";
  if (type.is(kMatrix))
    return "a matrix of " + count + "columns of " + std::to_string(type.lanes) + " " +
           spell_numbers(type) + "s";
  const std::string id = spell_id(s, type.id);
  if (type.is_struct()) return "the struct " + id;
  if (type.is_array()) return "the array " + id + " of " + count + spell_id(s, type.element->id);
  if (!type.is(kPointer)) return "the Op" + std::string(name(type.op)) + " " + id;
  const std::string pointer =
      "a pointer into " +
      spell_enumerant(OperandKind::StorageClass, static_cast<uint32_t>(type.storage));
  return *type.element == kNoType ? pointer : pointer + " to " + spell_id(s, type.element->id);
}

std::string spell_enumerant(OperandKind kind, uint32_t value) {
  if (const Enumerant* enumerant = find_enumerant(kind, value))
    return std::string(enumerant->name());
  if (!is_mask(kind) || std::popcount(value) < 2) return std::to_string(value);
  return spell_enumerant(kind, value & -value) + "|" + spell_enumerant(kind, value & (value - 1));
}

std::string spell_instruction(State& s, uint32_t word) {
  const uint32_t opcode = s.words[word] & spv::OpCodeMask;
  const Form* form = core_form(opcode);
  if (form == nullptr) return "opcode " + std::to_string(opcode);
  const std::span words = words_at(s, word);
  return words.empty() ? text_at(form->name) : InstructionText(s, words).spell(*form);
}

}  // namespace whittle::spirv::validation
