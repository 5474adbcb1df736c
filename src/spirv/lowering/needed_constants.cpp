#include "spirv/lowering/needed_constants.h"

#include "spirv/analysis/pointers.h"
#include "spirv/analysis/trip_count.h"
#include "spirv/ir/views.h"
#include "spirv/lowering/resource_aggregates.h"
#include "spirv/transforms/texel_offsets.h"

namespace whittle::spirv {
namespace {

/// The most that the unroller takes.
constexpr uint32_t kMaxRepeatsForOffsets = 1024;
/// An index into a local array can also be legalized without unrolling, so the bound is lower.
constexpr uint32_t kMaxRepeatsForIndices = 32;

using Dependences = SideTable<std::vector<Id>>;

/// Finds what instructions depend on besides their operands:
///
///   a local variable   the stores and calls that may write it
///   a phi              the Loop whose header it is in, or else the End of its region
///   a Loop             its End
///   an End             its region's Latch, and the Ifs and Cases that decide on the region's exits
void find_hidden_dependences(const Module& module, const Function& function, Dependences& hidden) {
  IdList open;
  Id label;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (is_marker(inst.op)) label = id;
    if (is_opener(inst.op)) open.push_back(id);
    if (inst.op == Op::End) open.pop_back();
    if (inst.op == Op::Phi) {
      const bool is_header = module.op(label) == Op::Loop;
      hidden[id].push_back(is_header ? label : module[module[label].link()].link());
    } else if (inst.op == Op::Loop) {
      hidden[id].push_back(LoopRegion(module, id).end());
    } else if (inst.op == Op::Latch) {
      hidden[LoopRegion(module, Latch(inst).loop()).end()].push_back(id);
    } else if (inst.op == Op::Exit) {
      const Id left = module[Exit(inst).label()].link();
      for (size_t i = open.size(); i-- > 0;) {
        if (module.op(open[i]) != Op::Loop) hidden[module[left].link()].push_back(open[i]);
        if (open[i] == left) break;
      }
    } else if (inst.op == Op::Store || inst.op == Op::FunctionCall) {
      inst.for_each_id([&](Id operand) {
        const Id root = root_of(module, operand);
        if (is_local_variable(module[root])) hidden[root].push_back(id);
      });
    }
  }
}

/// What some values depend on: through operands, through memory, and through the conditions that
/// steer phis. A Loop is in the slice if one of the phis in its header is.
std::vector<Id> backward_slice(const Module& module, const Function& function,
                               std::vector<Id> seeds) {
  if (seeds.empty() || function.keeps_blocks) return {};
  Dependences hidden(module);
  find_hidden_dependences(module, function, hidden);
  SparseSet slice(module);
  const auto reach = [&](Id id) {
    if (!module[id].is_global && module.op(id) != Op::Function) slice.insert(id);
  };
  std::ranges::for_each(seeds, reach);
  for (uint32_t next = 0; next < slice.size(); ++next) {
    const Id id = slice.members()[next];
    module[id].for_each_id(reach);
    std::ranges::for_each(hidden[id], reach);
  }
  return {slice.members().begin(), slice.members().end()};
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
  Module& module = context.module;
  bool changed = false;
  const auto mark = [&](std::vector<Id> seeds, uint32_t limit, spv::LoopControlMask unless_marked) {
    for (Id id : backward_slice(module, function, std::move(seeds))) {
      if (module.op(id) != Op::Loop) continue;
      const LoopRegion loop(module, id);
      if (has_bit(loop.control(), unless_marked) || !find_trip_count(context, id, limit)) continue;
      module.set(loop.control(), (loop.control() & ~static_cast<uint32_t>(DontUnroll)) |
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
