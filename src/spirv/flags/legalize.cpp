#include "spirv/flags/legalize.h"

#include "spirv/flags/declarations.h"
#include "spirv/flags/flatten_arrays.h"
#include "spirv/flags/interlock.h"
#include "spirv/flags/pointer_types.h"
#include "spirv/flags/walk.h"
#include "spirv/ir/constants.h"
#include "spirv/opt/pipeline.h"

namespace whittle::spirv {
namespace {

bool interpolates(Op op) {
  return op == Op::GlslInterpolateAtCentroid || op == Op::GlslInterpolateAtSample ||
         op == Op::GlslInterpolateAtOffset;
}

/// A pointer to where `value` was loaded from, whole or as a part of something; or none.
Id source_of(const Emitter& emit, Id value) {
  Module& module = emit.module;
  const Id type = module.type_of(value);
  IdList operands;
  for (; module.op(value) == Op::CompositeExtract; value = module[value][0]) {
    for (uint32_t i = module[value].count; i-- > 1;) {
      operands.insert(operands.begin(), make_uint(module, module[value].word(i)));
    }
  }
  if (module.op(value) != Op::Load) return {};
  const Id pointer = module[value].pointer();
  if (operands.empty()) return pointer;
  operands.insert(operands.begin(), pointer);
  return emit(Op::AccessChain, pointer_type(module, storage_of(module, pointer), type), operands);
}

bool repair_interpolants(Module& module) {
  bool changed = false;
  for_each_in_bodies(module, [&](Id id, Inst& inst) {
    if (!interpolates(inst.op) || is_pointer(module, module.type_of(inst[0]))) return;
    if (const Id source = source_of({module, id}, inst[0])) {
      inst.pointer() = source;
      changed = true;
    }
  });
  return changed;
}

/// glslang stores an empty result to an output that it leaves out of the interface.
void remove_empty_stores(Module& module) {
  for_each_in_bodies(module, [&](Id id, const Inst& inst) {
    if (inst.op == Op::Store && member_count(module, module.type_of(inst.stored())) == 0) {
      module.unlink(id);
    }
  });
}

}  // namespace

void legalize_hlsl(Module& module, const Settings& settings) {
  remove_empty_stores(module);
  // The transforms rely on types, which inlining a mistyped argument upsets.
  run_transforms(module, settings,
                 {Transform::Inline, Transform::StructureScopes, Transform::RemoveDeadGlobals},
                 Goal::Legalize);
  fix_storage_classes(module);
  run_transforms(module, settings, TransformSet::all(), Goal::Legalize);
  fix_storage_classes(module);
  flatten_descriptor_arrays(module);
  if (repair_interpolants(module)) run_transforms(module, settings, {Transform::RemoveDeadCode});
  merge_interlocks(module);
  fix_forward_references(module);
}

void fix_interpolants(Module& module) { repair_interpolants(module); }

void fix_forward_references(Module& module) {
  constexpr std::string_view kExtension = "SPV_KHR_relaxed_extended_instruction";
  std::vector<bool> is_defined(module.id_limit());
  bool needs_extension = false;
  const Id first_after_functions = module.next(module.section(Section::Trailer));
  for_each_instruction(module, [&](Id id, Inst& inst) {
    if (id == first_after_functions) {
      for (const Function& function : module.functions) is_defined[function.id.index] = true;
    }
    const bool is_extended = inst.op == Op::ExtInst || inst.op == Op::DebugInst ||
                             inst.op == Op::ExtInstWithForwardRefsKHR;
    // The older debug sets may refer ahead without it.
    if (is_extended && inst.is_global && module[inst[0]].string(0).starts_with("NonSemantic.")) {
      bool refers_ahead = false;
      inst.for_each_id([&](Id operand) { refers_ahead |= !is_defined[operand.index]; });
      const Op plain = is_debug_set(module.instruction_set(inst[0])) ? Op::DebugInst : Op::ExtInst;
      inst.op = refers_ahead ? Op::ExtInstWithForwardRefsKHR : plain;
    }
    needs_extension |= inst.op == Op::ExtInstWithForwardRefsKHR;
    is_defined[id.index] = true;
  });
  needs_extension ? add_extension(module, kExtension) : remove_extension(module, kExtension);
}

}  // namespace whittle::spirv
