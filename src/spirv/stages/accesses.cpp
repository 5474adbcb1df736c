#include "spirv/stages/accesses.h"

#include "spirv/analysis/pointers.h"
#include "spirv/analysis/users.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/traversal.h"
#include "spirv/lowering/resource_types.h"
#include "spirv/transforms/dead_code.h"

namespace whittle::spirv {
namespace {

bool is_plain_access(const Inst& inst) {
  return is_interpolation(inst.op) || (MemoryAccess::matches(inst.op) && !inst.is_pinned &&
                                       !MemoryAccess(inst).has_memory_operands());
}

/// After these, the code that follows may not run, or someone may have seen the outputs.
bool ends_stretch(const Inst& inst) {
  return effect(inst.op) > Effect::Inert && inst.op != Op::Store;
}

class UseFinder {
 public:
  explicit UseFinder(Varyings& side)
      : side_(side),
        module_(side.module),
        varying_of_(module_),
        users_(module_),
        liveness_context_(module_, settings_, {kModuleTransforms}),
        liveness_(liveness_context_) {
    for (uint32_t i = 0; i < side.varyings.size(); ++i) varying_of_[side.varyings[i].variable] = i;
  }

  VaryingUses find() {
    for (Id id : declarations_besides_constants(module_)) {
      module_[id].for_each_id([&](Id operand) { make_opaque(operand); });
    }
    for (const Function& function : module_.functions) visit(function);
    for (const Varying& varying : side_.varyings) {
      if (varying.is_opaque) mark_read(side_.root_of(varying).lanes());
    }
    return std::move(uses_);
  }

 private:
  void make_opaque(Id pointer) {
    if (const uint32_t* index = varying_of_.find(root_of(module_, pointer))) {
      side_.varyings[*index].is_opaque = true;
    }
  }

  void visit(const Function& function) {
    ++stretch_;
    if (function.id == side_.stage.entry_point().function()) add_initializers(function);
    if (!function.keeps_blocks) liveness_.mark(function);
    for_each_in_function(module_, function, [&](Id id, const Inst& inst) {
      stretch_ += ends_stretch(inst) ? 1 : 0;
      if (inst.op == Op::DebugInst) return;
      inst.for_each_id([&](const Id& operand) {
        const uint32_t* index = varying_of_.find(root_of(module_, operand));
        if (index == nullptr) return;
        const bool is_pointer_operand = &operand == &inst.pointer() && !function.keeps_blocks;
        if (is_pointer_operand && (is_access_chain(inst.op) || inst.op == Op::CopyObject)) {
          uses_.pointers.push_back(id);
        } else if (is_pointer_operand && is_plain_access(inst)) {
          add_access(id, side_.varyings[*index], path_of(module_, operand));
        } else {
          make_opaque(operand);
        }
      });
    });
  }

  void add_initializers(const Function& entry_function) {
    for (Varying& varying : side_.varyings) {
      const Id initializer = module_[varying.variable].initializer();
      if (!initializer) continue;
      // An initializer acts once for all invocations, which a store in each of them would not.
      varying.is_opaque |= side_.stage.has_shared_outputs() || entry_function.keeps_blocks;
      const VaryingPart& root = side_.root_of(varying);
      uses_.accesses.push_back({.id = varying.variable,
                                .part = varying.root,
                                .stored = initializer,
                                .stretch = stretch_,
                                .first_lane = root.first_lane,
                                .end_lane = root.end_lane});
    }
  }

  /// DXC loads the array of all vertices and then takes it apart. Inputs never change, so each
  /// extract counts as a load of its own.
  bool add_extracts(Id load, const Varying& varying) {
    const auto is_extract = [&](Id user) { return module_.op(user) == Op::CompositeExtract; };
    if (side_.is_output() || module_.op(load) != Op::Load ||
        !std::ranges::all_of(users_.of(load), is_extract)) {
      return false;
    }
    for (Id user : users_.of(load)) {
      IdList path;
      for (Id index : Extract(module_[user]).path())
        path.push_back(make_uint(module_, index.index));
      add_access(user, varying, path);
    }
    uses_.dismantled_loads.push_back(load);
    return true;
  }

