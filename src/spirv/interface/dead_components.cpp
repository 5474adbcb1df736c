#include "spirv/interface/dead_components.h"

#include "spirv/analysis/calls.h"
#include "spirv/analysis/users.h"
#include "spirv/interface/parts.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"

namespace whittle::spirv {
namespace {

using spv::ExecutionModel;
using spv::StorageClass;

/// One more than the greatest index at `position` in the variable's chains.
std::optional<uint64_t> used_length(const Module& module, std::span<const Id> users,
                                    uint32_t position) {
  uint64_t length = 1;
  for (Id id : users) {
    const std::optional<uint64_t> index = constant_index(module, id, position);
    if (!index || *index >= UINT32_MAX) return std::nullopt;
    length = std::max(length, *index + 1);
  }
  return length;
}

Id copy_type(Module& module, Id type) {
  return module.append(module.section(Section::Globals), module.clone(type));
}

Id shortened(Module& module, Id type, uint32_t length) {
  const Id copy = copy_type(module, type);
  if (module.op(type) == Op::TypeArray) {
    module.set(ArrayType(module[copy]).length(), make_uint(module, length));
  } else {
    std::vector<bool> is_kept(length, true);
    is_kept.resize(module[type].count);
    keep_members(module, copy, is_kept);
  }
  return copy;
}

}  // namespace

void remove_dead_components(Module& module, StorageClass storage) {
  const std::optional<ExecutionModel> stage = only_stage(module);
  if (!stage || *stage > ExecutionModel::Fragment) return;
  const bool faces_application =
      stage == (storage == StorageClass::Input ? ExecutionModel::Vertex : ExecutionModel::Fragment);
  const Users users(module);
  for (Id variable : global_variables(module)) {
    if (storage_of(module, variable) != storage || module[variable].initializer()) continue;
    const bool per_vertex = is_per_vertex(module, variable);
    const Id type = type_for_one_vertex(module, variable);
    const bool is_cut_array = module.op(type) == Op::TypeArray && faces_application;
    if (!is_cut_array && module.op(type) != Op::TypeStruct) continue;
    const std::optional<uint64_t> length =
        used_length(module, users.of(variable), per_vertex ? 1 : 0);
    if (!length || *length >= member_count(module, type).value_or(0)) continue;

    Id new_type = shortened(module, type, *length);
    if (per_vertex) {
      const Id vertices = copy_type(module, value_type(module, variable));
      module.set(ArrayType(module[vertices]).element(), new_type);
      new_type = vertices;
    }
    set_value_type(module, variable, new_type);
  }
  finish_edits(module);
}

}  // namespace whittle::spirv
