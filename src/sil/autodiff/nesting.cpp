#include "sil/autodiff/nesting.h"

#include <algorithm>

#include "sil/ir/scan.h"

namespace whittle::sil::autodiff {
namespace {

/// Rules whose partial derivatives change only in steps.
constexpr std::string_view kLinearRules[] = {"add",       "subtract",     "negate",  "convert",
                                             "step",      "abs",          "min",     "max",
                                             "remainder", "remainder_of", "copysign"};

bool is_generated_as(const Function& function, std::string_view suffix) {
  return function.linkage == "private" && function.name.starts_with("whittle") &&
         function.name.ends_with(suffix);
}

bool is_derivative(const Function& function) {
  return is_generated_as(function, "_forward") || is_generated_as(function, "_reverse");
}

bool ends_recording(const Function& function) {
  return function.name.starts_with("$s11WhittleDiff14_LinearizationC8recorded");
}

}  // namespace

bool awaits_body(const Function& function) {
  return !function.has_body() && is_derivative(function);
}

std::optional<CallInfo> classify_generated(const Function& callee) {
  if (is_generated_as(callee, "_clear") || ends_recording(callee))
    return CallInfo{CallKind::Structural};
  std::string_view name = callee.name;
  if (!consume(name, "whittle_")) return std::nullopt;
  if (name == "scale") return CallInfo{CallKind::Rule, "multiply"};
  if (name == "convert_tangent") return CallInfo{CallKind::Rule, "convert"};
  if (name == "begin_recording" || name == "curvature_multiply" || name == "curvature_fma")
    return CallInfo{CallKind::Constant};
  if (name == "record" || name == "reshape" || name == "linearized_value" ||
      name.starts_with("select_")) {
    return CallInfo{CallKind::Structural};
  }
  if (consume(name, "linearized_")) return CallInfo{CallKind::Sweep, name};
  if (!consume(name, "rule_")) return std::nullopt;
  const bool is_linear = std::ranges::count(kLinearRules, name) > 0;
  return CallInfo{is_linear ? CallKind::Constant : CallKind::Partials, name};
}

bool only_steers(const Instruction& call, size_t operand) {
  const Instruction* reference = call.callee()->defined_by(Op::function_ref);
  std::string_view name = reference ? reference->symbol() : std::string_view();
  if (!consume(name, "whittle_")) return false;
  // The numbers of steps.
  if (name == "record") return call.parameter_of(operand).type.text() == "Int";
  if (name.starts_with("select_")) return operand + 1 == call.operands().size();
  // A curvature accounts for the result, and no rule's partial derivatives depend on its `z`.
  return name.starts_with("rule_") && operand > 2;
}

std::string_view describe_nested_loss(const Function& callee) {
  if (callee.name.starts_with("whittle_curvature_") || callee.name.starts_with("whittle_sweep_"))
    return "this second derivative once more";
  if (callee.name.starts_with("whittle_custom_")) return "a derivative that is written by hand";
  const bool is_part = callee.name.starts_with("$s11WhittleDiff") || is_derivative(callee);
  return is_part ? "this use of a derivative" : "";
}

}  // namespace whittle::sil::autodiff
