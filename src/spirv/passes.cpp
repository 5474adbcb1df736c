#include "spirv/passes.h"

#include "spirv/analysis/calls.h"
#include "spirv/arguments.h"
#include "spirv/interface/bindings.h"
#include "spirv/interface/combine_samplers.h"
#include "spirv/interface/dead_components.h"
#include "spirv/interface/dead_members.h"
#include "spirv/interface/descriptor_switch.h"
#include "spirv/interface/entry_points.h"
#include "spirv/interface/flatten_arrays.h"
#include "spirv/interface/live_inputs.h"
#include "spirv/interface/pack_struct.h"
#include "spirv/interface/spec_constants.h"
#include "spirv/interface/split_descriptors.h"
#include "spirv/interface/split_interface.h"
#include "spirv/interface/split_samplers.h"
#include "spirv/lowering/amd_extensions.h"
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
#include "spirv/simplify/chains.h"
#include "spirv/simplify/reassociate.h"
#include "spirv/simplify/spec_operations.h"
#include "spirv/transforms/calls/inline.h"
#include "spirv/transforms/calls/pass_by_value.h"
#include "spirv/transforms/calls/trim_signatures.h"
#include "spirv/transforms/calls/version_functions.h"
#include "spirv/transforms/canonical_ids.h"
#include "spirv/transforms/coalesce_copies.h"
#include "spirv/transforms/convert_ifs.h"
#include "spirv/transforms/dead_globals.h"
#include "spirv/transforms/dead_inserts.h"
#include "spirv/transforms/duplicates.h"
#include "spirv/transforms/expose_variables.h"
#include "spirv/transforms/fit_registers.h"
#include "spirv/transforms/functions.h"
#include "spirv/transforms/logical_copies.h"
#include "spirv/transforms/loops/final_values.h"
#include "spirv/transforms/loops/fission.h"
#include "spirv/transforms/loops/fusion.h"
#include "spirv/transforms/loops/hoist_invariants.h"
#include "spirv/transforms/loops/peel.h"
#include "spirv/transforms/loops/unroll.h"
#include "spirv/transforms/loops/unswitch.h"
#include "spirv/transforms/merge_arms.h"
#include "spirv/transforms/merge_choices.h"
#include "spirv/transforms/merge_ifs.h"
#include "spirv/transforms/merge_phis.h"
#include "spirv/transforms/narrow_loads.h"
#include "spirv/transforms/outputs.h"
#include "spirv/transforms/privates.h"
#include "spirv/transforms/propagate_copies.h"
#include "spirv/transforms/propagate_values.h"
#include "spirv/transforms/scopes.h"
#include "spirv/transforms/sink.h"
#include "spirv/transforms/split_aggregates.h"
#include "spirv/transforms/strength_reduction.h"
#include "spirv/transforms/strip.h"
#include "spirv/transforms/texel_offsets.h"
#include "spirv/transforms/unread_globals.h"
#include "spirv/transforms/vectorize.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

using enum Transform;
using Text = std::string_view;

constexpr uint32_t kDefaultPeelingThreshold = 1000;
constexpr double kDefaultUsedShare = 0.9;

// The shapes that transforms come in.

template <auto kRun>
constexpr Schedule on_module(Stage stage) {
  const auto run = [](Context& context, [[maybe_unused]] FunctionOptimizer& optimizer) {
    if constexpr (std::invocable<decltype(kRun), Context&>) {
      kRun(context);
    } else {
      kRun(context, optimizer);
    }
  };
  return {.stage = stage, .on_module = run};
}

template <auto kRun>
constexpr Schedule on_function(Stage stage, Features needs, Features walk_needs = 0) {
  const auto run = [](Context& context, Function& function, [[maybe_unused]] const Census& census) {
    if constexpr (std::invocable<decltype(kRun), Context&, Function&>) {
      return kRun(context, function);
    } else {
      return kRun(context, function, census);
    }
  };
  return {.stage = stage,
          .needs = needs,
          .on_function = run,
          .takes_census = !std::invocable<decltype(kRun), Context&, Function&>,
          .walk_needs = walk_needs};
}

template <auto kRun>
constexpr Schedule across(Schedule schedule) {
  schedule.across_functions = [](Context& context, FunctionOptimizer& optimizer) {
    kRun(context, optimizer);
  };
  return schedule;
}

