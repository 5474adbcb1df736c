#include "sil/autodiff/requirements.h"

#include <algorithm>

#include "sil/autodiff/leaves.h"
#include "sil/autodiff/vectors.h"
#include "sil/ir/scan.h"

namespace whittle::sil::autodiff {
namespace {

// clang-format off
constexpr std::pair<std::string_view, std::string_view> kWitnessRules[] = {
    {R"(AdditiveArithmetic."+")", "add"}, {R"(AdditiveArithmetic."+=")", "add"},
    {R"(AdditiveArithmetic."-")", "subtract"}, {R"(AdditiveArithmetic."-=")", "subtract"},
    {R"(Numeric."*")", "multiply"}, {R"(Numeric."*=")", "multiply"},
    {R"(FloatingPoint."/")", "divide"}, {R"(FloatingPoint."/=")", "divide"},
    {R"(SignedNumeric."-")", "negate"}, {"SignedNumeric.negate", "negate"},
    {"Numeric.magnitude!getter", "abs"},
    {"FloatingPoint.squareRoot", "sqrt"}, {"FloatingPoint.formSquareRoot", "sqrt"},
    {"FloatingPoint.addingProduct", "fma"}, {"FloatingPoint.addProduct", "fma"},
    {"FloatingPoint.rounded", "step"}, {"FloatingPoint.round", "step"},
    {"FloatingPoint.remainder", "remainder_of"}, {"FloatingPoint.formRemainder", "remainder_of"},
    {"FloatingPoint.truncatingRemainder", "remainder_of"},
    {"FloatingPoint.formTruncatingRemainder", "remainder_of"},
    {"FloatingPoint.minimum", "min"}, {"FloatingPoint.maximum", "max"}};

constexpr std::string_view kNumberProtocols[] = {
    "AdditiveArithmetic", "Numeric", "SignedNumeric", "FloatingPoint", "BinaryFloatingPoint",
    "Strideable", "ExpressibleByIntegerLiteral", "ExpressibleByFloatLiteral",
    "_ExpressibleByBuiltinIntegerLiteral", "_ExpressibleByBuiltinFloatLiteral"};

/// Requirements of sequences and vectors, by what they do.
constexpr std::string_view kMovingRequirements[] = {
    "Sequence.makeIterator", "Collection.makeIterator", "IteratorProtocol.next",
    "Collection.subscript!getter", "MutableCollection.subscript!getter",
    "MutableCollection.subscript!setter", "MutableCollection.swapAt",
    "RangeReplaceableCollection.reserveCapacity",
    "SIMDStorage.subscript!getter", "SIMDStorage.subscript!setter"};
constexpr std::string_view kYieldingRequirements[] = {
    "Collection.subscript!read", "BidirectionalCollection.subscript!read",
    "RandomAccessCollection.subscript!read", "RangeReplaceableCollection.subscript!read",
    "MutableCollection.subscript!read", "MutableCollection.subscript!modify",
    "SIMDStorage.subscript!modify"};
constexpr std::string_view kCountingMembers[] = {
    "count", "isEmpty", "startIndex", "endIndex", "indices", "index", "formIndex", "distance",
    "underestimatedCount", "scalarCount"};
constexpr std::string_view kCollectionProtocols[] = {
    "Sequence", "Collection", "BidirectionalCollection", "RandomAccessCollection", "SIMDStorage"};
// clang-format on

bool is_listed(std::string_view name, std::span<const std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

CallInfo classify_arithmetic(const Instruction& call, std::string_view member) {
  for (const auto& [known, rule] : kWitnessRules) {
    if (known == member) return {CallKind::Rule, rule};
  }
  // `init(_:)` takes a number between its result and its metatype.
  const bool converts = member == "BinaryFloatingPoint.init!allocator" &&
                        call.arguments().size() == 3 && is_scalar(call.arguments()[0]->type) &&
                        is_scalar(call.arguments()[1]->type);
  if (converts) return {CallKind::Rule, "convert"};
  const bool is_test =
      member.starts_with("FloatingPoint.is") || member == "FloatingPoint.sign!getter";
  return {is_test ? CallKind::Constant : CallKind::Opaque};
}

}  // namespace

CallInfo classify_requirement(const Instruction& call) {
  const Instruction* method = call.callee()->defined_by(Op::witness_method);
  if (!method) return {CallKind::Dynamic};
  const Type self = method->types.front();
  const std::string_view member = method->member();
  const std::string_view protocol = member.substr(0, member.find('.'));
  // The witness for a type or a protocol of the user's may do anything.
  const TypeTable& types = call.function().module().types;
  if (types.is_declared(self.name()) || types.is_declared(protocol)) return {CallKind::Dynamic};

  if (is_numeric(self) && (protocol == "Comparable" || protocol == "Equatable"))
    return {CallKind::Constant};
  if (is_numeric(self) && member == "Differentiable.move") return {CallKind::Rule, "add"};
  if (is_scalar(self) ? is_listed(protocol, kNumberProtocols)
                      : is_vector(self) && protocol == "AdditiveArithmetic")
    return classify_arithmetic(call, member);
  const bool is_container = protocol == "SIMDStorage" ? is_vector(self) : can_shadow_sequence(self);
  if (!is_container) return {CallKind::Dynamic};
  if (is_listed(member, kMovingRequirements)) return {CallKind::Structural};
  if (is_listed(member, kYieldingRequirements) && call.is(Op::begin_apply))
    return {CallKind::Element};
  const bool counts =
      is_listed(protocol, kCollectionProtocols) && is_listed(method->field(), kCountingMembers);
  return {counts ? CallKind::Constant : CallKind::Dynamic};
}

}  // namespace whittle::sil::autodiff
