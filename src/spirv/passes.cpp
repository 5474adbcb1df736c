#include "spirv/passes.h"

#include "spirv/analysis/calls.h"
#include "spirv/arguments.h"
#include "spirv/interface/bindings.h"
#include "spirv/interface/combine_samplers.h"
#include "spirv/interface/dead_components.h"
#include "spirv/interface/dead_members.h"
#include "spirv/interface/descriptor_switch.h"
#include "spirv/interface/flatten_arrays.h"
#include "spirv/interface/live_inputs.h"
#include "spirv/interface/pack_struct.h"
#include "spirv/interface/spec_constants.h"
#include "spirv/interface/split_descriptors.h"
#include "spirv/interface/split_interface.h"
#include "spirv/interface/split_samplers.h"
#include "spirv/lowering/amd_extensions.h"
#include "spirv/lowering/interlock.h"
#include "spirv/lowering/legalize.h"
#include "spirv/lowering/memory_model.h"
#include "spirv/lowering/pointer_types.h"
#include "spirv/lowering/relaxed_precision.h"
#include "spirv/lowering/robust_access.h"
#include "spirv/lowering/stages.h"
#include "spirv/lowering/trim_capabilities.h"
#include "spirv/lowering/untyped_pointers.h"
#include "spirv/optimizer.h"
#include "spirv/pipeline.h"
#include "spirv/transforms/canonical_ids.h"
#include "spirv/transforms/dead_declarations.h"
#include "spirv/transforms/dead_inserts.h"
#include "spirv/transforms/duplicates.h"
#include "spirv/transforms/functions.h"
#include "spirv/transforms/local_memory.h"
#include "spirv/transforms/local_values.h"
#include "spirv/transforms/loops/fission.h"
#include "spirv/transforms/loops/fusion.h"
#include "spirv/transforms/loops/hoist_invariants.h"
#include "spirv/transforms/loops/peel.h"
#include "spirv/transforms/loops/unroll_partially.h"
#include "spirv/transforms/loops/unswitch.h"
#include "spirv/transforms/narrow_loads.h"
#include "spirv/transforms/pointer_chains.h"
#include "spirv/transforms/sink.h"
#include "spirv/transforms/strip.h"
#include "spirv/transforms/strip_nonsemantic.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

using enum Transform;
using Text = std::string_view;

constexpr uint32_t kDefaultPeelingThreshold = 1000;
constexpr double kDefaultUsedShare = 0.9;

// The shapes that passes come in.

template <Transform... kTransforms>
void only(Module& module, const Settings& settings, Text /*argument*/) {
  run_transforms(module, settings, {kTransforms...});
}

template <Goal kGoal>
void everything(Module& module, const Settings& settings, Text /*argument*/) {
  run_transforms(module, settings, TransformSet::all(), kGoal);
}

/// Gives `kRun` the module, the module and the settings, or a context, whichever it takes.
template <auto kRun, typename... Values>
void call(Module& module, const Settings& settings, const Values&... values) {
  if constexpr (std::invocable<decltype(kRun), Module&, Values...>) {
    kRun(module, values...);
  } else if constexpr (std::invocable<decltype(kRun), Module&, const Settings&, Values...>) {
    kRun(module, settings, values...);
  } else {
    Context context(module, settings, {}, Goal::Speed);
    kRun(context, values...);
  }
}

template <auto kRun, auto... kValues>
void plain(Module& module, const Settings& settings, Text /*argument*/) {
  call<kRun>(module, settings, kValues...);
}

template <auto kRun, uint32_t kDefault = 0>
void counted(Module& module, const Settings& settings, Text argument) {
  call<kRun>(module, settings, parse_count(argument).value_or(kDefault));
}

/// No module that has been read and written still has what these passes remove.
void done_by_reading(Module& /*module*/, const Settings& /*settings*/, Text /*argument*/) {}

/// `add_step` hands its value to the passes that it concerns.
void sets_threshold(Module& /*module*/, const Settings& /*settings*/, Text /*argument*/) {}