constexpr Schedule in_walk(Features needs) { return {.walk_needs = needs}; }
/// For what only widens the reach of another transform, or is part of dead-code removal.
constexpr Schedule kWithAnother;
/// For what `link_stages` runs.
constexpr Schedule kBetweenStages;

constexpr Pass transform(Text name, Text summary, Schedule schedule) {
  return {.name = name, .summary = summary, .schedule = schedule};
}

bool fold_offsets(Context& context, Function& function) {
  // A valid module has an Offset operand only with this capability.
  if (context.goal == Goal::Legalize ||
      context.module.declares(spv::Capability::ImageGatherExtended)) {
    make_offsets_constant(context.module, function);
  }
  return false;
}

bool expand_copies_for_speed(Context& context, Function& function) {
  return !context.favours_size() && expand_logical_copies(context, function);
}

void remove_all_dead_globals(Context& context) { remove_dead_globals(context); }

// The shapes that flags come in.

template <Transform... kTransforms>
void only(Pipeline& pipeline, const FlagValue& /*value*/) {
  pipeline.run({{kTransforms...}});
}

template <Goal kGoal>
void everything(Pipeline& pipeline, const FlagValue& /*value*/) {
  // Debug information that is about to go should neither hold back inlining nor keep constants.
  const auto strips = [](const Step& step) { return step.pass->has(kStripsDebugInfo); };
  if (std::ranges::any_of(pipeline.later_steps, strips) &&
      strip_debug_instructions(pipeline.module))
    pipeline.forget();
  pipeline.run({.transforms = kModuleTransforms, .goal = kGoal, .revisits_module = true});
}

template <Promotion kPromotion, Transform... kOthers>
void promote(Pipeline& pipeline, const FlagValue& /*value*/) {
  pipeline.run({.transforms = {Promote, kOthers...}, .promotion = kPromotion});
}

template <bool kOnlyOpaque>
void inline_all(Pipeline& pipeline, const FlagValue& /*value*/) {
  // Moving a body costs less than copying it and removing the original in the next step.
  const std::span<const Step> later = pipeline.later_steps;
  const bool removes = !later.empty() && later.front().pass->has(kRemovesDeadFunctions) &&
                       !pipeline.settings.disabled.contains(RemoveDeadGlobals);
  pipeline.run({.transforms = {Inline, StructureScopes},
                .goal = Goal::InlineAll,
                .inlines_only_opaque = kOnlyOpaque,
                .removes_inlined_functions = removes});
}

template <auto kRun, Features kNeeds>
void each_function(Pipeline& pipeline, const FlagValue& /*value*/) {
  pipeline.run_on_functions(kNeeds, kRun);
}

template <Declarations kRemoved>
void remove_dead(Pipeline& pipeline, const FlagValue& /*value*/) {
  remove_dead_globals(pipeline.context(), kRemoved);
}

/// Numbers are for the writer alone.
template <auto kRun>
void renumber(Pipeline& pipeline, const FlagValue& /*value*/) {
  kRun(pipeline.module);
}

/// Gives `kRun` the module, the module and the settings, or a context, whichever it takes. It may
/// change anything, unless it returns false.
template <auto kRun, typename... Values>
void call(Pipeline& pipeline, const Values&... values) {
  const auto run = [&] {
    if constexpr (std::invocable<decltype(kRun), Module&, Values...>) {
      return kRun(pipeline.module, values...);
    } else if constexpr (std::invocable<decltype(kRun), Module&, const Settings&, Values...>) {
      return kRun(pipeline.module, pipeline.settings, values...);
    } else {
      return kRun(pipeline.context(), values...);
    }
  };
  if constexpr (std::is_void_v<decltype(run())>) {
    run();
    pipeline.forget();
  } else if (run()) {
    pipeline.forget();
  }
}

template <auto kRun, auto... kValues>
void plain(Pipeline& pipeline, const FlagValue& /*value*/) {
  call<kRun>(pipeline, kValues...);
}

template <auto kRun>
void counted(Pipeline& pipeline, const FlagValue& value) {
  call<kRun>(pipeline, std::get<uint32_t>(value));
}

/// No module that has been read and written still has what these passes remove.
void done_by_reading(Pipeline& /*pipeline*/, const FlagValue& /*value*/) {}

