#include "spirv/lowering/needed_constants.h"

#include "spirv/analysis/pointers.h"
#include "spirv/analysis/trip_count.h"
#include "spirv/ir/edits.h"
#include "spirv/lowering/branching.h"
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

/// Finds the values and local variables that the function's offsets are made from. Conditions and
/// indices are left out: they only choose, so they need not become constants.
void find_offset_sources(const Module& module, const Function& function, SparseSet& sources) {
  SideTable<std::vector<Id>> stored(module);
  const auto reach = [&](Id id) {
    if (!module[id].is_global) sources.insert(id);
  };
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (inst.op == Op::Store || inst.op == Op::CopyMemory) {
      stored[root_of(module, inst.pointer())].push_back(
          inst.op == Op::Store ? inst.stored() : MemoryCopy(inst).source());
    }
  }
  std::ranges::for_each(forbidden_offsets(module, function), reach);
  for (uint32_t next = 0; next < sources.size(); ++next) {
    const Id id = sources.members()[next];
    const Inst& inst = module[id];
    if (inst.op == Op::Variable) {
      std::ranges::for_each(stored[id], reach);
    } else if (inst.op == Op::Load || is_access_chain(inst.op)) {
      reach(inst.pointer());
    } else if (inst.op == Op::VectorExtractDynamic) {
      reach(DynamicExtract(inst).vector());
    } else if (inst.op == Op::Select) {
      std::ranges::for_each(Select(inst).choices(), reach);
    } else if (inst.op == Op::Phi || is_mergeable(inst.op)) {
      inst.for_each_id(reach);
    }
  }
}

bool spell_out_lane(Module& module, Id id) {
  Inst& extract = module[id];
  const Id vector = DynamicExtract(extract).vector();
  const Id index = DynamicExtract(extract).index();
  const uint32_t lanes = shape_of(module, vector).lanes;
  if (lanes == 0) return false;
  const Emitter emit{module, id};
  Id chosen = emit.extract(vector, 0);
  for (uint32_t lane = 1; lane < lanes; ++lane) {
    const Id number = make_splat(module, module.type_of(index), lane);
    const Id is_meant = emit(Op::IEqual, bool_type(module), {index, number});
    chosen = emit(Op::Select, extract.type, {is_meant, emit.extract(vector, lane), chosen});
  }
  rewrite(module, extract, Op::CopyObject, {chosen});
  return true;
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

bool spell_out_offset_tables(Context& context, Function& function) {
  Module& module = context.module;
  SparseSet sources(module);
  find_offset_sources(module, function, sources);
  std::vector<Id> lookups;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (inst.op == Op::VectorExtractDynamic && sources.contains(id)) lookups.push_back(id);
    if (inst.op != Op::Load && inst.op != Op::Store) continue;
    // Any access with a run-time index keeps the table in memory, even one that no offset needs.
    const Id root = root_of(module, inst.pointer());
    if (is_local_variable(module[root]) && sources.contains(root)) lookups.push_back(id);
  }
  bool changed = false;
  for (Id id : lookups) {
    if (module.op(id) == Op::VectorExtractDynamic) {
      changed |= spell_out_lane(module, id);
      continue;
    }
    const auto step = find_dynamic_step(module, module[id].pointer(), [](Id) { return true; });
    changed |= step && spell_out_index(context, function, id, *step);
  }
  return changed;
}

}  // namespace whittle::spirv
