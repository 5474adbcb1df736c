#include "spirv/lowering/dynamic_indices.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/lowering/branching.h"

namespace whittle::spirv {

std::optional<DynamicStep> find_dynamic_step(const Module& module, Id pointer,
                                             const std::function<bool(Id)>& matters) {
  Id type = value_type(module, root_of(module, pointer));
  const IdList path = path_of(module, pointer);
  for (uint32_t at = 0; at < path.size() && matters(type); ++at) {
    const std::optional<uint64_t> index = integer_value(module, path[at]);
    const uint32_t length = member_count(module, type).value_or(0);
    // An unrolled loop can leave a constant that is out of range in code that never runs.
    if (index.value_or(length) >= length) {
      return length > 0 ? std::optional(DynamicStep{at, length}) : std::nullopt;
    }
    type = member_type(module, type, *index);
  }
  return std::nullopt;
}

bool spell_out_index(Context& context, Function& function, Id id, DynamicStep step) {
  Module& module = context.module;
  Inst& access = module[id];
  constexpr uint64_t kInstructionsPerElement = 9;
  if (!context.may_grow_by(kInstructionsPerElement * step.length)) return false;
  IdList indices = path_of(module, access.pointer());
  const Id index = indices[step.position];
  const Shape index_type = shape_of(module, index);
  if (step.length > low_bits(index_type.width)) return false;
  const Id root = root_of(module, access.pointer());

  const bool is_load = access.op == Op::Load;
  const Id result = is_load ? create_temporary(module, function, access.type) : Id{};
  for (uint32_t element = 0; element < step.length; ++element) {
    const Id constant = make_splat(module, module.type_of(index), element);
    Id position = id;
    // A load takes the first element unless another is meant.
    if (!is_load || element > 0) {
      const Id is_meant = module.emit_before(id, Op::IEqual, bool_type(module), {index, constant});
      position = emit_empty_if(module, id, is_meant);
    }
    const Emitter emit{module, position};
    indices[step.position] = constant;
    const Id pointer = emit.chain(root, indices, value_type(module, access.pointer()));
    const Id copy = module.insert_before(position, module.clone(id));
    module[copy].pointer() = pointer;
    if (is_load) emit(Op::Store, {}, {result, copy});
  }
  if (is_load) {
    rewrite(module, access, Op::Load, {result});
    access.is_pinned = false;
  } else {
    module.unlink(id);
  }
  return true;
}

}  // namespace whittle::spirv