// Passes with values of their own.

/// Locations and built-ins by number: "L0 L3 B1".
std::optional<LiveInputs> parse_live_inputs(Text text) {
  LiveInputs live;
  for (Text word : split_at_blanks(text)) {
    const std::optional<uint32_t> number = parse_count(word.substr(1));
    if (!number || (word[0] != 'L' && word[0] != 'B')) return std::nullopt;
    (word[0] == 'L' ? live.locations : live.built_ins).insert(*number);
  }
  return live;
}

void run_dead_output_stores(Module& module, const Settings& /*settings*/, Text argument) {
  remove_dead_output_stores(module, parse_live_inputs(argument).value());
}

void run_dead_input_components(Module& module, const Settings& /*settings*/, Text argument) {
  // Other stages' inputs match only if the stage before them is cut too.
  if (argument.empty() && only_stage(module) != spv::ExecutionModel::Vertex) return;
  remove_dead_components(module, spv::StorageClass::Input);
}

void run_dead_code(Module& module, const Settings& settings, Text argument) {
  run_transforms(module, settings, {RemoveDeadCode, RemoveDeadGlobals});
  if (argument.empty() || settings.preserve_interface) return;
  remove_unused_outputs(module);
  run_transforms(module, settings, {RemoveDeadGlobals});
}

void run_set_defaults(Module& module, const Settings& /*settings*/, Text argument) {
  set_spec_defaults(module, parse_spec_values(argument).value());
}

void run_specialize(Module& module, const Settings& settings, Text argument) {
  const auto [key, value] = split_at(argument, '=').value();
  call<specialize>(module, settings, key, value);
}

void run_combine_samplers(Module& module, const Settings& /*settings*/, Text argument) {
  combine_samplers(module, parse_pairs(argument).value());
}

void run_switch_set(Module& module, const Settings& /*settings*/, Text argument) {
  const auto [from, to] = parse_pairs(argument).value().front();
  switch_descriptor_set(module, from, to);
}

void run_reduce_loads(Module& module, const Settings& /*settings*/, Text argument) {
  reduce_load_sizes(module, parse_real(argument).value_or(kDefaultUsedShare));
}

void run_reconvergence(Module& module, const Settings& /*settings*/, Text argument) {
  set_maximal_reconvergence(module, argument == "add");
}

void run_packing(Module& module, const Settings& /*settings*/, Text argument) {
  const auto [name, rule] = split_at(argument, ':').value();
  pack_struct(module, name, packing_named(rule).value());
}

template <auto kParse>
bool parses(Text text) {
  return kParse(text).has_value();
}

bool is_positive(Text text) { return parse_count(text).value_or(0) > 0; }

bool is_packing(Text text) {
  const auto halves = split_at(text, ':');
  return halves && packing_named(halves->second);
}

bool is_one_pair(Text text) {
  const auto pairs = parse_pairs(text);
  return pairs && pairs->size() == 1;
}

constexpr Argument kPositive{Argument::kRequired, "N", is_positive};
constexpr auto kSimplify = only<Fold, Algebra, Composites, SimplifyPhis>;

