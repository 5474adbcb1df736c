#include "spirv/interface/live_inputs.h"

#include "spirv/analysis/calls.h"
#include "spirv/analysis/pointers.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {
namespace {

using spv::BuiltIn;
using spv::Decoration;
using spv::ExecutionModel;
using spv::StorageClass;

/// More than any device has; it stands for a size that only specialization tells.
constexpr uint64_t kMaxLocations = 1024;
constexpr std::array kOptionalBuiltIns{static_cast<uint32_t>(BuiltIn::PointSize),
                                       static_cast<uint32_t>(BuiltIn::ClipDistance),
                                       static_cast<uint32_t>(BuiltIn::CullDistance)};

/// Tells what a pointer into an input or output covers.
class Layout {
 public:
  explicit Layout(const Module& module) : module_(module), sizes_(module.id_limit(), 1) {
    for (Id id : module.list(Section::Globals)) {
      if (info(module.op(id)).category != Category::Type) continue;
      sizes_[id.index] = std::min(size_from_members(id), kMaxLocations);
    }
  }

  /// Both sets are empty where the decorations do not say.
  LiveInputs covered_by(Id pointer) const {
    const Id variable = root_of(module_, pointer);
    const IdList whole_path = path_of(module_, pointer);
    std::span<const Id> path = Operands(whole_path);
    Id type = value_type(module_, variable);
    if (is_per_vertex(module_, variable)) {
      type = module_[type][0];
      if (!path.empty()) path = path.subspan(1);
    }
    LiveInputs covered;
    if (const auto built_in = decoration_value(module_, variable, Decoration::BuiltIn)) {
      covered.built_ins.insert(*built_in);
      return covered;
    }
    std::optional<uint64_t> first = decoration_value(module_, variable, Decoration::Location);
    if (module_.op(type) != Op::TypeStruct) {
      if (first) cover(covered, *first, type, path);
      return covered;
    }

    const auto locations = member_decorations(module_, type, Decoration::Location);
    const auto built_ins = member_decorations(module_, type, Decoration::BuiltIn);
    const bool is_whole = path.empty() || sizes_[type.index] == kMaxLocations;
    for (uint32_t i = 0; i < module_[type].count; ++i) {
      if (locations[i]) first = *locations[i];
      const Id member = module_[type][i];
      if (is_whole || integer_value(module_, path[0]) == i) {
        if (built_ins[i]) covered.built_ins.insert(*built_ins[i]);
        if (first) cover(covered, *first, member, path.subspan(is_whole ? path.size() : 1));
      }
      if (first) *first += sizes_[member.index];
    }
    return covered;
  }

 private:
  uint64_t size_from_members(Id id) const {
    const Inst& type = module_[id];
    switch (type.op) {
      case Op::TypeVector: return shape(module_, id).width == 64 && type.word(1) > 2 ? 2 : 1;
      case Op::TypeMatrix:
      case Op::TypeArray:
        return member_count(module_, id).value_or(kMaxLocations) * sizes_[type[0].index];
      case Op::TypeStruct: return size_of_first(type, type.count);
      default: return 1;
    }
  }

  uint64_t size_of_first(const Inst& type, uint64_t members) const {
    if (type.op != Op::TypeStruct) return members * sizes_[type[0].index];
    uint64_t size = 0;
    for (Id member : type.args().first(members)) size += sizes_[member.index];
    return size;
  }

  void cover(LiveInputs& covered, uint64_t first, Id type, std::span<const Id> path) const {
    for (Id operand : path) {
      const std::optional<uint64_t> index = integer_value(module_, operand);
      if (!index || *index >= member_count(module_, type).value_or(0) ||
          module_.op(type) == Op::TypeVector || sizes_[type.index] == kMaxLocations) {
        break;
      }
      first += size_of_first(module_[type], *index);
      type = member_type(module_, type, *index);
    }
    for (uint64_t i = 0; i < sizes_[type.index]; ++i) covered.locations.insert(first + i);
  }

  const Module& module_;
  std::vector<uint64_t> sizes_;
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

bool is_per_vertex(const Module& module, Id variable) {
  if (!is_array_type(module, value_type(module, variable))) return false;
  if (has_decoration(module, variable, Decoration::PerVertexKHR)) return true;
  const Id element = innermost_element(module, value_type(module, variable));
  if (has_decoration(module, variable, Decoration::Patch) ||
      (module.op(element) == Op::TypeStruct && module[element].count > 0 &&
       member_decorations(module, element, Decoration::Patch)[0])) {
    return false;
  }
  const std::optional<ExecutionModel> stage = only_stage(module);
  return stage == ExecutionModel::TessellationControl ||
         (storage_of(module, variable) == StorageClass::Input &&
          (stage == ExecutionModel::TessellationEvaluation || stage == ExecutionModel::Geometry));
}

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
  std::vector<bool> is_read(module.id_limit());
  IdList stores;
  for_each_access(module, StorageClass::Output, [&](Id user, Id pointer) {
    if (module.op(user) == Op::Store && module[user].stored() != pointer) {
      stores.push_back(user);
    } else {
      is_read[root_of(module, pointer).index] = true;
    }
  });
  const Layout layout(module);
  for (Id store : stores) {
    const Id pointer = module[store].pointer();
    if (is_read[root_of(module, pointer).index]) continue;
    if (!is_needed(layout.covered_by(pointer), next_stage)) module.unlink(store);
  }
}

}  // namespace whittle::spirv
