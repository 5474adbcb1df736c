#include "spirv/lowering/interlock.h"

#include "spirv/analysis/calls.h"
#include "spirv/ir/declaration_views.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {
namespace {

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
  SparseSet placed(module);
  for (Id entry : module.list(Section::EntryPoints)) {
    const Function& function = module.function(EntryPoint(module[entry]).function());
    if (function.keeps_blocks) continue;
    if (interlocking.contains(function.id) && placed.insert(function.id)) {
      place_section(module, function, interlocking);
    }
  }
  if (placed.empty()) return;
  for (Id id : originals) module.unlink(id);
}

}  // namespace whittle::spirv
