#include "spirv/lowering/stages.h"

#include "spirv/analysis/calls.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/traversal.h"
#include "support/error.h"

namespace whittle::spirv {

using spv::ExecutionMode;
using spv::ExecutionModel;

namespace {

/// Whether an instruction of the entry point may move an invocation to another subgroup.
bool repacks_invocations(const Module& module, Id entry_point) {
  constexpr std::string_view kPrefixes[] = {
      "Trace",          "ReportIntersection", "ExecuteCallable", "ReorderThread",
      "HitObjectTrace", "HitObjectExecute",   "HitObjectReorder"};
  bool repacks = false;
  for_each_in_call_tree(module, entry_point, [&](Id id) {
    for (std::string_view prefix : kPrefixes) repacks |= name(module.op(id)).starts_with(prefix);
  });
  return repacks;
}

bool is_interlock(Op op) {
  return op == Op::BeginInvocationInterlockEXT || op == Op::EndInvocationInterlockEXT;
}

bool interlocks(const Inst& inst, const SparseSet& interlocking) {
  return is_interlock(inst.op) ||
         (inst.op == Op::FunctionCall && interlocking.contains(inst.callee()));
}

void place_section(Module& module, const Function& function, const SparseSet& interlocking) {
  // The first and last of the body's own instructions and regions that interlock.
  Id first;
  Id last;
  Id outermost;
  uint32_t depth = 0;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (depth == 0) outermost = id;
    depth += is_opener(inst.op) - (inst.op == Op::End);
    if (!interlocks(inst, interlocking)) continue;
    if (!first) first = outermost;
    last = is_opener(module.op(outermost)) ? last_phi(module, module[outermost].link()) : outermost;
  }

  const auto add = [&](Id position, Op op) { module.emit_before(position, op, {}); };
  const Id after = module.next(last);
  bool has_begun = false;
  for (Id id : module.between(function.body, after)) {
    if (id == first || (!has_begun && module.op(id) == Op::Return))
      add(id, Op::BeginInvocationInterlockEXT);
    has_begun |= id == first;
    if (module.op(id) == Op::Return) add(id, Op::EndInvocationInterlockEXT);
  }
  if (module.op(after) != Op::Unreachable) add(after, Op::EndInvocationInterlockEXT);
}

}  // namespace

void replace_invalid_instructions(Module& module) {
  constexpr uint64_t kMarker = 0xDEADBEEF'DEADBEEF;
  const std::optional<ExecutionModel> stage = only_stage(module);
  if (!stage || stage == ExecutionModel::Kernel || module.declares(spv::Capability::Linkage))
    return;
  const bool has_derivatives = stage == ExecutionModel::Fragment ||
                               has_execution_mode(module, ExecutionMode::DerivativeGroupQuadsKHR) ||
                               has_execution_mode(module, ExecutionMode::DerivativeGroupLinearKHR);
  const bool has_barriers = module.version >= kVersion13 || stage >= ExecutionModel::GLCompute ||
                            stage == ExecutionModel::TessellationControl;
  for_each_in_bodies(module, [&](Id id, const Inst& inst) {
    if (inst.op == Op::ControlBarrier && !has_barriers) module.unlink(id);
    if (effect(inst.op) != Effect::Derivative || has_derivatives) return;
    module.replace(id, shape(module, inst.type).is_numeric()
                           ? make_splat(module, inst.type, kMarker)
                           : module.intern(Op::ConstantNull, inst.type));
  });
  finish_edits(module);
}

void set_maximal_reconvergence(Module& module, bool is_wanted) {
  constexpr std::string_view kExtension = "SPV_KHR_maximal_reconvergence";
  constexpr auto kMode = ExecutionMode::MaximallyReconvergesKHR;
  for (Id id : module.list(Section::ExecutionModes)) {
    if (ExecutionModeDecl(module[id]).mode() == kMode) module.unlink(id);
  }
  if (!is_wanted) return remove_extension(module, kExtension);
  SparseSet done(module);
  for (Id id : module.list(Section::EntryPoints)) {
    const EntryPoint entry(module[id]);
    if (entry.stage() == ExecutionModel::Kernel || !done.insert(entry.function()) ||
        repacks_invocations(module, entry.function())) {
      continue;
    }
    // In regions, paths meet only at loop headers and at the targets of merges and switches.
    for (Id function : call_tree(module, {entry.function()})) {
      if (!module.function(function).keeps_blocks) continue;
      throw Error("maximal reconvergence cannot be added: the control flow is not structured");
    }
    declare(module, Section::ExecutionModes, Op::ExecutionMode, {},
            {entry.function(), literal(kMode)}, literals_from(1));
    add_extension(module, kExtension);
  }
}

void merge_interlocks(Module& module) {
  SparseSet interlocking(module);
  IdList originals;
  const CallGraph calls(module, CallGraph::Roots::All);
  for (Id function : calls.callees_first()) {
    for (Id id : module.list(module.function(function).body)) {
      if (is_interlock(module.op(id))) originals.push_back(id);
      if (interlocks(module[id], interlocking)) interlocking.insert(function);
    }
  }
  SparseSet shaders(module);
  for (Id entry : module.list(Section::EntryPoints)) {
    const Id function = EntryPoint(module[entry]).function();
    if (!interlocking.contains(function)) continue;
    // Such a shader gets no new section, so the old ones, which it may share, must all stay.
    if (module.function(function).keeps_blocks) return;
    shaders.insert(function);
  }
  if (shaders.empty()) return;
  for (Id id : shaders.members()) place_section(module, module.function(id), interlocking);
  for (Id id : originals) module.unlink(id);
}

}  // namespace whittle::spirv
