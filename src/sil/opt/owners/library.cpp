#include "sil/opt/owners/library.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sil/ir/hidden_types.h"
#include "sil/ir/scan.h"
#include "sil/ir/symbols.h"
#include "sil/text/parser.h"

namespace whittle::sil::owners {
namespace {

constexpr std::string_view kJoinStrings = "$sSS1poiyS2S_SStFZ";
constexpr std::string_view kJoinArrays = "$sSa1poiySayxGAB_ABtFZ";

// clang-format off
/// By the start of the symbol.
constexpr std::pair<std::string_view, Operation> kOperations[] = {
    {"$ss27_allocateUninitializedArray", Operation::Literal},
    {"$ss27_finalizeUninitializedArray", Operation::Literal},
    {"$sS2ayxGycfC", Operation::Literal},
    {"$sSa5countSivg", Operation::Count},
    {"$sSa8endIndexSivg", Operation::Count},
    {"$ss15ContiguousArrayV5countSivg", Operation::Count},
    {"$sSD5countSivg", Operation::Count},
    {"$sSh5countSivg", Operation::Count},
    {"$ss10ArraySliceV5countSivg", Operation::Count},
    {"$sSlsE7isEmptySbvg", Operation::IsEmpty},
    {"$sSD7isEmptySbvg", Operation::Count},
    {"$sSh7isEmptySbvg", Operation::Count},
    {"$sSlsE5first7ElementQzSgvg", Operation::EndElement},
    {"$sSKsE4last7ElementQzSgvg", Operation::EndElement},
    {"$sSS21_builtinStringLiteral", Operation::Pure},
    {"$sSJ38_builtinExtendedGraphemeClusterLiteral", Operation::Pure},
    {"$sSS5countSivg", Operation::Pure},
    {"$sSS4utf8SS8UTF8ViewVvg", Operation::Pure},
    {"$sSS8UTF8ViewV5countSivg", Operation::Pure},
    {"$sSa6appendyyxnF", Operation::Grow},
    {"$sSa6append10contentsOf", Operation::Grow},
    {"$sSa2peoiyySayxGz_ABtFZ", Operation::Grow},
    {"$sSa6insert_2atyxn_SitF", Operation::Grow},
    {"$sSa15reserveCapacityyySiF", Operation::Grow},
    {"$ss15ContiguousArrayV6appendyyxnF", Operation::Grow},
    {kJoinStrings, Operation::Join},
    {kJoinArrays, Operation::Join},
    {"$sSmsE1poiyxx_qd__tSTRd__7Element", Operation::Join},
    {"$sSmsE1poiyxx_qd__tSmRd__7Element", Operation::Join},
    {"$sSh5uniony", Operation::Merge},
    {"$sSh19symmetricDifferencey", Operation::Merge},
    {"$sSD7merging_16uniquingKeysWith", Operation::Merge},
    {"$sSTsE6reduceyqd__qd___qd__qd___7ElementQztKXEtKlF", Operation::Reduce},
    {"$ss4swapyyxz_xzt", Operation::Swap},
    {"$sSayxSicig", Operation::GetElement},
    {"$ss15ContiguousArrayVyxSicig", Operation::GetElement},
    {"$ss10ArraySliceVyxSicig", Operation::GetElement},
    {"$sSayxSiciM", Operation::ModifyElement},
    {"$ss15ContiguousArrayVyxSiciM", Operation::ModifyElement},
    {"$ss10ArraySliceVyxSiciM", Operation::ModifyElement},
    {"$sSDyq_Sgxcig", Operation::GetEntry},
    {"$sSD_7defaultq_x_q_yXKtcig", Operation::GetDefault},
    {"$sSDyq_SgxciM", Operation::ModifyEntry},
    {"$sSD_7defaultq_x_q_yXKtciM", Operation::ModifyDefault},
    {"$sSDyq_Sgxcis", Operation::SetEntry},
    {"$sSD11updateValue_6forKeyq_Sgq_n_xtF", Operation::UpdateEntry},
};
// clang-format on

struct Container {
  std::string_view name;
  LibraryFunction initializer;
};

constexpr Container kContainers[] = {
    {"Array",
     {"$sS2ayxGycfC",
      "@convention(method) <τ_0_0> (@thin Array<τ_0_0>.Type) -> @owned Array<τ_0_0>"}},
    {"ContiguousArray",
     {"$ss15ContiguousArrayVAByxGycfC",
      "@convention(method) <τ_0_0> (@thin ContiguousArray<τ_0_0>.Type) -> @owned "
      "ContiguousArray<τ_0_0>"}},
    {"ArraySlice",
     {"$ss10ArraySliceVAByxGycfC",
      "@convention(method) <τ_0_0> (@thin ArraySlice<τ_0_0>.Type) -> @owned "
      "ArraySlice<τ_0_0>"}},
    {"String", {"$sS2SycfC", "@convention(method) (@thin String.Type) -> @owned String"}},
    {"Set",
     {"$sS2hyxGycfC",
      "@convention(method) <τ_0_0 where τ_0_0 : Hashable> (@thin Set<τ_0_0>.Type) -> @owned"
      " Set<τ_0_0>"}},
    {"Dictionary",
     {"$sS2Dyxq_GycfC",
      "@convention(method) <τ_0_0, τ_0_1 where τ_0_0 : Hashable> (@thin Dictionary<τ_0_0, "
      "τ_0_1>.Type) -> @owned Dictionary<τ_0_0, τ_0_1>"}},
};

constexpr ElementAccessors kElementAccessors[] = {
    {{"$sSayxSicig", "@convention(method) <τ_0_0> (Int, @guaranteed Array<τ_0_0>) -> @out τ_0_0"},
     {"$sSayxSiciM",
      "@yield_once @convention(method) <τ_0_0> (Int, @inout Array<τ_0_0>) "
      "-> @yields @inout τ_0_0"}},
    {{"$ss15ContiguousArrayVyxSicig",
      "@convention(method) <τ_0_0> (Int, @guaranteed ContiguousArray<τ_0_0>) -> @out τ_0_0"},
     {"$ss15ContiguousArrayVyxSiciM",
      "@yield_once @convention(method) <τ_0_0> (Int, @inout ContiguousArray<τ_0_0>) "
      "-> @yields @inout τ_0_0"}},
    {{"$ss10ArraySliceVyxSicig",
      "@convention(method) <τ_0_0> (Int, @guaranteed ArraySlice<τ_0_0>) -> @out τ_0_0"},
     {"$ss10ArraySliceVyxSiciM",
      "@yield_once @convention(method) <τ_0_0> (Int, @inout ArraySlice<τ_0_0>) "
      "-> @yields @inout τ_0_0"}},
};

constexpr LibraryFunction kAppendString = {
    "$sSS2peoiyySSz_SStFZ",
    "@convention(method) (@inout String, @guaranteed String, @thin String.Type) -> ()"};
constexpr LibraryFunction kAppendArray = {
    "$sSa2peoiyySayxGz_ABtFZ",
    "@convention(method) <τ_0_0> (@inout Array<τ_0_0>, @guaranteed Array<τ_0_0>, @thin "
    "Array<τ_0_0>.Type) -> ()"};
constexpr LibraryFunction kAppendSequence = {
    "$sSmsE2peoiyyxz_qd__tSTRd__7ElementQyd__ABRtzlFZ",
    "@convention(method) <τ_0_0 where τ_0_0 : RangeReplaceableCollection><τ_1_0 where "
    "τ_1_0 : Sequence, τ_0_0.Element == τ_1_0.Element> (@inout τ_0_0, @in_guaranteed "
    "τ_1_0, @thick τ_0_0.Type) -> ()"};

std::string_view symbol_of(const Instruction& call) {
  const Instruction* reference = call.callee()->defined_by(Op::function_ref);
  return reference ? reference->symbol() : std::string_view();
}

}  // namespace

const LibraryFunction kIndexForKey = {
    "$sSD5index6forKeySD5IndexVyxq__GSgx_tF",
    "@convention(method) <τ_0_0, τ_0_1 where τ_0_0 : Hashable> (@in_guaranteed τ_0_0, "
    "@guaranteed Dictionary<τ_0_0, τ_0_1>) -> Optional<Dictionary<τ_0_0, τ_0_1>.Index>"};
const LibraryFunction kGetValues = {
    "$sSD6valuesSD6ValuesVyxq__Gvg",
    "@convention(method) <τ_0_0, τ_0_1 where τ_0_0 : Hashable> (@guaranteed "
    "Dictionary<τ_0_0, τ_0_1>) -> @owned Dictionary<τ_0_0, τ_0_1>.Values"};
const LibraryFunction kGetValue = {
    "$sSD6ValuesVyq_SD5IndexVyxq__Gcig",
    "@convention(method) <τ_0_0, τ_0_1 where τ_0_0 : Hashable> (Dictionary<τ_0_0, "
    "τ_0_1>.Index, @guaranteed Dictionary<τ_0_0, τ_0_1>.Values) -> @out τ_0_1"};
const LibraryFunction kModifyValues = {
    "$sSD6valuesSD6ValuesVyxq__GvM",
    "@yield_once @convention(method) <τ_0_0, τ_0_1 where τ_0_0 : Hashable> (@inout "
    "Dictionary<τ_0_0, τ_0_1>) -> @yields @inout Dictionary<τ_0_0, τ_0_1>.Values"};
const LibraryFunction kModifyValue = {
    "$sSD6ValuesVyq_SD5IndexVyxq__GciM",
    "@yield_once @convention(method) <τ_0_0, τ_0_1 where τ_0_0 : Hashable> "
    "(Dictionary<τ_0_0, τ_0_1>.Index, @inout Dictionary<τ_0_0, τ_0_1>.Values) -> @yields "
    "@inout τ_0_1"};
const LibraryFunction kReduceInto = {
    "$sSTsE6reduce4into_qd__qd__n_yqd__z_7ElementQztKXEtKlF",
    "@convention(method) <τ_0_0 where τ_0_0 : Sequence><τ_1_0> (@in τ_1_0, @guaranteed "
    "@noescape @callee_guaranteed @substituted <τ_0_0, τ_0_1> (@inout τ_0_0, "
    "@in_guaranteed τ_0_1) -> @error any Error for <τ_1_0, τ_0_0.Element>, @in_guaranteed"
    " τ_0_0) -> (@out τ_1_0, @error any Error)"};

bool is_library_call(const Instruction& call) {
  const Function* callee = call.direct_callee();
  if (!callee) return false;
  // The symbol of a thunk starts with a type, which may be the library's though the code is not.
  const bool is_thunk = callee->name.ends_with("TW") || callee->name.ends_with("TR");
  return !is_thunk && callee->linkage != "private" && callee->linkage != "hidden" &&
         defining_module(callee->name) == kStandardModule;
}

Operation operation_of(const Instruction& instruction) {
  if (!is_call(instruction)) return Operation::Other;
  const std::string_view symbol = symbol_of(instruction);
  for (const auto& [start, operation] : kOperations) {
    if (symbol.starts_with(start)) return operation;
  }
  return Operation::Other;
}

Value* index_of(const Instruction& subscript) {
  const Operation operation = operation_of(subscript);
  const bool has_default =
      operation == Operation::GetDefault || operation == Operation::ModifyDefault;
  return subscript.operand(subscript.operands().size() - (has_default ? 3 : 2));
}

bool is_container(Type type, const Function& function) {
  // A function or a metatype is spelled in one way as a generic argument, and in another in SIL.
  const std::string_view text = type.text();
  if (text.find("->") != npos || text.find('@') != npos || mentions(text, "Type")) return false;
  return type.kind() == TypeKind::Nominal &&
         std::ranges::count(kContainers, type.name(), &Container::name) > 0 &&
         !function.module().types.is_declared(type.name()) && !mentions_hidden_type(type, function);
}

Type parameter_type(Use use) {
  const Instruction& call = *use.user;
  return call.function().module().types.substitute(
      call.parameter_of(use.index).type, call.callee_type().generic_names, call.substitutions());
}

std::string spell_substitutions(const std::vector<Type>& types) {
  std::string text;
  for (const Type type : types) text.append(text.empty() ? "<" : ", ").append(type.text());
  return text.empty() ? text : text + ">";
}

Value* LibraryFunction::reference(Builder& builder) const {
  Module& module = builder.block()->function().module();
  if (!module.find_function(symbol))
    parse_into(module, fmt::format("sil @{} : ${}\n", symbol, type));
  return builder.value(fmt::format("function_ref @{} : ${}", symbol, type));
}

const LibraryFunction& in_place_join(const Instruction& join) {
  if (symbol_of(join) == kJoinStrings) return kAppendString;
  return symbol_of(join) == kJoinArrays ? kAppendArray : kAppendSequence;
}

const ElementAccessors& element_accessors(const Instruction& subscript) {
  return *std::ranges::find_if(kElementAccessors, [&](const ElementAccessors& accessors) {
    const std::string_view symbol = symbol_of(subscript);
    return symbol.starts_with(accessors.get.symbol) || symbol.starts_with(accessors.modify.symbol);
  });
}

Value* make_empty(Builder& builder, Type container) {
  const Container& known = *std::ranges::find(kContainers, container.name(), &Container::name);
  Value* metatype = builder.value(fmt::format("metatype $@thin {}.Type", container.text()));
  return builder.apply(
      known.initializer.reference(builder), {metatype},
      spell_substitutions({container.elements().begin(), container.elements().end()}));
}

}  // namespace whittle::sil::owners