/// `add_step` has put its value into the settings.
void sets_threshold(Pipeline& /*pipeline*/, const FlagValue& /*value*/) {}

// Passes with values of their own.

void run_dead_output_stores(Pipeline& pipeline, const FlagValue& value) {
  call<remove_dead_output_stores>(pipeline, value_or(value, LiveInputs{}));
}

void run_dead_input_components(Pipeline& pipeline, const FlagValue& value) {
  // Other stages' inputs match only if the stage before them is cut too.
  if (!value_or(value, false) && only_stage(pipeline.module) != spv::ExecutionModel::Vertex) return;
  call<remove_dead_components>(pipeline, spv::StorageClass::Input);
}

/// Whether a later step removes the unused globals, and no step before it would notice them.
bool may_leave_dead_globals(const Pipeline& pipeline) {
  if (pipeline.module.functions.size() > 1) return false;
  for (const Step& step : pipeline.later_steps) {
    if (step.pass->has(kRemovesDeadGlobals)) return true;
    if (!step.pass->has(kIgnoresDeadGlobals)) break;
  }
  return false;
}

void run_dead_code(Pipeline& pipeline, const FlagValue& value) {
  if (!value_or(value, false) && may_leave_dead_globals(pipeline)) {
    return pipeline.run({.transforms = {RemoveDeadCode}, .leaves_globals_for_later = true});
  }
  pipeline.run({{RemoveDeadCode, RemoveDeadGlobals}});
  if (!value_or(value, false) || pipeline.settings.preserve_interface) return;
  call<remove_unused_outputs>(pipeline);
  pipeline.run({{RemoveDeadGlobals}});
}

constexpr auto kSingleStore = promote<Promotion::WrittenOnce, SimplifyPhis>;

/// Lists mostly have the two flags together. The second then finds its work done.
void run_single_block(Pipeline& pipeline, const FlagValue& value) {
  const std::span<const Step> later = pipeline.later_steps;
  if (!later.empty() && later.front().pass->run == kSingleStore) {
    return promote<Promotion::WithinBlocksAndWrittenOnce, SimplifyPhis>(pipeline, value);
  }
  promote<Promotion::WithinBlocks>(pipeline, value);
}

void run_scalar_replacement(Pipeline& pipeline, const FlagValue& value) {
  pipeline.run({.transforms = {SplitAggregates}, .max_split_members = value_or(value, 0U)});
}

void run_local_numbering(Pipeline& pipeline, const FlagValue& /*value*/) {
  pipeline.run({.transforms = {NumberValues}, .numbers_within_blocks = true});
}

void run_merge_return(Pipeline& pipeline, const FlagValue& /*value*/) {
  pipeline.reshape_functions(kRegions, leave_one_return);
}

void run_peeling(Pipeline& pipeline, const FlagValue& value) {
  const uint32_t own = value_or(value, kDefaultPeelingThreshold);
  call<peel_loops>(pipeline, pipeline.settings.peeling_threshold.value_or(own));
}

void run_set_defaults(Pipeline& pipeline, const FlagValue& value) {
  call<set_spec_defaults>(pipeline, std::get<SpecValues>(value));
}

void run_specialize(Pipeline& pipeline, const FlagValue& value) {
  const auto& [key, text] = std::get<TextPair>(value);
  call<specialize>(pipeline, key, text);
}

void run_combine_samplers(Pipeline& pipeline, const FlagValue& value) {
  call<combine_samplers>(pipeline, std::get<std::vector<NumberPair>>(value));
}

void run_switch_set(Pipeline& pipeline, const FlagValue& value) {
  const auto [from, to] = std::get<std::vector<NumberPair>>(value).front();
  call<switch_descriptor_set>(pipeline, from, to);
}

void run_reduce_loads(Pipeline& pipeline, const FlagValue& value) {
  const double share = value_or(value, kDefaultUsedShare);
  pipeline.run_on_functions(kExtractsOfLoads, [&](Context& context, Function& function) {
    reduce_load_sizes(context, function, share);
  });
}

void run_fusion(Pipeline& pipeline, const FlagValue& value) {
  const uint32_t registers = std::get<uint32_t>(value);
  pipeline.run_on_functions(kLoops, [&](Context& context, Function& function) {
    fuse_loops(context, function, registers);
  });
}

