#include "spirv/lowering/interlock.h"

#include "spirv/ir/regions.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {
namespace {

bool is_interlock(Op op) {
  return op == Op::BeginInvocationInterlockEXT || op == Op::EndInvocationInterlockEXT;
}

/// By function index: whether it, or something that it calls, has an interlock instruction.
std::vector<bool> find_interlocking(const Module& module) {
  std::vector<bool> interlocks(module.functions.size());
  std::vector<std::vector<uint32_t>> callers(module.functions.size());
  std::vector<uint32_t> pending;
  for (uint32_t index = 0; index < module.functions.size(); ++index) {
    for (Id id : module.list(module.functions[index].body)) {
      const Inst& inst = module[id];
      if (is_interlock(inst.op)) pending.push_back(index);
      if (inst.op == Op::FunctionCall) callers[module[inst.callee()].cache].push_back(index);
    }
  }
  while (!pending.empty()) {
    const uint32_t index = pending.back();
    pending.pop_back();
    if (interlocks[index]) continue;
    interlocks[index] = true;
    pending.insert(pending.end(), callers[index].begin(), callers[index].end());
  }
  return interlocks;
}

void place_section(Module& module, const Function& function, const std::vector<bool>& interlocks) {
  // The first and last of the body's own instructions and regions that interlock.
  Id first;
  Id last;
  Id outermost;
  uint32_t depth = 0;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (depth == 0) outermost = id;
    depth += is_opener(inst.op) - (inst.op == Op::End);
    if (!is_interlock(inst.op) &&
        (inst.op != Op::FunctionCall || !interlocks[module[inst.callee()].cache]))
      continue;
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
  const std::vector<bool> interlocks = find_interlocking(module);
  std::vector<Id> originals;
  for_each_in_bodies(module, [&](Id id, const Inst& inst) {
    if (is_interlock(inst.op)) originals.push_back(id);
  });
  std::vector<bool> is_placed(module.functions.size());
  for (Id entry : module.list(Section::EntryPoints)) {
    const uint32_t index = module[entry_function(module[entry])].cache;
    if (!interlocks[index] || is_placed[index] || module.functions[index].is_graph) continue;
    is_placed[index] = true;
    place_section(module, module.functions[index], interlocks);
  }
  if (std::ranges::count(is_placed, true) == 0) return;
  for (Id id : originals) module.unlink(id);
}

}  // namespace whittle::spirv
