#include "spirv/lowering/legalize.h"

#include "spirv/analysis/calls.h"
#include "spirv/interface/entry_points.h"
#include "spirv/interface/flatten_arrays.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/traversal.h"
#include "spirv/lowering/descriptor_indexing.h"
#include "spirv/lowering/legality.h"
#include "spirv/lowering/lower_choices.h"
#include "spirv/lowering/needed_constants.h"
#include "spirv/lowering/pointer_types.h"
#include "spirv/lowering/resource_aggregates.h"
#include "spirv/lowering/stages.h"
#include "spirv/pipeline.h"
#include "spirv/transforms/functions.h"
#include "spirv/transforms/shared_statics.h"

namespace whittle::spirv {
namespace {

/// Each round removes one level of nested loops, aggregates or functions that must be inlined.
constexpr uint32_t kMaxRepairRounds = 16;

/// glslang stores an empty result to an output that it leaves out of the interface.
void remove_empty_stores(Module& module) {
  for_each_in_bodies(module, [&](Id id, const Inst& inst) {
    if (inst.op == Op::Store && member_count(module, module.type_of(inst.stored())) == 0) {
      module.unlink(id);
    }
  });
}

/// `isolate_texel_pointers` makes these where the image was never set.
void remove_stores_of_undefined_handles(Module& module) {
  const ResourceTypes types(module);
  for_each_in_bodies(module, [&](Id id, const Inst& inst) {
    if (inst.op == Op::Store && module.op(inst.stored()) == Op::Undef &&
        types.holds_handle(module.type_of(inst.stored()))) {
      module.unlink(id);
    }
  });
}

void inline_functions(Module& module, const Settings& settings) {
  // The transforms rely on types, which inlining a mistyped argument upsets. Inlining a function
  // can show that its caller has to be inlined too.
  allow_inlining(module, functions_to_inline(module));
  do {
    run_transforms(module, settings,
                   {Transform::Inline, Transform::StructureScopes, Transform::RemoveDeadGlobals},
                   Goal::Legalize);
    fix_storage_classes(module);
  } while (allow_inlining(module, functions_to_inline(module)));
}

void optimize_for_legality(Module& module, const Settings& settings) {
  const ResourceTypes types(module);
  for (Function& function : module.functions) isolate_texel_pointers(module, types, function);
  unshare_statics(module);
  // These regroup arithmetic, which hides the few values that a texel offset can take.
  constexpr TransformSet kRegrouping{Transform::Vectorize, Transform::MergeChoices};
  run_transforms(module, settings, kModuleTransforms - kRegrouping, Goal::Legalize);
  fix_storage_classes(module);
  remove_stores_of_undefined_handles(module);
  if (fix_interpolants(module)) run_transforms(module, settings, {Transform::RemoveDeadCode});
}

/// Gives up DontInline, first on the functions that are known to stand in the way and then on all
/// that those call.
bool inline_more(Module& module) {
  std::vector<Id> functions;
  for (const Illegality& illegality : find_illegalities(module)) {
    if (!illegality.function) continue;
    functions.push_back(illegality.function);
    const Function& function = module.function(illegality.function);
    for (Id callee : callees_behind_offsets(module, function)) functions.push_back(callee);
  }
  return allow_inlining(module, functions) ||
         allow_inlining(module, call_tree(module, Operands(functions)));
}

/// Rewrites what optimizing has left illegal. Returns whether it changed anything.
bool repair(Context& context) {
  Module& module = context.module;
  const ResourceTypes types(module);
  bool changed = false;
  for (Function& function : module.functions) {
    if (function.keeps_blocks) continue;
    specialize_offsets(module, function);
    // Unrolling may decide a choice, which is better than making it at run time.
    if (mark_loops_to_unroll(context, types, function)) {
      changed = true;
      continue;
    }
    changed |= lower_choices(context, types, function);
    changed |= spell_out_offset_tables(context, function);
    changed |= rewrite_resource_aggregates(context, types, function);
  }
  return changed;
}

/// No environment has phis of images and samplers, but some allow variables that hold them.
void demote_handle_phis(Module& module) {
  const ResourceTypes types(module);
  for (Function& function : module.functions) {
    if (function.keeps_blocks) continue;
    Id label;
    for (Id id : module.list(function.body)) {
      if (is_marker(module.op(id))) label = id;
      if (module.op(id) == Op::Phi && types.is_handle(module.type_of(id))) {
        demote_phis(module, function, label);
      }
    }
    // A later flag must not make the phis again.
    for (Id variable : module.list(function.variables)) module[variable].is_temporary = false;
  }
}

}  // namespace

void legalize_hlsl(Module& module, const Settings& settings) {
  remove_empty_stores(module);
  wrap_kills(module);
  Context context(module, settings, {.goal = Goal::Legalize});
  inline_functions(module, settings);
  optimize_for_legality(module, settings);
  // Rounds that inline need no bound, since each takes the DontInline mark from some function.
  for (uint32_t round = 0;; ++round) {
    if (allow_inlining(module, functions_to_inline(module))) {
      inline_functions(module, settings);
    } else if (round >= kMaxRepairRounds || !repair(context)) {
      spread_non_uniform(module);
      flatten_descriptor_arrays(module);
      if (!inline_more(module)) break;
      inline_functions(module, settings);
    }
    optimize_for_legality(module, settings);
  }

  demote_handle_phis(module);
  pass_variables_to_calls(module);
  complete_interfaces(module);
  merge_interlocks(module);
  fix_forward_references(module);
}

bool has_resource_variables(const Module& module) {
  if (!module.has_pointers_to_copied_resources) return false;
  const ResourceTypes types(module);
  for (Id id : module.list(Section::Globals)) {
    if (!types.is_pointer_to_copy(id)) continue;
    const Id held = pointee(module, id);
    if (types.holds_handle(held) || types.holds_fixed_pointer(held)) return true;
  }
  return false;
}

bool fix_interpolants(Module& module) {
  bool changed = false;
  for_each_in_bodies(module, [&](Id id, Inst& inst) {
    if (!is_interpolation(inst.op) || is_pointer(module, module.type_of(inst.pointer()))) return;
    if (const Id source = place_of_loaded(module, id, inst.pointer())) {
      inst.pointer() = source;
      changed = true;
    }
  });
  return changed;
}

void fix_forward_references(Module& module) {
  constexpr std::string_view kExtension = "SPV_KHR_relaxed_extended_instruction";
  SparseSet defined(module);
  bool needs_extension = false;
  const Id first_after_functions = module.next(module.section(Section::Trailer));
  for_each_instruction(module, [&](Id id, Inst& inst) {
    if (id == first_after_functions) {
      for (const Function& function : module.functions) defined.insert(function.id);
    }
    const Id set = inst.is_global && Extended::matches(inst.op) ? Extended(inst).set() : Id{};
    // The older debug sets may refer ahead without the extension.
    if (set && StringDecl(module[set]).text().starts_with("NonSemantic.")) {
      const bool refers_ahead = inst.any_id([&](Id operand) { return !defined.contains(operand); });
      const Op plain = is_debug_set(module.instruction_set(set)) ? Op::DebugInst : Op::ExtInst;
      inst.op = refers_ahead ? Op::ExtInstWithForwardRefsKHR : plain;
    }
    needs_extension |= inst.op == Op::ExtInstWithForwardRefsKHR;
    defined.insert(id);
  });
  needs_extension ? add_extension(module, kExtension) : remove_extension(module, kExtension);
}

}  // namespace whittle::spirv
