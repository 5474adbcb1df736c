#include "spirv/interface/split_interface.h"

#include "spirv/analysis/calls.h"
#include "spirv/analysis/users.h"
#include "spirv/interface/parts.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;

/// Of scalars and vectors, and of arrays and matrices of them; otherwise zero.
uint32_t location_count(const Module& module, Id type) {
  uint64_t count = 1;
  for (; module.op(type) == Op::TypeArray || module.op(type) == Op::TypeMatrix;
       type = element_type(module, type)) {
    count *= member_count(module, type).value_or(0);
    if (count > kMaxLocations) return 0;
  }
  const Shape part = shape(module, type);
  if (!part.is_numeric() || part.is_storage_only) return 0;
  return count * locations_of_vector(part);
}

/// Which index of a chain into the variable picks the part: the first, or the one after the vertex.
uint32_t part_position(const Module& module, Id variable) {
  return is_per_vertex(module, variable) ? 1 : 0;
}

bool can_split_interface(const Module& module, Id variable, std::span<const Id> users) {
  if (!is_input_or_output(module, variable) ||
      !decoration_value(module, variable, Decoration::Location) ||
      has_decoration(module, variable, Decoration::Offset) || module[variable].initializer()) {
    return false;
  }
  const Id type = type_for_one_vertex(module, variable);
  if (shape(module, type).is_numeric() || location_count(module, type) == 0) return false;
  const uint32_t position = part_position(module, variable);
  return std::ranges::all_of(users, [&](Id id) {
    const Inst& user = module[id];
    if (MemoryAccess::matches(user.op))
      return position == 0 && !user.is_pinned && user.pointer() == variable;
    return constant_index(module, id, position).value_or(kMaxLocations) <
           *member_count(module, type);
  });
}

IdList make_interface_parts(Module& module, Id variable) {
  const Id whole = type_for_one_vertex(module, variable);
  const Id element = element_type(module, whole);
  const Id type = is_per_vertex(module, variable)
                      ? array_like(module, value_type(module, variable), element)
                      : element;
  const uint32_t first = *decoration_value(module, variable, Decoration::Location);
  IdList parts;
  for (uint32_t i = 0; i < *member_count(module, whole); ++i) {
    parts.push_back(add_part(module, variable, type, "[" + std::to_string(i) + "]"));
    set_decoration(module, parts.back(), Decoration::Location,
                   first + i * location_count(module, element));
  }
  return parts;
}

void split_interface(Module& module, Id variable, std::span<const Id> users) {
  const IdList parts = make_interface_parts(module, variable);
  const uint32_t position = part_position(module, variable);
  for (Id id : users) {
    Inst& user = module[id];
    const Emitter emit{module, id};
    if (user.op == Op::Load) {
      IdList values;
      for (Id part : parts) values.push_back(emit(Op::Load, value_type(module, part), {part}));
      rewrite(module, user, Op::CompositeConstruct, values);
    } else if (user.op == Op::Store) {
      for (uint32_t i = 0; i < parts.size(); ++i) {
        emit(Op::Store, {}, {parts[i], emit.extract(user.stored(), i)});
      }
      module.unlink(id);
    } else {
      start_from_part(module, id, position, parts[*constant_index(module, id, position)]);
    }
  }
  replace_with_parts(module, variable, parts);
}

}  // namespace

void split_interface_variables(Module& module) {
  const std::optional<spv::ExecutionModel> stage = only_stage(module);
  if (!stage || *stage > spv::ExecutionModel::Fragment) return;
  // Each round takes one dimension.
  for (bool changed = true; std::exchange(changed, false);) {
    const Users users(module);
    for (Id variable : global_variables(module)) {
      if (!can_split_interface(module, variable, users.of(variable))) continue;
      split_interface(module, variable, users.of(variable));
      changed = true;
    }
    finish_edits(module);
  }
}

}  // namespace whittle::spirv