  void add_access(Id id, const Varying& varying, Operands indices) {
    const Inst& inst = module_[id];
    std::span<const Id> path = indices;
    const bool has_all_vertices = varying.vertex_array && path.empty();
    if (side_.root_of(varying).lanes().empty() || (has_all_vertices && add_extracts(id, varying))) {
      return;
    }
    VaryingAccess access{.id = id,
                         .part = varying.root,
                         .stored = inst.op == Op::Store ? inst.stored() : Id{},
                         .stretch = stretch_};
    if (varying.vertex_array && !has_all_vertices) {
      access.vertex = path.front();
      path = path.subspan(1);
    }
    for (; !path.empty(); path = path.subspan(1)) {
      const uint32_t next = side_.child(access.part, index_of(path.front()));
      if (next == kNoIndex) break;
      access.part = next;
    }
    VaryingPart& part = side_.parts[access.part];
    access.rest = IdList(path);
    access.first_lane = part.first_lane;
    access.end_lane = part.end_lane;
    const bool picks_lane =
        part.is_leaf && !path.empty() && index_of(path.front()) < part.lanes().size();
    if (picks_lane) {
      access.first_lane += index_of(path.front());
      access.end_lane = access.first_lane + 1;
    }
    access.is_exact = !has_all_vertices && (picks_lane || path.empty());
    // A module that may only store its 16-bit numbers may not take them out of a matrix either.
    part.stays_whole |= !access.is_exact || shape(module_, part.type).is_storage_only;
    if (!access.stored && path.empty() && !has_all_vertices) {
      mark_used_lanes(id, access.part);
    } else if (!access.stored && liveness_.demand_of(id) != 0) {
      mark_read(access.lanes());
    }
    uses_.accesses.push_back(std::move(access));
  }

  uint64_t index_of(Id index) const { return integer_value(module_, index).value_or(UINT64_MAX); }

  void mark_read(const auto& lanes) {
    for (const uint32_t lane : lanes) side_.lanes[lane].is_read = true;
  }

  /// `value` holds `part`.
  void mark_used_lanes(Id value, uint32_t part) {
    const DeadCodeRemover::Demand demand = liveness_.demand_of(value);
    const VaryingPart& held = side_.parts[part];
    if (demand == 0) return;
    if (held.is_leaf) {
      const bool is_vector = held.lanes().size() > 1;
      for (const uint32_t lane : held.lanes()) {
        side_.lanes[lane].is_read |= !is_vector || (demand >> (lane - held.first_lane) & 1) != 0;
      }
      return;
    }
    for (Id user : users_.of(value)) {
      if (module_.op(user) != Op::CompositeExtract) return mark_read(held.lanes());
      uint32_t inner = part;
      std::span<const Id> path = Extract(module_[user]).path();
      for (; !path.empty() && !side_.parts[inner].is_leaf; path = path.subspan(1)) {
        inner = side_.child(inner, path.front().index);
      }
      if (path.empty()) {
        mark_used_lanes(user, inner);
      } else if (liveness_.demand_of(user) != 0) {
        side_.lanes[side_.parts[inner].first_lane + path.front().index].is_read = true;
      }
    }
  }

  Varyings& side_;
  Module& module_;
  SideTable<uint32_t> varying_of_;
  const Users users_;
  /// What is live does not depend on which transforms the user has disabled.
  const Settings settings_{};
  const Context liveness_context_;
  DeadCodeRemover liveness_;
  uint32_t stretch_ = 0;
  VaryingUses uses_;
};

}  // namespace

VaryingUses find_uses(Varyings& side) { return UseFinder(side).find(); }

}  // namespace whittle::spirv
