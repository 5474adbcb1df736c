#include "sil/autodiff/primitives.h"

#include <algorithm>

#include "sil/autodiff/hand_written.h"
#include "sil/autodiff/leaves.h"
#include "sil/autodiff/nesting.h"
#include "sil/autodiff/requirements.h"
#include "sil/autodiff/vectors.h"
#include "sil/ir/scan.h"
#include "sil/ir/symbols.h"

namespace whittle::sil::autodiff {
namespace {

// clang-format off
/// C functions and LLVM intrinsics that have a rule of their own name.
constexpr std::string_view kNamedRules[] = {
    "fma", "remainder", "copysign", "sqrt", "cbrt", "hypot", "pow", "exp", "exp2", "expm1", "log",
    "log2", "log10", "log1p", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh",
    "tanh", "asinh", "acosh", "atanh", "erf", "erfc"};

/// Other builtins, C functions and Swift functions, with their rules.
constexpr std::pair<std::string_view, std::string_view> kRules[] = {
    {"fadd", "add"}, {"fsub", "subtract"}, {"fmul", "multiply"}, {"fdiv", "divide"},
    {"fneg", "negate"}, {"frem", "remainder"}, {"fmod", "remainder"}, {"squareRoot", "sqrt"},
    {"FloatingPoint.truncatingRemainder(dividingBy:)", "remainder_of"},
    {"FloatingPoint.remainder(dividingBy:)", "remainder_of"},
    {"Double.formTruncatingRemainder(dividingBy:)", "remainder_of"},
    {"Float.formTruncatingRemainder(dividingBy:)", "remainder_of"},
    {"Double.formRemainder(dividingBy:)", "remainder_of"},
    {"Float.formRemainder(dividingBy:)", "remainder_of"},
    {"FloatingPoint.addingProduct(_:_:)", "fma"}, {"FloatingPoint.squareRoot()", "sqrt"},
    {"fpext", "convert"}, {"fptrunc", "convert"},
    {"Double.init(_:)", "convert"}, {"Float.init(_:)", "convert"},
    {"Double.init<A>(_:)", "convert"}, {"Float.init<A>(_:)", "convert"},
    {"BinaryFloatingPoint.init<A>(_:)", "convert"},
    {"floor", "step"}, {"ceil", "step"}, {"trunc", "step"}, {"round", "step"}, {"rint", "step"},
    {"nearbyint", "step"},
    {"fabs", "abs"}, {"abs<A>(_:)", "abs"},
    {"Double.magnitude.getter", "abs"}, {"Float.magnitude.getter", "abs"},
    {"fmin", "min"}, {"min<A>(_:_:)", "min"}, {"min<A>(_:_:_:_:)", "min"},
    {"static FloatingPoint.minimum(_:_:)", "min"},
    {"fmax", "max"}, {"max<A>(_:_:)", "max"}, {"max<A>(_:_:_:_:)", "max"},
    {"static FloatingPoint.maximum(_:_:)", "max"}};

/// Structural members of Array and ArraySlice.
constexpr std::string_view kArrayMembers[] = {
    "subscript.getter", "subscript.setter", "count.getter", "startIndex.getter", "endIndex.getter",
    "init(repeating:count:)", "init<A>(_:)", "init(arrayLiteral:)", "append(_:)",
    "append<A>(contentsOf:)", "insert(_:at:)", "remove(at:)", "removeAll(keepingCapacity:)",
    "reserveCapacity(_:)", "replaceSubrange<A>(_:with:)", "+ infix(_:_:)", "+= infix(_:_:)"};

/// Members of the library's sequence protocols and views, which are structural on its own sequences.
constexpr std::string_view kSequenceMembers[] = {
    "makeIterator()", "next()", "Iterator.next()", "enumerated()", "reversed()", "reverse()",
    "subscript.getter", "indices.getter", "count.getter", "isEmpty.getter", "first.getter",
    "last.getter", "dropFirst(_:)", "dropLast(_:)", "prefix(_:)", "suffix(_:)", "swapAt(_:_:)",
    "removeFirst()", "removeLast()", "popLast()", "removeFirst(_:)", "removeLast(_:)",
    "prefix(upTo:)", "prefix(through:)", "suffix(from:)", "removeSubrange(_:)",
    "insert<A>(contentsOf:at:)"};

/// Members of the SIMD types that swiftc does not inline, and that only move lanes.
constexpr std::string_view kSimdMembers[] = {
    "init(_:_:)", "init(arrayLiteral:)", "init(repeating:)", "init(lowHalf:highHalf:)",
    "subscript.getter", "subscript.setter"};
constexpr std::string_view kLaneBuiltins[] = {
    "extractelement", "insertelement", "shufflevector", "select"};

constexpr std::pair<std::string_view, std::string_view> kSelections[] = {
    {"Sequence<>.min()", "select_min"}, {"Sequence<>.max()", "select_max"},
    {"Sequence<>.sorted()", "select_sorted"},
    // These find only positions, which have no derivative.
    {"Collection<>.firstIndex(of:)", ""}, {"BidirectionalCollection<>.lastIndex(of:)", ""}};

constexpr std::string_view kStructuralFunctions[] = {
    "whittle_append_if", "whittle_append_some", "whittle_append_all",
    "whittle_elements", "whittle_count", "whittle_element", "whittle_append", "$ss4swapyyxz_xztRi_zlF",
    "$ss4swapyyxz_xztlF"};

/// C functions without a rule from which nothing can be read back.
constexpr std::string_view kStatelessCFunctions[] = {
    "tgamma", "j0", "j1", "jn", "y0", "y1", "yn", "fdim", "ldexp", "scalbn", "logb", "ilogb",
    "nextafter", "lround", "llround", "lrint", "llrint", "puts", "putchar", "vprintf"};

constexpr std::string_view kToolchainModules[] = {
    "Foundation", "FoundationEssentials", "FoundationInternationalization", "Glibc", "_Concurrency",
    "_StringProcessing"};
// clang-format on

bool is_one_of(std::string_view name, std::span<const std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

std::string_view find_rule(std::string_view name) {
  const auto* named = std::ranges::find(kNamedRules, name);
  if (named != std::end(kNamedRules)) return *named;
  for (const auto& [known, rule] : kRules) {
    if (known == name) return rule;
  }
  return {};
}

/// What the toolchain's other modules add to standard types, such as `String(format:)`. These keep
/// nothing, unless in a file.
bool is_toolchain_extension(const Function& function) {
  if (!function.name.starts_with("$ss") && !function.name.starts_with("$sS")) return false;
  return is_one_of(defining_module(function.name), kToolchainModules);
}

/// The function's name in C, or nothing.
std::string_view c_name(const Function& function) {
  for (std::string_view attribute : function.attributes) {
    if (!consume(attribute, "asmname \"")) continue;
    consume(attribute, "_stdlib_");
    return attribute.substr(0, attribute.find('"'));
  }
  return {};
}

std::string_view rule_of(const Function& function) {
  if (const std::string_view name = c_name(function); !name.empty()) {
    const std::string_view rule = find_rule(name);
    return rule.empty() && name.ends_with('f') ? find_rule(name.substr(0, name.size() - 1)) : rule;
  }
  std::string_view name = function.display_name;
  consume(name, "specialized ");
  return find_rule(name);
}

CallInfo classify_builtin(const Instruction& builtin) {
  std::string_view name = builtin.quoted();
  if (name.starts_with("fcmp_") || name.starts_with("cmp_")) return {CallKind::Constant};
  if (is_one_of(name.substr(0, name.find('_')), kLaneBuiltins) &&
      is_numeric(builtin.result()->type)) {
    return {CallKind::Structural};
  }
  consume(name, "int_");
  const std::string_view rule = find_rule(name.substr(0, name.find('_')));
  if (rule.empty() || !is_scalar(builtin.result()->type)) return {CallKind::Opaque};
  return {CallKind::Rule, rule};
}

CallKind classify_collection_call(const Instruction& call, std::string_view name) {
  consume(name, "static ");
  const std::vector<Type> types = call.substitutions();
  if (types.empty()) return CallKind::Opaque;
  const std::string_view owner = name.substr(0, name.find('.'));
  const std::string_view member = name.substr(std::min(owner.size() + 1, name.size()));
  const bool is_array = owner == "Array" || owner == "ArraySlice";
  if (call.is(Op::begin_apply)) {
    return is_array && member == "subscript.modify" ? CallKind::Element : CallKind::Opaque;
  }
  bool is_structural = false;
  if (is_array) {
    is_structural =
        is_one_of(member, kArrayMembers) && (types.size() == 1 || can_shadow_sequence(types[1]));
  } else if (name == "zip<A, B>(_:_:)" || owner == "Zip2Sequence") {
    is_structural = std::ranges::all_of(types, can_shadow_sequence);
  } else {
    is_structural = is_one_of(member, kSequenceMembers) && can_shadow_sequence(types[0]) &&
                    (member.find('<') == npos || can_shadow_sequence(types[1]));
  }
  return is_structural && call.is(Op::apply) ? CallKind::Structural : CallKind::Opaque;
}

CallInfo classify_simd_call(const Instruction& call, std::string_view name) {
  // These two are not inlined for the vectors that are AdditiveArithmetic.
  const bool adds = name == "static SIMD<>.+= infix(_:_:)";
  if ((adds || name == "static SIMD<>.-= infix(_:_:)") &&
      std::ranges::all_of(call.arguments().first(2), is_vector, &Value::type)) {
    return {CallKind::Rule, adds ? "add" : "subtract"};
  }
  const size_t dot = name.find('.');
  if (!name.starts_with("SIMD") || dot == npos || !call.is(Op::apply)) return {};
  const std::string_view member = name.substr(dot + 1);
  if (member == "init<A>(_:)") {
    const std::vector<Type> types = call.substitutions();
    if (name.substr(0, dot) == "SIMD")
      return {can_shadow_sequence(types.back()) ? CallKind::Structural : CallKind::Opaque};
    const bool converts = is_vector(rule_result(call)->type) && rule_operands(call).size() == 1;
    return converts ? CallInfo{CallKind::Rule, "convert"} : CallInfo{};
  }
  const bool is_half = member.ends_with("Half.getter") || member.ends_with("Half.setter");
  return {is_half || is_one_of(member, kSimdMembers) ? CallKind::Structural : CallKind::Opaque};
}

/// Whether it is the library's `move(by:)` on a scalar or a vector.
bool moves_number(const Instruction& call, const Function& callee) {
  return callee.display_name.ends_with(".move(by:)") &&
         defining_module(callee.name) == "_Differentiation" &&
         std::ranges::all_of(call.arguments(), is_numeric, &Value::type);
}

/// The first argument that is passed in this way, or null.
Value* find_argument(const Instruction& call, Convention convention) {
  for (size_t index = 1; call.is(Op::apply) && index < call.operands().size(); ++index) {
    if (call.parameter_of(index).convention == convention) return call.operand(index);
  }
  return nullptr;
}

bool has_semantics(const Function* function, std::string_view name) {
  return function && function->has("_semantics \"" + std::string(name) + '"');
}

}  // namespace

bool is_standard(const Function& function) {
  if (!is_library(function)) return false;
  const std::string module = defining_module(function.name);
  return module == kStandardModule || module == kClangModule;
}

bool is_stateless_c_function(const Function& function) {
  const std::string_view name = c_name(function);
  return !name.empty() && (!rule_of(function).empty() || is_one_of(name, kStatelessCFunctions) ||
                           (name.ends_with('f') &&
                            is_one_of(name.substr(0, name.size() - 1), kStatelessCFunctions)));
}

CallInfo classify(const Instruction& call) {
  if (call.is(Op::builtin)) return classify_builtin(call);
  const Function* callee = call.direct_callee();
  if (!callee) return classify_requirement(call);
  if (const std::optional<CallInfo> generated = classify_generated(*callee)) return *generated;
  if (const std::optional<CallInfo> known = classify_stand_in_call(call)) return *known;
  if (has_no_derivative(*callee)) return {CallKind::Constant};
  if (call.is(Op::apply) && only_moves_tangents(*callee)) return {CallKind::Structural};
  if (!is_library(*callee)) {
    return {callee->has_body() && callee->is_ossa() ? CallKind::Direct : CallKind::Dynamic};
  }
  if (callee->name == "whittle_without_derivative") return {CallKind::Constant};
  if (callee->name == "whittle_custom_value") return {CallKind::Custom};
  if (is_one_of(callee->name, kStructuralFunctions)) return {CallKind::Structural};
  if (has_semantics(callee, "array.finalize_intrinsic")) return {CallKind::Literal};
  if (moves_number(call, *callee)) return {CallKind::Rule, "add"};
  if (is_standard(*callee)) {
    // This handles only rounding rules that do not exist yet.
    if (callee->display_name.ends_with("._roundSlowPath(_:)")) return {CallKind::Constant};
    const std::string_view rule = rule_of(*callee);
    if (!rule.empty() && call.is(Op::apply) && is_scalar(rule_result(call)->type)) {
      return {CallKind::Rule, rule};
    }
    for (const auto& [name, selection] : kSelections) {
      if (name != callee->display_name) continue;
      const Type sequence = call.substitutions().front();
      if (is_library_sequence(sequence) && is_scalar(sequence.elements().front())) {
        return {selection.empty() ? CallKind::Constant : CallKind::Selection, selection};
      }
    }
    const CallInfo simd = classify_simd_call(call, callee->display_name);
    if (simd.kind != CallKind::Opaque) return simd;
    const CallKind kind = classify_collection_call(call, callee->display_name);
    if (kind != CallKind::Opaque) return {kind};
  }
  // swiftc inlines these unless they are passed as values, as in `reduce(0, +)`.
  const bool is_shown = callee->has("transparent") && callee->has_body() && is_ordinary(*callee);
  if (is_shown) return {CallKind::Direct};
  // Another Swift module may keep an argument and hand it back later.
  const bool is_foreign =
      callee->name.starts_with("$s") && !is_standard(*callee) && !is_toolchain_extension(*callee);
  return {is_foreign ? CallKind::Dynamic : CallKind::Opaque};
}

bool joins_halves(const Instruction& cast) {
  const Type pair = cast.operand()->type.object();
  const Type whole = cast.result()->type.object();
  const auto is_half = [&](Type half) {
    return is_vector(half) && std::ranges::equal(half.elements(), whole.elements());
  };
  return is_simd(whole) && pair.kind() == TypeKind::Tuple && pair.elements().size() == 2 &&
         std::ranges::all_of(pair.elements(), is_half);
}

Value* rule_result(const Instruction& call) {
  for (const Convention convention : {Convention::Out, Convention::Inout}) {
    if (Value* address = find_argument(call, convention)) return address;
  }
  return call.result();
}

std::vector<Value*> rule_operands(const Instruction& call) {
  const bool skips_result = find_argument(call, Convention::Out) != nullptr;
  std::vector<Value*> operands;
  for (Value* operand : call.operands().subspan(skips_result ? 2 : 0)) {
    if (is_numeric(operand->type)) operands.push_back(operand);
  }
  return operands;
}

std::vector<const Instruction*> literal_prologue(const Value* storage) {
  std::vector<const Instruction*> steps;
  for (const Op op : {Op::ref_tail_addr, Op::struct_extract, Op::struct_extract, Op::begin_borrow,
                      Op::destructure_tuple, Op::apply}) {
    const Instruction* step = storage->defined_by(op);
    if (!step) return {};
    steps.insert(steps.begin(), step);
    storage = step->operand();
  }
  if (!has_semantics(steps.front()->direct_callee(), "array.uninitialized_intrinsic")) return {};
  return steps;
}

bool abandons_literal(const Instruction& call) {
  return call.is(Op::apply) && has_semantics(call.direct_callee(), "array.dealloc_uninitialized");
}

Value* literal_storage(const Instruction& finish) {
  Value* value = finish.arguments().front();
  for (const Op op :
       {Op::begin_borrow, Op::struct_extract, Op::struct_extract, Op::ref_tail_addr}) {
    const auto use =
        std::ranges::find_if(value->uses(), [&](const Use& each) { return each.user->is(op); });
    if (use == value->uses().end()) return nullptr;
    value = use->user->result();
  }
  return value;
}

}  // namespace whittle::sil::autodiff
