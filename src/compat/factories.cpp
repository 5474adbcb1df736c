// The Create...Pass functions, each as a flag of the pass table.

#include <algorithm>

#include "compat/token.h"

/// The public header only names this type, so callers repeat its definition.
struct spvtools::opt::DescriptorSetAndBinding {
  uint32_t descriptor_set;
  uint32_t binding;
};

namespace spvtools {
namespace {

using Numbers = std::unordered_set<uint32_t>;
using whittle::compat::flag;
using whittle::compat::Token;
using whittle::compat::token;
using whittle::spirv::NumberPair;
using whittle::spirv::SpecValues;

Token analysis(const char* name, whittle::api::Analysis run) {
  return token({.name = name, .analysis = std::move(run)});
}

/// Callers pass 0 for "always" and the largest number for "never".
uint32_t register_count(size_t count) { return std::clamp<size_t>(count, 1, INT32_MAX); }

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
  return flag("--eliminate-dead-code-aggressive", remove_outputs, preserve_interface);
}

Token CreateEliminateDeadInputComponentsPass() {
  return flag("--eliminate-dead-input-components", /*all stages*/ true);
}

Token CreateLoopFissionPass(size_t threshold) {
  return flag("--loop-fission", register_count(threshold));
}

Token CreateLoopFusionPass(size_t max_registers_per_loop) {
  return flag("--loop-fusion", register_count(max_registers_per_loop));
}

Token CreateLoopUnrollPass(bool fully_unroll, int factor) {
  if (fully_unroll) return flag("--loop-unroll");
  return factor > 1 ? flag("--loop-unroll-partial", static_cast<uint32_t>(factor))
                    : CreateNullPass();
}

Token CreateModifyMaximalReconvergencePass(bool add) {
  return flag("--modify-maximal-reconvergence", add);
}

Token CreateReduceLoadSizePass(double load_replacement_threshold) {
  return flag("--reduce-load-size", load_replacement_threshold);
}

Token CreateScalarReplacementPass(uint32_t size_limit) {
  return flag("--scalar-replacement", size_limit);
}

Token CreateStructPackingPass(const char* structToPack, const char* packingRule) {
  return flag("--struct-packing", whittle::spirv::TextPair(structToPack, packingRule));
}

Token CreateSwitchDescriptorSetPass(uint32_t ds_from, uint32_t ds_to) {
  return flag("--switch-descriptorset", std::vector{NumberPair(ds_from, ds_to)});
}

Token CreateConvertToSampledImagePass(
    const std::vector<opt::DescriptorSetAndBinding>& descriptor_set_binding_pairs) {
  std::vector<NumberPair> pairs;
  pairs.reserve(descriptor_set_binding_pairs.size());
  for (const auto& [set, binding] : descriptor_set_binding_pairs) pairs.emplace_back(set, binding);
  return flag("--convert-to-sampled-image", std::move(pairs));
}

Token CreateSetSpecConstantDefaultValuePass(
    const std::unordered_map<uint32_t, std::string>& id_value_map) {
  return flag("--set-spec-const-default-value",
              SpecValues(id_value_map.begin(), id_value_map.end()));
}

Token CreateSetSpecConstantDefaultValuePass(
    const std::unordered_map<uint32_t, std::vector<uint32_t>>& id_value_map) {
  SpecValues values;
  for (const auto& [id, words] : id_value_map) {
    // No type has another number of words, and no type takes the empty text either.
    if (words.empty() || words.size() > 2) {
      values[id] = std::string();
    } else {
      values[id] = uint64_t{words.size() == 2 ? words.back() : 0} << 32 | words.front();
    }
  }
  return flag("--set-spec-const-default-value", std::move(values));
}

Token CreateAnalyzeLiveInputPass(Numbers* live_locs, Numbers* live_builtins) {
  return analysis("analyze-live-input",
                  whittle::api::live_input_analysis(live_locs, live_builtins));
}

Token CreateEliminateDeadOutputStoresPass(Numbers* live_locs, Numbers* live_builtins) {
  constexpr const char* kName = "--eliminate-dead-output-stores";
  const auto live_inputs = [=] {
    return whittle::spirv::LiveInputs{{live_locs->begin(), live_locs->end()},
                                      {live_builtins->begin(), live_builtins->end()}};
  };
  return token(
      {.name = kName, .pass = whittle::spirv::find_pass(kName), .late_value = live_inputs});
}

}  // namespace spvtools
