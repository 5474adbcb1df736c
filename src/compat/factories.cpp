// The Create...Pass functions, each as a flag of the pass table.

#include <algorithm>
#include <array>
#include <charconv>

#include "compat/token.h"

/// The public header only names this type, so callers repeat its definition.
struct spvtools::opt::DescriptorSetAndBinding {
  uint32_t descriptor_set;
  uint32_t binding;
};

namespace spvtools {
namespace {

using Numbers = std::unordered_set<uint32_t>;
using std::to_string;
using whittle::compat::Token;
using whittle::compat::token;

Token flag(const char* name, std::string argument = {}) {
  return token({name, std::move(argument)});
}

Token analysis(const char* name, whittle::api::Analysis run) {
  return token({.flag = name, .analysis = std::move(run)});
}

/// Callers pass 0 for "always" and the largest number for "never".
std::string register_count(size_t count) {
  return to_string(std::clamp<size_t>(count, 1, INT32_MAX));
}

/// A flag whose value lists the items. An empty list asks for nothing.
template <typename Items, typename Spell>
Token flag_with_list(const char* name, const Items& items, const Spell& spell) {
  std::string list;
  for (const auto& item : items) list += (list.empty() ? "" : " ") + spell(item);
  return list.empty() ? CreateNullPass() : flag(name, list);
}

}  // namespace

// Without parameters.

Token CreateAmdExtToKhrPass() { return flag("--amd-ext-to-khr"); }
Token CreateBlockMergePass() { return flag("--merge-blocks"); }
Token CreateCCPPass() { return flag("--ccp"); }
Token CreateCFGCleanupPass() { return flag("--cfg-cleanup"); }
Token CreateCanonicalizeIdsPass() { return flag("--canonicalize-ids"); }
Token CreateCodeSinkingPass() { return flag("--code-sink"); }
Token CreateCombineAccessChainsPass() { return flag("--combine-access-chains"); }
Token CreateCompactIdsPass() { return flag("--compact-ids"); }
Token CreateConvertRelaxedToHalfPass() { return flag("--convert-relaxed-to-half"); }
Token CreateConvertToUntypedPass() { return flag("--convert-to-untyped"); }
Token CreateCopyPropagateArraysPass() { return flag("--copy-propagate-arrays"); }
Token CreateDeadBranchElimPass() { return flag("--eliminate-dead-branches"); }
Token CreateDeadInsertElimPass() { return flag("--eliminate-dead-inserts"); }
Token CreateDeadVariableEliminationPass() { return flag("--eliminate-dead-variables"); }
Token CreateDescriptorArrayScalarReplacementPass() {
  return flag("--descriptor-array-scalar-replacement");
}
Token CreateDescriptorCompositeScalarReplacementPass() {
  return flag("--descriptor-composite-scalar-replacement");
}
Token CreateDescriptorScalarReplacementPass() { return flag("--descriptor-scalar-replacement"); }
Token CreateEliminateDeadConstantPass() { return flag("--eliminate-dead-const"); }
Token CreateEliminateDeadFunctionsPass() { return flag("--eliminate-dead-functions"); }
Token CreateEliminateDeadInputComponentsSafePass() {
  return flag("--eliminate-dead-input-components");
}
Token CreateEliminateDeadMembersPass() { return flag("--eliminate-dead-members"); }
Token CreateEliminateDeadOutputComponentsPass() {
  return flag("--eliminate-dead-output-components");
}
Token CreateFixFuncCallArgumentsPass() { return flag("--fix-func-call-param"); }
Token CreateFixStorageClassPass() { return flag("--fix-storage-class"); }
Token CreateFlattenDecorationPass() { return flag("--flatten-decorations"); }
Token CreateFoldSpecConstantOpAndCompositePass() { return flag("--fold-spec-const-op-composite"); }
Token CreateFreezeSpecConstantValuePass() { return flag("--freeze-spec-const"); }
Token CreateGraphicsRobustAccessPass() { return flag("--graphics-robust-access"); }
Token CreateIfConversionPass() { return flag("--if-conversion"); }
Token CreateInlineExhaustivePass() { return flag("--inline-entry-points-exhaustive"); }
Token CreateInlineOpaquePass() { return flag("--inline-entry-points-opaque"); }
Token CreateInsertExtractElimPass() { return flag("--eliminate-insert-extract"); }
Token CreateInterfaceVariableScalarReplacementPass() {
  return flag("--interface-variable-scalar-replacement");
}
Token CreateInterpolateFixupPass() { return flag("--interpolate-fixup"); }
Token CreateInvocationInterlockPlacementPass() { return flag("--dedupe-interlock-invocation"); }
Token CreateLegalizeMultidimArrayPass() { return flag("--legalize-multidim-array"); }
Token CreateLocalAccessChainConvertPass() { return flag("--convert-local-access-chains"); }
Token CreateLocalMultiStoreElimPass() { return flag("--eliminate-local-multi-store"); }
Token CreateLocalRedundancyEliminationPass() { return flag("--local-redundancy-elimination"); }
Token CreateLocalSingleBlockLoadStoreElimPass() { return flag("--eliminate-local-single-block"); }
Token CreateLocalSingleStoreElimPass() { return flag("--eliminate-local-single-store"); }
Token CreateLoopInvariantCodeMotionPass() { return flag("--loop-invariant-code-motion"); }
Token CreateLoopPeelingPass() { return flag("--loop-peeling"); }
Token CreateLoopUnswitchPass() { return flag("--loop-unswitch"); }
Token CreateMergeReturnPass() { return flag("--merge-return"); }
Token CreateOpExtInstWithForwardReferenceFixupPass() { return flag("--fix-opextinst-opcodes"); }
Token CreatePrivateToLocalPass() { return flag("--private-to-local"); }
Token CreateRedundancyEliminationPass() { return flag("--redundancy-elimination"); }
Token CreateRelaxFloatOpsPass() { return flag("--relax-float-ops"); }
Token CreateRemoveDontInlinePass() { return flag("--remove-dont-inline"); }
Token CreateRemoveDuplicatesPass() { return flag("--remove-duplicates"); }
Token CreateRemoveUnusedInterfaceVariablesPass() {
  return flag("--remove-unused-interface-variables");
}
Token CreateReplaceDescArrayAccessUsingVarIndexPass() {
  return flag("--replace-desc-array-access-using-var-index");
}
Token CreateReplaceInvalidOpcodePass() { return flag("--replace-invalid-opcode"); }
Token CreateResolveBindingConflictsPass() { return flag("--resolve-binding-conflicts"); }
Token CreateSSARewritePass() { return flag("--ssa-rewrite"); }
Token CreateSimplificationPass() { return flag("--simplify-instructions"); }
Token CreateSplitCombinedImageSamplerPass() { return flag("--split-combined-image-sampler"); }
Token CreateSpreadVolatileSemanticsPass() { return flag("--spread-volatile-semantics"); }
Token CreateStrengthReductionPass() { return flag("--strength-reduction"); }
Token CreateStripDebugInfoPass() { return flag("--strip-debug"); }
Token CreateStripNonSemanticInfoPass() { return flag("--strip-nonsemantic"); }
Token CreateStripReflectInfoPass() { return flag("--strip-reflect"); }
Token CreateTrimCapabilitiesPass() { return flag("--trim-capabilities"); }
Token CreateUnifyConstantPass() { return flag("--unify-const"); }
Token CreateUpgradeMemoryModelPass() { return flag("--upgrade-memory-model"); }
Token CreateVectorDCEPass() { return flag("--vector-dce"); }
Token CreateWorkaround1209Pass() { return flag("--workaround-1209"); }
Token CreateWrapOpKillPass() { return flag("--wrap-opkill"); }

// These do nothing in SPIRV-Tools either.

Token CreateNullPass() {
  return analysis("null", [](auto&) {});
}
Token CreatePropagateLineInfoPass() { return CreateNullPass(); }
Token CreateRedundantLineInfoElimPass() { return CreateNullPass(); }

// With values.

Token CreateAggressiveDCEPass() { return CreateAggressiveDCEPass(false); }

Token CreateAggressiveDCEPass(bool preserve_interface) {
  return CreateAggressiveDCEPass(preserve_interface, false);
}

Token CreateAggressiveDCEPass(bool preserve_interface, bool remove_outputs) {
  return token(
      {"--eliminate-dead-code-aggressive", remove_outputs ? "outputs" : "", preserve_interface});
}

Token CreateEliminateDeadInputComponentsPass() {
  return flag("--eliminate-dead-input-components", "all");
}

Token CreateLoopFissionPass(size_t threshold) {
  return flag("--loop-fission", register_count(threshold));
}

Token CreateLoopFusionPass(size_t max_registers_per_loop) {
  return flag("--loop-fusion", register_count(max_registers_per_loop));
}

Token CreateLoopUnrollPass(bool fully_unroll, int factor) {
  if (fully_unroll) return flag("--loop-unroll");
  return factor > 1 ? flag("--loop-unroll-partial", to_string(factor)) : CreateNullPass();
}

Token CreateModifyMaximalReconvergencePass(bool add) {
  return flag("--modify-maximal-reconvergence", add ? "add" : "remove");
}

Token CreateReduceLoadSizePass(double load_replacement_threshold) {
  // Unlike to_string, this does not follow the caller's locale.
  std::array<char, 32> digits{};
  std::to_chars(digits.begin(), digits.end() - 1, load_replacement_threshold);
  return flag("--reduce-load-size", digits.data());
}

Token CreateScalarReplacementPass(uint32_t size_limit) {
  return flag("--scalar-replacement", to_string(size_limit));
}

Token CreateStructPackingPass(const char* structToPack, const char* packingRule) {
  return flag("--struct-packing", std::string(structToPack) + ":" + packingRule);
}

Token CreateSwitchDescriptorSetPass(uint32_t ds_from, uint32_t ds_to) {
  return flag("--switch-descriptorset", to_string(ds_from) + ":" + to_string(ds_to));
}

Token CreateConvertToSampledImagePass(
    const std::vector<opt::DescriptorSetAndBinding>& descriptor_set_binding_pairs) {
  return flag_with_list("--convert-to-sampled-image", descriptor_set_binding_pairs,
                        [](const opt::DescriptorSetAndBinding& pair) {
                          return to_string(pair.descriptor_set) + ":" + to_string(pair.binding);
                        });
}

Token CreateSetSpecConstantDefaultValuePass(
    const std::unordered_map<uint32_t, std::string>& id_value_map) {
  return flag_with_list("--set-spec-const-default-value", id_value_map,
                        [](const auto& item) { return to_string(item.first) + ":" + item.second; });
}

Token CreateSetSpecConstantDefaultValuePass(
    const std::unordered_map<uint32_t, std::vector<uint32_t>>& id_value_map) {
  return flag_with_list("--set-spec-const-default-value", id_value_map, [](const auto& item) {
    std::string words;
    for (const uint32_t word : item.second) words += (words.empty() ? "" : ",") + to_string(word);
    return to_string(item.first) + ":bits=" + words;
  });
}

Token CreateAnalyzeLiveInputPass(Numbers* live_locs, Numbers* live_builtins) {
  return analysis("analyze-live-input",
                  whittle::api::live_input_analysis(live_locs, live_builtins));
}

Token CreateEliminateDeadOutputStoresPass(Numbers* live_locs, Numbers* live_builtins) {
  const auto spell = [=] {
    std::string list;
    for (const uint32_t location : *live_locs) list += " L" + to_string(location);
    for (const uint32_t built_in : *live_builtins) list += " B" + to_string(built_in);
    return list;
  };
  return token({.flag = "--eliminate-dead-output-stores", .late_argument = spell});
}

}  // namespace spvtools