// docs/flags.md has a row for each of these.
constexpr Pass kPasses[] = {
    {.flag = "-O",
     .summary = "Optimize for speed",
     .run = everything<Goal::Speed>,
     .legalizes_first = true},
    {.flag = "-Os",
     .summary = "Optimize for size",
     .run = everything<Goal::Size>,
     .legalizes_first = true},
    {"--amd-ext-to-khr", "Replace AMD's extended instructions with standard ones",
     plain<replace_amd_extensions>},
    {"--canonicalize-ids", "Number ids so that modules compress well together",
     plain<canonicalize_ids>},
    {"--ccp", "Propagate constants", only<Fold, SimplifyPhis, PropagateValues, PruneBranches>},
    {"--cfg-cleanup", "Remove unreachable blocks", done_by_reading},
    {"--code-sink", "Move loads into the branch that uses them", plain<sink_loads>},
    {"--combine-access-chains", "Join nested access chains", plain<combine_all_chains>},
    {"--compact-ids", "Number ids from 1 without gaps", plain<compact_ids>},
    {"--convert-local-access-chains", "Access local variables whole, with inserts and extracts",
     plain<convert_local_chains>},
    {"--convert-relaxed-to-half", "Compute RelaxedPrecision values in 16 bits",
     plain<convert_relaxed_to_half>},
    {"--convert-to-sampled-image",
     "Combine the image and sampler at these bindings",
     run_combine_samplers,
     {Argument::kRequired, "\"SET:BINDING ...\"", parses<parse_pairs>}},
    {"--convert-to-untyped", "Give buffers untyped pointers", plain<convert_to_untyped>},
    {"--copy-propagate-arrays", "Read a copied array from its source", only<PropagateCopies>},
    {"--dedupe-interlock-invocation", "Leave a fragment shader one interlocked section",
     plain<merge_interlocks>},
    {"--descriptor-array-scalar-replacement", "Split arrays of descriptors",
     plain<split_descriptors, DescriptorKinds{.structs = false}>},
    {"--descriptor-composite-scalar-replacement", "Split structs of descriptors",
     plain<split_descriptors, DescriptorKinds{.arrays = false}>},
    {"--descriptor-scalar-replacement", "Split arrays and structs of descriptors",
     plain<split_descriptors, DescriptorKinds{}>},
    {"--eliminate-dead-branches", "Remove branches on constants", only<PruneBranches>},
    {"--eliminate-dead-code-aggressive",
     "Remove all that no output depends on",
     run_dead_code,
     {Argument::kOptional, "outputs", [](Text text) { return text == "outputs"; }}},
    {"--eliminate-dead-const", "Remove unused constants", plain<remove_dead_constants>},
    {"--eliminate-dead-functions", "Remove functions that nothing calls",
     plain<remove_dead_functions>},
    {"--eliminate-dead-input-components",
     "Cut unused elements off the end of inputs",
     run_dead_input_components,
     {Argument::kOptional, "all", [](Text text) { return text == "all"; }}},
    {"--eliminate-dead-inserts", "Remove inserts that nothing reads", plain<remove_dead_inserts>},
    {"--eliminate-dead-members", "Remove unused members of structs", plain<remove_dead_members>},
    {"--eliminate-dead-output-components", "Cut unused elements off the end of outputs",
     plain<remove_dead_components, spv::StorageClass::Output>},
    {"--eliminate-dead-output-stores",
     "Remove stores to all but these locations and built-ins",
     run_dead_output_stores,
     {Argument::kOptional, "\"L0 B1 ...\"", parses<parse_live_inputs>}},
    {"--eliminate-dead-variables", "Remove unused global variables", plain<remove_dead_variables>},
    {"--eliminate-insert-extract", "The same as --simplify-instructions", kSimplify},
    {"--eliminate-local-multi-store", "The same as --ssa-rewrite", only<Promote, SimplifyPhis>},
    {"--eliminate-local-single-block", "Forward local stores and loads within a block",
     plain<forward_within_blocks>},
    {"--eliminate-local-single-store", "Promote local variables that are written once",
     plain<promote_single_stores>},
    {"--fix-func-call-param",
     "Pass variables to calls in place of access chains",
     plain<pass_variables_to_calls>,
     {},
     /*needs_relaxed_types=*/true},
    {"--fix-opextinst-opcodes", "Mark the extended instructions that refer ahead",
     plain<fix_forward_references>},
    {"--fix-storage-class",
     "Give pointers the storage class of their source",
     plain<fix_storage_classes>,
     {},
     /*needs_relaxed_types=*/true},
    {"--flatten-decorations", "Replace decoration groups with decorations", done_by_reading},
    {"--fold-spec-const-op-composite", "Compute specialization operations on known values",
     plain<fold_spec_constants>},
    {"--freeze-spec-const", "Fix specialization constants at their defaults",
     plain<freeze_spec_constants>},
    {"--graphics-robust-access", "Clamp indices to the bounds of what they index",
     plain<clamp_accesses>},
    {"--if-conversion", "Replace branches that choose a value with selects", only<ConvertIfs>},
    {"--inline-entry-points-exhaustive", "Inline all calls", plain<inline_all_calls>},
    {"--inline-entry-points-opaque", "Inline calls that pass images or samplers",
     plain<inline_opaque_calls>},
    {"--interface-variable-scalar-replacement", "Split input and output arrays and matrices",
     plain<split_interface_variables>},
    {"--interpolate-fixup", "Make InterpolateAt instructions take the input itself",
     plain<fix_interpolants>},
    {"--legalize-hlsl",
     "Make the output of an HLSL front end valid",
     plain<legalize_hlsl>,
     {},
     /*needs_relaxed_types=*/true},
    {"--legalize-multidim-array", "Give arrays of descriptors one dimension",
     plain<flatten_descriptor_arrays>},
    {"--local-redundancy-elimination", "Compute equal values once within a block",
     plain<merge_values_within_blocks>},
    {"--loop-fission", "Split loops that need more than N registers", counted<split_loops>,
     kPositive},
    {"--loop-fusion", "Join loops that together need at most N registers", counted<fuse_loops>,
     kPositive},
    {"--loop-invariant-code-motion", "Compute before a loop what no trip changes",
     plain<hoist_invariants>},
    {"--loop-peeling",
     "Split loops where a test of the counter turns",
     counted<peel_loops, kDefaultPeelingThreshold>,
     {Argument::kOptional, "N", is_positive}},
    {"--loop-peeling-threshold", "Peel only loops of at most N instructions", sets_threshold,
     kPositive},
    {"--loop-unroll", "Unroll loops that are marked Unroll", only<Unroll, StructureScopes>},
    {"--loop-unroll-partial", "Do N trips at a time in loops that are marked Unroll",
     counted<unroll_partially>, kPositive},
    {"--loop-unswitch", "Test before a loop what no trip changes", plain<unswitch_loops>},
    {"--merge-blocks", "Join blocks that always run in sequence", done_by_reading},
    {"--merge-return", "Leave each function one return", plain<merge_all_returns>},
    {"--modify-maximal-reconvergence",
     "Add or remove the MaximallyReconvergesKHR mode",
     run_reconvergence,
     {Argument::kRequired, "add|remove",
      [](Text text) { return text == "add" || text == "remove"; }}},
    {"--private-to-local", "Make private variables local", only<LocalizePrivates>},
    {"--reduce-load-size",
     "Load only the parts of a composite that are used",
     run_reduce_loads,
     {Argument::kOptional, "SHARE", [](Text text) { return parse_real(text).value_or(-1) >= 0; }}},
    {"--redundancy-elimination", "Compute equal values once", only<NumberValues>},
    {"--relax-float-ops", "Mark float operations RelaxedPrecision", plain<relax_float_operations>},
    {"--remove-dont-inline", "Remove the DontInline mark from functions",
     plain<remove_dont_inline>},
    {"--remove-duplicates", "Merge equal types, decorations, capabilities and imports",
     plain<remove_duplicates>},
    {"--remove-unused-interface-variables", "List only used variables in entry points",
     plain<remove_unused_interface_variables>},
    {"--replace-desc-array-access-using-var-index",
     "Switch on the index into an array of descriptors", plain<switch_on_descriptor_indices>},
    {"--replace-invalid-opcode", "Replace instructions that the stage cannot have",
     plain<replace_invalid_instructions>},
    {"--resolve-binding-conflicts", "Renumber bindings that an entry point uses twice",
     plain<resolve_binding_conflicts>},
    {"--scalar-replacement",
     "Split local structs and arrays of at most N members",
     counted<split_local_aggregates>,
     {Argument::kOptional, "N", parses<parse_count>}},
    {"--set-spec-const-default-value",
     "Set the defaults of specialization constants",
     run_set_defaults,
     {Argument::kRequired, "\"ID:VALUE ...\"", parses<parse_spec_values>}},
    {"--simplify-instructions", "Fold and simplify instructions", kSimplify},
    {"--specialize",
     "Fix one specialization constant before all passes; alone, also run -O",
     run_specialize,
     {Argument::kRequired, "NAME_OR_ID=VALUE",
      [](Text text) { return split_at(text, '=').has_value(); }}},
    {"--split-combined-image-sampler", "Replace combined images and samplers with pairs",
     plain<split_combined_samplers>},
    {"--spread-volatile-semantics", "Mark built-ins that can change as volatile",
     plain<spread_volatile_semantics>},
    {"--ssa-rewrite", "Turn local variables into SSA values", only<Promote, SimplifyPhis>},
    {"--strength-reduction", "Multiply by powers of two with shifts", plain<reduce_strength>},
    {"--strip-debug", "Remove names, source text, lines and debug information",
     plain<strip_debug_info>},
    {"--strip-nonsemantic", "Remove non-semantic instructions and reflection",
     plain<strip_nonsemantic_info>},
    {"--strip-reflect", "The same as --strip-nonsemantic", plain<strip_nonsemantic_info>},
    {"--struct-packing",
     "Give a struct's members the lowest offsets that a rule allows",
     run_packing,
     {Argument::kRequired, "NAME:RULE", is_packing}},
    {"--switch-descriptorset",
     "Move descriptors to another set",
     run_switch_set,
     {Argument::kRequired, "FROM:TO", is_one_pair}},
    {"--trim-capabilities", "Remove unneeded capabilities and extensions",
     plain<trim_capabilities>},
    {"--unify-const", "Merge equal constants", done_by_reading},
    {"--upgrade-memory-model", "Move from the GLSL450 memory model to Vulkan's",
     plain<upgrade_memory_model>},
    {"--vector-dce", "Stop computing vector lanes that nothing reads", only<RemoveDeadLanes>},
    {"--workaround-1209", "Avoid OpUnreachable in loops", plain<avoid_unreachable_in_loops>},
    {"--wrap-opkill", "Move kills that a continue construct reaches into functions",
     plain<wrap_kills>},
};