void run_reconvergence(Pipeline& pipeline, const FlagValue& value) {
  call<set_maximal_reconvergence>(pipeline, std::get<bool>(value));
}

void run_packing(Pipeline& pipeline, const FlagValue& value) {
  const auto& [name, rule] = std::get<TextPair>(value);
  const std::optional<Packing> packing = packing_named(rule);
  if (!packing) throw Error("'" + rule + "' is no rule for --struct-packing");
  call<pack_struct>(pipeline, name, *packing);
}

std::optional<FlagValue> read_packing(Text text) {
  const auto halves = split_at(text, ':');
  return halves && packing_named(halves->second) ? read_text_pair(text, ':') : std::nullopt;
}

constexpr Argument kPositive{Argument::kRequired, "N", read_positive_count};
constexpr auto kSimplify = only<Fold, Algebra, KnownBits, Composites, SimplifyPhis>;

constexpr Pass kPasses[] = {
    transform("fold-spec-constants", "Simplify specialization operations that have a known operand",
              on_module<simplify_spec_operations>(Stage::First)),
    transform("trim-signatures", "Drop the parameters and results that carry nothing",
              across<trim_signatures>({})),
    transform("version-functions", "Copy a function for calls whose constants leave little of it",
              across<version_functions>({})),
    transform("inline", "Replace calls with the callee's body",
              across<inline_calls>(on_module<inline_calls>(Stage::First))),
    transform("localize-privates", "Make a private variable local to each entry point that uses it",
              across<localize_privates>(on_module<localize_privates>(Stage::First))),
    transform("localize-outputs", "Write an output once, when the shader returns",
              on_function<localize_outputs>(Stage::Solve, kAnything)),
    transform("pass-by-value", "Pass and return values in place of pointers to local variables",
              on_module<pass_by_value>(Stage::First)),
    transform("expose-variables",
              "In a kernel, drop lifetime markers and pointer steps that keep a variable in memory",
              on_function<expose_variables>(Stage::Variables, kVariables)),
    transform("propagate-copies", "Read a copied array or struct from its source",
              on_function<propagate_copies>(Stage::Variables, kVariables)),
    transform("coalesce-copies",
              "Work on an array or struct itself, not on a copy that is copied back",
              on_function<coalesce_copies>(Stage::Variables, kCopiedVariables)),
    transform("split-aggregates",
              "Give the members of a local struct or array variables of their own",
              on_function<split_aggregates>(Stage::Variables, kAggregateVariables)),
    transform("promote", "Turn local variables into SSA values", in_walk(kVariables)),
    transform("promote-parts", "Do so also for variables that are reached through access chains",
              kWithAnother),
    transform("combine-chains", "Join nested access chains", in_walk(kJoinableChains)),
    transform("forward-loads", "Replace a load with the value that was stored", in_walk(kAnything)),
    transform("remove-dead-stores", "Remove a store that is overwritten before any read",
              in_walk(kAnything)),
    transform("resize-loads", "Load a whole value once, or only the part that is used",
              on_function<narrow_loads>(Stage::Finish, kExtractsOfLoads, /*walk_needs=*/kAnything)),
    transform("fold", "Compute instructions whose operands are constants",
              on_function<fold_offsets>(Stage::Finish, kAnything, /*walk_needs=*/kAnything)),
    transform("algebra", "Apply the table of algebraic rules", in_walk(kAnything)),
    transform("known-bits", "Remove masks, tests, clamps and conversions that change nothing",
              in_walk(kAnything)),
    transform("reassociate", "Regroup integer operations where that leaves fewer",
              on_function<gather_operands>(Stage::Finish, kGatherableOperands)),
    transform("composites", "Shorten extract, insert, construct and shuffle chains",
              on_function<expand_copies_for_speed>(Stage::Finish, kLogicalCopies,
                                                   /*walk_needs=*/kAnything)),
    transform("vectorize", "Compute alike lanes of a vector with one instruction",
              on_function<vectorize>(Stage::Finish, kAlikeLanes)),
    transform("merge-choices", "Choose an operand, in place of the results of alike operations",
              on_function<merge_choices>(Stage::Finish, kAlikeChoices)),
    transform("number-values", "Compute equal expressions and loads once", in_walk(kAnything)),
    transform("hoist", "Compute what several branches share before them", kWithAnother),
    transform("prune-branches", "Remove branches whose outcome is known", in_walk(kRegions)),
    transform("simplify-phis", "Remove phis that choose between equal values", in_walk(kPhis)),
    transform("merge-phis", "Merge equal induction variables and cycles of phis",
              on_function<merge_phis>(Stage::Solve, kSeveralLoopPhis)),
    transform("final-values", "Compute outside a loop what it only counts up",
              on_function<compute_final_values>(Stage::Solve, kSeveralLoopPhis)),
    transform("propagate-values",
              "Find the few values that integers take, through loops and branches",
              across<propagate_across_calls>(
                  on_function<propagate_values>(Stage::Solve, kChoicesOfConstants))),
    transform("convert-ifs", "Replace a branch that only chooses between values with selects",
              on_function<convert_ifs>(Stage::Reshape, kPhis)),
    transform("merge-arms", "Join two arms that only return, or for size, that make the same call",
              on_function<merge_arms>(Stage::Reshape, kIfs)),
    transform("merge-ifs", "Join nested ifs, and move what both arms end in after them",
              on_function<merge_ifs>(Stage::Reshape, kIfs)),
    transform("unroll", "Unroll loops that are marked Unroll, and those that never repeat",
              on_function<unroll_loops>(Stage::Reshape, kLoops)),
    transform("structure-scopes", "Turn early exits into if and else",
              on_function<structure_scopes>(Stage::Reshape, kScopes)),
    transform("remove-dead-lanes", "Stop computing vector lanes that nothing reads", kWithAnother),
    transform("remove-dead-code", "Remove instructions, branches and loops without effect",
              across<remove_unread_stores>(on_module<remove_unread_stores>(Stage::First))),
    transform("sink", "Compute a value where it is used, if holding it costs registers at the peak",
              on_module<fit_registers>(Stage::Last)),
    transform("remove-dead-globals", "Remove unused functions, variables, types and constants",
              on_module<remove_all_dead_globals>(Stage::Last)),
    transform("remove-varyings", "In a pipeline: remove outputs that the next stage does not read",
              kBetweenStages),
    transform("fold-varyings", "In a pipeline: pass constant outputs into the next stage's code",
              kBetweenStages),
    transform("merge-varyings", "In a pipeline: read one of several outputs that are equal",
              kBetweenStages),
    transform("pack-varyings", "In a pipeline, with --pack-varyings: use the fewest locations",
              kBetweenStages),

    // docs/flags.md has a row for each flag.
    {"-O", "Optimize for speed", everything<Goal::Speed>, kOnlyOptimizes | kLegalizesFirst},
    {"-Os", "Optimize for size", everything<Goal::Size>,
     kOnlyOptimizes | kLegalizesFirst | kNeverGrows},
    {"--amd-ext-to-khr", "Replace AMD's extended instructions with standard ones",
     plain<replace_amd_extensions>},
    {"--canonicalize-ids", "Number ids so that modules compress well together",
     renumber<canonicalize_ids>, kOnlyOptimizes},
    {"--ccp", "Propagate constants", only<Fold, SimplifyPhis, PropagateValues, PruneBranches>,
     kOptimizesCode},
    {"--cfg-cleanup", "Remove unreachable blocks", done_by_reading, kOptimizesCode},
    {"--code-sink", "Move loads into the branch that uses them",
     each_function<sink_loads, kRegions>, kOnlyOptimizes},
    {"--combine-access-chains", "Join nested access chains",
     each_function<combine_all_chains, kJoinableChains>, kOptimizesCode},
    {"--compact-ids", "Number ids from 1 without gaps", renumber<compact_ids>, kOptimizesCode},
    {"--convert-local-access-chains", "Access local variables whole, with inserts and extracts",
     promote<Promotion::WholeAccesses, PromoteParts>, kOptimizesCode},
    {"--convert-relaxed-to-half", "Compute RelaxedPrecision values in 16 bits",
     plain<convert_relaxed_to_half>, kOnlyOptimizes},
    {"--convert-to-sampled-image",
     "Combine the image and sampler at these bindings",
     run_combine_samplers,
     kNoTraits,
     {Argument::kRequired, "\"SET:BINDING ...\"", read_pairs}},
    {"--convert-to-untyped", "Give buffers untyped pointers", plain<convert_to_untyped>},
    {"--copy-propagate-arrays", "Read a copied array from its source", only<PropagateCopies>,
     kOptimizesCode},
    {"--dedupe-interlock-invocation", "Leave a fragment shader one interlocked section",
     plain<merge_interlocks>},
    {"--descriptor-array-scalar-replacement", "Split arrays of descriptors",
     plain<split_descriptors, DescriptorKinds{.structs = false}>, kRepairsInput},
    {"--descriptor-composite-scalar-replacement", "Split structs of descriptors",
     plain<split_descriptors, DescriptorKinds{.arrays = false}>, kRepairsInput},
    {"--descriptor-scalar-replacement", "Split arrays and structs of descriptors",
     plain<split_descriptors, DescriptorKinds{}>, kRepairsInput},
    {"--eliminate-dead-branches", "Remove branches on constants", only<PruneBranches>,
     kOptimizesCode},
    {"--eliminate-dead-code-aggressive",
     "Remove all that no output depends on",
     run_dead_code,
     kOnlyOptimizes | kRemovesDeadFunctions | kRemovesDeadGlobals,
     {Argument::kOptional, "outputs", [](Text text) { return read_keyword(text, "outputs"); }}},
    {"--eliminate-dead-const", "Remove unused constants", remove_dead<Declarations::Constants>,
     kOnlyOptimizes},
    {"--eliminate-dead-functions", "Remove functions that nothing calls",
     remove_dead<Declarations::Functions>, kOnlyOptimizes | kRemovesDeadFunctions},
    {"--eliminate-dead-input-components",
     "Cut unused elements off the end of inputs",
     run_dead_input_components,
     kNoTraits,
     {Argument::kOptional, "all", [](Text text) { return read_keyword(text, "all"); }}},
    {"--eliminate-dead-inserts", "Remove inserts that nothing reads",
     each_function<remove_dead_inserts, kInserts>, kOptimizesCode},
    {"--eliminate-dead-members", "Remove unused members of structs", plain<remove_dead_members>,
     kOnlyOptimizes},
    {"--eliminate-dead-output-components", "Cut unused elements off the end of outputs",
     plain<remove_dead_components, spv::StorageClass::Output>},
    {"--eliminate-dead-output-stores",
     "Remove stores to all but these locations and built-ins",
     run_dead_output_stores,
     kNoTraits,
     {Argument::kOptional, "\"L0 B1 ...\"", read_live_inputs}},
    {"--eliminate-dead-variables", "Remove unused global variables",
     remove_dead<Declarations::Variables>, kOnlyOptimizes},
    {"--eliminate-insert-extract", "The same as --simplify-instructions", kSimplify,
     kOptimizesCode},
    {"--eliminate-local-multi-store", "The same as --ssa-rewrite", only<Promote, SimplifyPhis>,
     kOptimizesCode},
    {"--eliminate-local-single-block", "Forward local stores and loads within a block",
     run_single_block, kOptimizesCode},
    {"--eliminate-local-single-store", "Promote local variables that are written once",
     kSingleStore, kOptimizesCode},
    {"--fix-func-call-param", "Pass variables to calls in place of access chains",
     plain<pass_variables_to_calls>, kNeedsRelaxedTypes | kRepairsInput},
    {"--fix-opextinst-opcodes", "Mark the extended instructions that refer ahead",
     plain<fix_forward_references>, kRepairsInput},
    {"--fix-storage-class", "Give pointers the storage class of their source",
     plain<fix_storage_classes>, kNeedsRelaxedTypes | kRepairsInput},
    {"--flatten-decorations", "Replace decoration groups with decorations", done_by_reading},
    {"--fold-spec-const-op-composite", "Compute specialization operations on known values",
     plain<fold_spec_constants>},
    {"--freeze-spec-const", "Fix specialization constants at their defaults",
     plain<freeze_spec_constants>, kFreezesSpecValues},
    {"--graphics-robust-access", "Clamp indices to the bounds of what they index",
     plain<clamp_accesses>},
    {"--if-conversion", "Replace branches that choose a value with selects", only<ConvertIfs>,
     kOptimizesCode},
    {"--inline-entry-points-exhaustive", "Inline all calls", inline_all</*kOnlyOpaque=*/false>,
     kOnlyOptimizes},
    {"--inline-entry-points-opaque", "Inline calls that pass images or samplers",
     inline_all</*kOnlyOpaque=*/true>, kOnlyOptimizes},
    {"--interface-variable-scalar-replacement", "Split input and output arrays and matrices",
     plain<split_interface_variables>},
    {"--interpolate-fixup", "Make InterpolateAt instructions take the input itself",
     plain<fix_interpolants>, kRepairsInput},
    {"--legalize-hlsl", "Make the output of an HLSL front end valid", plain<legalize_hlsl>,
     kNeedsRelaxedTypes | kLegalizes | kRepairsInput},
    {"--legalize-multidim-array", "Give arrays of descriptors one dimension",
     plain<flatten_descriptor_arrays>, kRepairsInput},
    {"--local-redundancy-elimination", "Compute equal values once within a block",
     run_local_numbering, kOptimizesCode},
    {"--loop-fission", "Split loops that need more than N registers", counted<split_loops>,
     kOnlyOptimizes, kPositive},
    {"--loop-fusion", "Join loops that together need at most N registers", run_fusion,
     kOnlyOptimizes, kPositive},
    {"--loop-invariant-code-motion", "Compute before a loop what no trip changes",
     each_function<hoist_invariants, kLoops>, kOnlyOptimizes},
    {"--loop-peeling",
     "Split loops where a test of the counter turns",
     run_peeling,
     kOnlyOptimizes,
     {Argument::kOptional, "N", read_positive_count}},
    {"--loop-peeling-threshold", "Peel only loops of at most N instructions", sets_threshold,
     kOnlyOptimizes | kSetsPeelingThreshold, kPositive},
    {"--loop-unroll", "Unroll loops that are marked Unroll", only<Unroll, StructureScopes>,
     kOptimizesCode},
    {"--loop-unroll-partial", "Do N trips at a time in loops that are marked Unroll",
     counted<unroll_partially>, kOnlyOptimizes, kPositive},
    {"--loop-unswitch", "Test before a loop what no trip changes", plain<unswitch_loops>,
     kOnlyOptimizes},
    {"--merge-blocks", "Join blocks that always run in sequence", done_by_reading, kOptimizesCode},
    {"--merge-return", "Leave each function one return", run_merge_return, kOptimizesCode},
    {"--modify-maximal-reconvergence",
     "Add or remove the MaximallyReconvergesKHR mode",
     run_reconvergence,
     kNoTraits,
     {Argument::kRequired, "add|remove",
      [](Text text) { return read_keyword(text, "add", "remove"); }}},
    {"--private-to-local", "Make private variables local", only<LocalizePrivates>, kOptimizesCode},
    {"--reduce-load-size",
     "Load only the parts of a composite that are used",
     run_reduce_loads,
     kOptimizesCode,
     {Argument::kOptional, "SHARE", read_share}},
    {"--redundancy-elimination", "Compute equal values once", only<NumberValues>, kOptimizesCode},
    {"--relax-float-ops", "Mark float operations RelaxedPrecision", plain<relax_float_operations>},
    {"--remove-dont-inline", "Remove the DontInline mark from functions",
     plain<remove_dont_inline>},
    {"--remove-duplicates", "Merge equal types, decorations, capabilities and imports",
     plain<remove_duplicates>, kOnlyOptimizes | kRepairsInput},
    {"--remove-unused-interface-variables", "List only used variables in entry points",
     plain<remove_unused_interface_variables>, kRepairsInput},
    {"--replace-desc-array-access-using-var-index",
     "Switch on the index into an array of descriptors", plain<switch_on_descriptor_indices>},
    {"--replace-invalid-opcode", "Replace instructions that the stage cannot have",
     plain<replace_invalid_instructions>, kRepairsInput},
    {"--resolve-binding-conflicts", "Renumber bindings that an entry point uses twice",
     plain<resolve_binding_conflicts>},
    {"--scalar-replacement",
     "Split local structs and arrays of at most N members",
     run_scalar_replacement,
     kOptimizesCode,
     {Argument::kOptional, "N", read_count}},
    {"--set-spec-const-default-value",
     "Set the defaults of specialization constants",
     run_set_defaults,
     kSetsSpecValues,
     {Argument::kRequired, "\"ID:VALUE ...\"", read_spec_values}},
    {"--simplify-instructions", "Fold and simplify instructions", kSimplify, kOptimizesCode},
    {"--specialize",
     "Fix one specialization constant before all passes; alone, also run -O",
     run_specialize,
     kSpecializes | kSetsSpecValues,
     {Argument::kRequired, "NAME_OR_ID=VALUE",
      [](Text text) { return read_text_pair(text, '='); }}},
    {"--split-combined-image-sampler", "Replace combined images and samplers with pairs",
     plain<split_combined_samplers>},
    {"--spread-volatile-semantics", "Mark built-ins that can change as volatile",
     plain<spread_volatile_semantics>},
    {"--ssa-rewrite", "Turn local variables into SSA values", only<Promote, SimplifyPhis>,
     kOptimizesCode},
    {"--strength-reduction", "Multiply by powers of two with shifts", plain<reduce_strength>,
     kOnlyOptimizes},
    {"--strip-debug", "Remove names, source text, lines and debug information",
     plain<strip_debug_info>, kStripsDebugInfo},
    {"--strip-nonsemantic", "Remove non-semantic instructions and reflection",
     plain<strip_nonsemantic_info>},
    {"--strip-reflect", "The same as --strip-nonsemantic", plain<strip_nonsemantic_info>},
    {"--struct-packing",
     "Give a struct's members the lowest offsets that a rule allows",
     run_packing,
     kNoTraits,
     {Argument::kRequired, "NAME:RULE", read_packing}},
    {"--switch-descriptorset",
     "Move descriptors to another set",
     run_switch_set,
     kNoTraits,
     {Argument::kRequired, "FROM:TO", read_one_pair}},
    {"--trim-capabilities", "Remove unneeded capabilities and extensions",
     plain<trim_capabilities>},
    {"--unify-const", "Merge equal constants", done_by_reading, kOnlyOptimizes},
    {"--upgrade-memory-model", "Move from the GLSL450 memory model to Vulkan's",
     plain<upgrade_memory_model>},
    {"--vector-dce", "Stop computing vector lanes that nothing reads", only<RemoveDeadLanes>,
     kOptimizesCode},
    {"--workaround-1209", "Avoid OpUnreachable in loops", plain<avoid_unreachable_in_loops>},
    {"--wrap-opkill", "Move kills that a continue construct reaches into functions",
     plain<wrap_kills>, kOnlyOptimizes},
};
static_assert(kPasses[kTransformCount - 1].run == nullptr && kPasses[kTransformCount].name == "-O");

}  // namespace

