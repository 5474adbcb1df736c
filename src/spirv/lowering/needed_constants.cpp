#include "spirv/lowering/needed_constants.h"

#include <map>

#include "spirv/analysis/pointers.h"
#include "spirv/analysis/trip_count.h"
#include "spirv/lowering/resource_aggregates.h"
#include "spirv/transforms/texel_offsets.h"

namespace whittle::spirv {
namespace {

/// The most that the unroller takes.
constexpr uint32_t kMaxRepeatsForOffsets = 1024;
/// An index into a local array can also be legalized without unrolling, so the bound is lower.
constexpr uint32_t kMaxRepeatsForIndices = 32;

/// What some values depend on: through operands, through memory, and through the conditions that
/// steer phis. A Loop is in the slice if one of the phis in its header is.
std::vector<Id> backward_slice(const Module& module, const Function& function,
                               std::vector<Id> seeds) {
  if (seeds.empty() || function.is_graph) return {};
  std::map<uint32_t, std::vector<Id>> steering;
  IdList open;
  Id label;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (is_marker(inst.op)) label = id;
    if (is_opener(inst.op)) open.push_back(id);
    if (inst.op == Op::End) open.pop_back();
    if (inst.op == Op::Phi) {
      // A loop's End stands for its exits, so that the Loop itself stands for its counters.
      const bool is_header = module.op(label) == Op::Loop;
      steering[id.index].push_back(is_header ? label : module[module[label].link()].link());
    } else if (inst.op == Op::Loop || inst.op == Op::Latch) {
      const Id loop = inst.op == Op::Loop ? id : inst.link();
      const Id end = module[loop].link();
      inst.op == Op::Loop ? steering[loop.index].push_back(end) : steering[end.index].push_back(id);
    } else if (inst.op == Op::Exit) {
      const Id left = module[inst.link()].link();
      for (size_t i = open.size(); i-- > 0;) {
        if (module.op(open[i]) != Op::Loop) steering[module[left].link().index].push_back(open[i]);
        if (open[i] == left) break;
      }
    } else if (inst.op == Op::Store || inst.op == Op::FunctionCall) {
      inst.for_each_id([&](Id operand) {
        const Id root = root_of(module, operand);
        if (is_local_variable(module[root])) steering[root.index].push_back(id);
      });
    }
  }

  std::vector<bool> is_reached(module.id_limit());
  std::vector<Id> slice;
  const auto reach = [&](Id id) {
    if (is_reached[id.index] || module[id].is_global || module.op(id) == Op::Function) return;
    is_reached[id.index] = true;
    slice.push_back(id);
  };
  std::ranges::for_each(seeds, reach);
  for (size_t next = 0; next < slice.size();) {
    const Id id = slice[next++];
    module[id].for_each_id(reach);
    std::ranges::for_each(steering[id.index], reach);
  }
  return slice;
}

std::vector<Id> forbidden_offsets(const Module& module, const Function& function) {
  std::vector<Id> offsets;
  for (Id id : module.list(function.body)) {
    if (const Id offset = forbidden_offset(module[id])) offsets.push_back(offset);
  }
  return offsets;
}

}  // namespace

bool mark_loops_to_unroll(const Context& context, const ResourceTypes& types,
                          const Function& function) {
  using enum spv::LoopControlMask;
  const Module& module = context.module;
  bool changed = false;
  const auto mark = [&](std::vector<Id> seeds, uint32_t limit, spv::LoopControlMask obeyed) {
    for (Id id : backward_slice(module, function, std::move(seeds))) {
      const Inst& loop = module[id];
      if (loop.op != Op::Loop || has_bit(loop.control(), obeyed) ||
          !find_trip_count(context, id, limit)) {
        continue;
      }
      loop.operand(0) = literal((loop.control() & ~static_cast<uint32_t>(DontUnroll)) |
                                static_cast<uint32_t>(Unroll));
      changed = true;
    }
  };
  mark(forbidden_offsets(module, function), kMaxRepeatsForOffsets, Unroll);

  std::vector<Id> indices;
  for (Id id : module.list(function.body)) {
    if (!is_access_chain(module.op(id))) continue;
    if (const Id index = dynamic_resource_index(module, types, id)) indices.push_back(index);
  }
  mark(std::move(indices), kMaxRepeatsForIndices, Unroll | DontUnroll);
  return changed;
}

std::vector<Id> callees_behind_offsets(const Module& module, const Function& function) {
  std::vector<Id> callees;
  for (Id id : backward_slice(module, function, forbidden_offsets(module, function))) {
    if (module.op(id) == Op::FunctionCall) callees.push_back(module[id].callee());
  }
  return callees;
}

void specialize_offsets(Module& module, const Function& function) {
  const auto is_constant_lane = [&](Id id) {
    return info(module.op(id)).category == Category::Constant && shape_of(module, id).lanes == 1;
  };
  for (Id id : module.list(function.body)) {
    const Inst& offset = module[forbidden_offset(module[id])];
    if (offset.op != Op::CompositeConstruct ||
        !std::ranges::all_of(offset.args(), is_constant_lane)) {
      continue;
    }
    module[id].operand(texel_offset_position(module[id])) =
        module.intern(Op::SpecConstantComposite, offset.type, Operands(offset.args()));
  }
  make_offsets_constant(module, function);
}

}  // namespace whittle::spirv