/// The last threshold holds for all peeling, wherever it stands.
void share_peeling_threshold(Recipe& recipe) {
  std::string threshold;
  for (const Step& step : recipe.steps) {
    if (step.pass->flag == "--loop-peeling-threshold") threshold = step.argument;
  }
  for (Step& step : recipe.steps) {
    if (step.pass->flag == "--loop-peeling" && !threshold.empty()) step.argument = threshold;
  }
}

}  // namespace

std::span<const Pass> pass_table() { return kPasses; }

const Pass* find_pass(std::string_view flag) {
  const Pass* found = std::ranges::find(kPasses, flag, &Pass::flag);
  return found == std::end(kPasses) ? nullptr : found;
}

void check_argument(const Pass& pass, std::string_view argument) {
  const Argument& wanted = pass.argument;
  const std::string flag(pass.flag);
  const std::string usage = flag + "=" + std::string(wanted.syntax);
  if (argument.empty()) {
    if (wanted.need == Argument::kRequired) throw Error(flag + " needs a value: " + usage);
  } else if (wanted.need == Argument::kNone) {
    throw Error(flag + " takes no value");
  } else if (!wanted.is_valid(argument)) {
    throw Error("'" + std::string(argument) + "' is no value for " + usage);
  }
}

void add_step(Recipe& recipe, const Pass& pass, std::string_view argument) {
  check_argument(pass, argument);
  recipe.steps.push_back({&pass, std::string(argument)});
  recipe.reading.relaxed_types |= pass.needs_relaxed_types;
  if (pass.flag.starts_with("--loop-peeling")) share_peeling_threshold(recipe);
}

}  // namespace whittle::spirv
