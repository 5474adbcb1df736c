#include "sil/autodiff/scalar_rules.h"

#include <fmt/core.h>

#include "sil/autodiff/leaves.h"
#include "sil/autodiff/vectors.h"

namespace whittle::sil::autodiff {
namespace {

constexpr size_t kRuleArity = 3;

bool is_single(Type type) { return type.text() == "Float" || type.text() == "Builtin.FPIEEE32"; }
bool is_builtin(Type type) { return type.text().starts_with("Builtin."); }

/// Converts between the four scalar types and the Doubles and Ints that WhittleDiff takes.
class Scalars {
 public:
  explicit Scalars(Builder& builder) : builder_(builder) {}

  Value* to_double(Value* scalar) {
    Value* bare = unwrap(scalar);
    if (is_single(bare->type)) bare = convert("fpext", bare, "FPIEEE64");
    return builder_.value("struct $Double (%0)", {bare});
  }

  Value* from_double(Value* number, Type type) {
    Value* bare = unwrap(number);
    return wrap(is_single(type) ? convert("fptrunc", bare, "FPIEEE32") : bare, type);
  }

  Value* to_step(Value* shadow) {
    Value* bare = unwrap(shadow);
    Value* bits = is_single(bare->type)
                      ? convert("zext", convert("bitcast", bare, "Int32"), "Int64")
                      : convert("bitcast", bare, "Int64");
    return builder_.value("struct $Int (%0)", {bits});
  }

  Value* from_step(Value* step, Type type) {
    Value* bits = unwrap(step);
    return wrap(is_single(type) ? convert("bitcast", convert("trunc", bits, "Int32"), "FPIEEE32")
                                : convert("bitcast", bits, "FPIEEE64"),
                type);
  }

  Value* add(Value* left, Value* right) {
    return builder_.value("builtin \"fadd_FPIEEE64\"(%0, %1) : $Builtin.FPIEEE64",
                          {unwrap(left), unwrap(right)});
  }

  Value* constant(std::string_view bits) {
    return to_double(builder_.value(fmt::format("float_literal $Builtin.FPIEEE64, {}", bits)));
  }

 private:
  Value* unwrap(Value* value) {
    if (is_builtin(value->type)) return value;
    return builder_.value(fmt::format("struct_extract %0, #{}._value", value->type.text()),
                          {value});
  }

  Value* wrap(Value* bare, Type type) {
    return is_builtin(type) ? bare : builder_.structure(type, {bare});
  }

  Value* convert(std::string_view operation, Value* bare, std::string_view to) {
    const std::string_view from = bare->type.text().substr(bare->type.text().find('.') + 1);
    return builder_.value(
        fmt::format("builtin \"{0}_{1}_{2}\"(%0) : $Builtin.{2}", operation, from, to), {bare});
  }

  Builder& builder_;
};

/// An active operand's shadows, with the partial derivative by that operand.
struct Term {
  const Values* shadows;
  Value* partial;
};

Values push_forward(Builder& builder, const std::vector<Term>& terms, Type type) {
  Scalars scalars(builder);
  Values tangents;
  for (size_t lane = 0; lane < terms.front().shadows->size(); ++lane) {
    Value* sum = nullptr;
    for (const auto& [shadows, partial] : terms) {
      Value* term = call_runtime(builder, "scale", {scalars.to_double((*shadows)[lane]), partial});
      sum = sum ? scalars.add(sum, term) : term;
    }
    tangents.push_back(scalars.from_double(sum, type));
  }
  return tangents;
}

/// A step has two terms, so a third needs a second step.
Value* record(Builder& builder, const std::vector<Term>& terms, Type type, Value* tape) {
  Scalars scalars(builder);
  Value* step = scalars.to_step(terms.front().shadows->front());
  Value* weight = terms.front().partial;
  if (terms.size() == 1) {
    Value* zero = scalars.constant("0x0");
    step = call_runtime(builder, "record", {step, weight, scalars.to_step(zero), zero, tape});
  }
  for (const auto& [shadows, partial] : std::span(terms).subspan(1)) {
    step = call_runtime(builder, "record",
                        {step, weight, scalars.to_step(shadows->front()), partial, tape});
    weight = scalars.constant("0x3FF0000000000000");
  }
  return scalars.from_step(step, type);
}

/// `partials` is a tuple, of which the element `first` belongs to the first operand.
Values combine(Builder& builder, const std::vector<RuleOperand>& operands, Value* partials,
               size_t first, Type type, Value* tape) {
  std::vector<Term> terms;
  for (size_t index = 0; index < operands.size(); ++index) {
    if (operands[index].shadows.empty()) continue;
    terms.push_back(
        {&operands[index].shadows,
         builder.value(fmt::format("tuple_extract %0, {}", first + index), {partials})});
  }
  return tape ? Values{record(builder, terms, type, tape)} : push_forward(builder, terms, type);
}

Values apply_scalar_rule(Builder& builder, std::string_view rule,
                         const std::vector<RuleOperand>& operands, Value* result, Value* tape) {
  Scalars scalars(builder);
  Values arguments;
  for (const RuleOperand& operand : operands) arguments.push_back(scalars.to_double(operand.value));
  arguments.resize(kRuleArity, scalars.constant("0x7FF8000000000000"));
  arguments.push_back(scalars.to_double(result));
  Value* partials = call_runtime(builder, fmt::format("rule_{}", rule), arguments);
  return combine(builder, operands, partials, 0, result->type, tape);
}

}  // namespace

Values apply_rule(Builder& builder, std::string_view rule, const std::vector<RuleOperand>& operands,
                  Value* result, Value* tape) {
  if (!is_vector(result->type)) return apply_scalar_rule(builder, rule, operands, result, tape);
  const Values results = extract_lanes(builder, result);
  std::vector<std::vector<RuleOperand>> scalars(results.size());
  for (const RuleOperand& operand : operands) {
    for (size_t at = 0; Value* element : extract_lanes(builder, operand.value))
      scalars[at++].push_back({element});
    for (Value* shadow : operand.shadows) {
      for (size_t at = 0; Value* element : extract_lanes(builder, shadow))
        scalars[at++].back().shadows.push_back(element);
    }
  }
  std::vector<Values> elements;
  for (size_t at = 0; at < results.size(); ++at) {
    const Values shadows = apply_scalar_rule(builder, rule, scalars[at], results[at], tape);
    elements.resize(shadows.size());
    for (size_t lane = 0; lane < shadows.size(); ++lane) elements[lane].push_back(shadows[lane]);
  }
  Values vectors;
  for (const Values& each : elements) vectors.push_back(make_vector(builder, result->type, each));
  return vectors;
}

Values apply_curvature(Builder& builder, std::string_view rule,
                       const std::vector<RuleOperand>& operands, const Values& arguments,
                       Value* tape) {
  // These are the derivatives by x and x, by x and y, and by y and y.
  Value* seconds = call_runtime(builder, fmt::format("curvature_{}", rule), arguments);
  const Type type = arguments.front()->type;
  const Values by_x = combine(builder, operands, seconds, 0, type, tape);
  const Values by_y = combine(builder, operands, seconds, 1, type, tape);
  Values shadows;
  for (size_t lane = 0; lane < by_x.size(); ++lane)
    shadows.push_back(builder.tuple({by_x[lane], by_y[lane], zero_of(builder, type)}));
  return shadows;
}

}  // namespace whittle::sil::autodiff
