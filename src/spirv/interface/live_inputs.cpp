#include "spirv/interface/live_inputs.h"

#include "spirv/analysis/calls.h"
#include "spirv/analysis/pointers.h"
#include "spirv/interface/parts.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {
namespace {

using spv::BuiltIn;
using spv::Decoration;
using spv::ExecutionModel;
using spv::StorageClass;

constexpr std::array kOptionalBuiltIns{static_cast<uint32_t>(BuiltIn::PointSize),
                                       static_cast<uint32_t>(BuiltIn::ClipDistance),
                                       static_cast<uint32_t>(BuiltIn::CullDistance)};

/// Tells what a pointer into an input or output covers. A size that only specialization tells
/// counts as `kMaxLocations`.
class Layout {
 public:
  explicit Layout(const Module& module) : module_(module), sizes_(module) {
    for (Id id : module.list(Section::Globals)) {
      if (info(module.op(id)).category != Category::Type) continue;
      sizes_[id] = std::min<uint64_t>(size_from_members(id), kMaxLocations);
    }
  }

  /// Both sets are empty where the decorations do not say.
  LiveInputs covered_by(Id pointer) const {
    const Id variable = root_of(module_, pointer);
    const IdList whole_path = path_of(module_, pointer);
    std::span<const Id> path = Operands(whole_path);
    if (is_per_vertex(module_, variable) && !path.empty()) path = path.subspan(1);
    const Id type = type_for_one_vertex(module_, variable);
    LiveInputs covered;
    if (const auto built_in = decoration_value(module_, variable, Decoration::BuiltIn)) {
      covered.built_ins.insert(*built_in);
      return covered;
    }
    const auto location = decoration_value(module_, variable, Decoration::Location);
    bool is_located = location.has_value();
    uint64_t first = location.value_or(0);
    if (module_.op(type) != Op::TypeStruct) {
      if (is_located) cover(covered, first, type, path);
      return covered;
    }

    const auto locations = member_decorations(module_, type, Decoration::Location);
    const auto built_ins = member_decorations(module_, type, Decoration::BuiltIn);
    const bool is_whole = path.empty() || size_of(type) == kMaxLocations;
    for (uint32_t i = 0; i < module_[type].count; ++i) {
      is_located |= locations[i].has_value();
      if (locations[i]) first = *locations[i];
      const Id member = member_type(module_, type, i);
      if (is_whole || integer_value(module_, path[0]) == i) {
        if (built_ins[i]) covered.built_ins.insert(*built_ins[i]);
        if (is_located) cover(covered, first, member, path.subspan(is_whole ? path.size() : 1));
      }
      first += size_of(member);
    }
    return covered;
  }

 private:
  /// A pointer may be a member before its definition.
  uint64_t size_of(Id type) const { return is_pointer(module_, type) ? 1 : sizes_.get(type); }

  uint64_t size_from_members(Id type) const {
    switch (module_.op(type)) {
      case Op::TypeVector: return locations_of_vector(shape(module_, type));
      case Op::TypeMatrix:
      case Op::TypeArray:
      case Op::TypeStruct:
        return size_of_first(type, member_count(module_, type).value_or(kMaxLocations));
      default: return 1;
    }
  }

  uint64_t size_of_first(Id type, uint64_t members) const {
    if (module_.op(type) != Op::TypeStruct) return members * size_of(element_type(module_, type));
    uint64_t size = 0;
    for (Id member : StructType(module_[type]).members().first(members)) size += size_of(member);
    return size;
  }

  void cover(LiveInputs& covered, uint64_t first, Id type, std::span<const Id> path) const {
    for (Id operand : path) {
      const std::optional<uint64_t> index = integer_value(module_, operand);
      if (!index || *index >= member_count(module_, type).value_or(0) ||
          module_.op(type) == Op::TypeVector || size_of(type) == kMaxLocations) {
        break;
      }
      first += size_of_first(type, *index);
      type = member_type(module_, type, *index);
    }
    for (uint64_t i = 0; i < size_of(type); ++i) covered.locations.insert(first + i);
  }

  const Module& module_;
  SideTable<uint64_t> sizes_;  ///< How many locations a type takes.
};

/// Calls `visit(user, pointer)` for each use, other than making a longer chain, of a pointer into
/// a variable of this storage class.
template <typename Visit>
void for_each_access(const Module& module, StorageClass storage, const Visit& visit) {
  for_each_in_bodies(module, [&](Id id, const Inst& inst) {
    if (is_access_chain(inst.op) || inst.op == Op::CopyObject || inst.op == Op::DebugInst) return;
    inst.for_each_id([&](Id pointer) {
      const Id root = root_of(module, pointer);
      if (module.op(root) == Op::Variable && storage_of(module, root) == storage)
        visit(id, pointer);
    });
  });
}

bool is_optional(uint32_t built_in) { return std::ranges::count(kOptionalBuiltIns, built_in) > 0; }

bool is_needed(const LiveInputs& covered, const LiveInputs& live) {
  const auto is_live_location = [&](uint32_t location) {
    return live.locations.contains(location);
  };
  const auto is_live_built_in = [&](uint32_t built_in) {
    return !is_optional(built_in) || live.built_ins.contains(built_in);
  };
  return (covered.locations.empty() && covered.built_ins.empty()) ||
         std::ranges::any_of(covered.locations, is_live_location) ||
         std::ranges::any_of(covered.built_ins, is_live_built_in);
}

}  // namespace

LiveInputs find_live_inputs(Module& module) {
  LiveInputs live;
  // The rasterizer reads these.
  if (only_stage(module) == ExecutionModel::Fragment) {
    live.built_ins.insert(kOptionalBuiltIns.begin(), kOptionalBuiltIns.end());
  }
  const Layout layout(module);
  for_each_access(module, StorageClass::Input, [&](Id, Id pointer) {
    LiveInputs covered = layout.covered_by(pointer);
    std::erase_if(covered.built_ins, std::not_fn(is_optional));
    live.locations.merge(covered.locations);
    live.built_ins.merge(covered.built_ins);
  });
  return live;
}

void remove_dead_output_stores(Module& module, const LiveInputs& next_stage) {
  const std::optional<ExecutionModel> stage = only_stage(module);
  if (!stage || *stage > ExecutionModel::Geometry) return;
  if (has_execution_mode(module, spv::ExecutionMode::Xfb)) return;
  SparseSet read(module);
  IdList stores;
  for_each_access(module, StorageClass::Output, [&](Id user, Id pointer) {
    if (module.op(user) == Op::Store && module[user].stored() != pointer) {
      stores.push_back(user);
    } else {
      read.insert(root_of(module, pointer));
    }
  });
  const Layout layout(module);
  for (Id store : stores) {
    const Id pointer = module[store].pointer();
    if (read.contains(root_of(module, pointer))) continue;
    if (!is_needed(layout.covered_by(pointer), next_stage)) module.unlink(store);
  }
}

}  // namespace whittle::spirv