std::span<const Pass> transform_table() { return std::span(kPasses).first(kTransformCount); }
std::span<const Pass> flag_table() { return std::span(kPasses).subspan(kTransformCount); }

std::string_view name(Transform transform) { return row_of(transform).name; }

std::optional<Transform> transform_named(std::string_view name) {
  const auto found = std::ranges::find(transform_table(), name, &Pass::name);
  if (found == transform_table().end()) return std::nullopt;
  return static_cast<Transform>(found - transform_table().begin());
}

const Pass* find_pass(std::string_view flag) {
  const auto found = std::ranges::find(flag_table(), flag, &Pass::name);
  return found == flag_table().end() ? nullptr : &*found;
}

FlagValue read_value(const Pass& pass, std::string_view text) {
  const Argument& wanted = pass.argument;
  if (text.empty() && wanted.need != Argument::kRequired) return {};
  const std::string flag(pass.name);
  const std::string usage = flag + "=" + std::string(wanted.syntax);
  if (text.empty()) throw Error(flag + " needs a value: " + usage);
  if (wanted.need == Argument::kNone) throw Error(flag + " takes no value");
  std::optional<FlagValue> value = wanted.read(text);
  if (!value) throw Error("'" + std::string(text) + "' is no value for " + usage);
  return std::move(*value);
}

void add_step(Recipe& recipe, const Pass& pass, FlagValue value) {
  recipe.reading.relaxed_types |= pass.has(kNeedsRelaxedTypes);
  if (pass.has(kSetsPeelingThreshold))
    recipe.settings.peeling_threshold = std::get<uint32_t>(value);
  recipe.steps.push_back({&pass, std::move(value)});
}

}  // namespace whittle::spirv
