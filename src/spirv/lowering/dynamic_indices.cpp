#include "spirv/lowering/dynamic_indices.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/regions.h"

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
  constexpr uint64_t kInstructionsAnElement = 9;
  if (!context.may_grow_by(kInstructionsAnElement * step.length)) return false;
  IdList operands = path_of(module, access.pointer());
  const Id index = operands[step.position];
  const Shape index_type = shape_of(module, index);
  if (step.length > low_bits(index_type.width)) return false;
  operands.insert(operands.begin(), root_of(module, access.pointer()));

  const bool is_load = access.op == Op::Load;
  const Id result = is_load ? create_temporary(module, function, access.type) : Id{};
  for (uint32_t element = 0; element < step.length; ++element) {
    const Id constant = make_splat(module, module.type_of(index), element);
    const Id position = is_load && element == 0
                            ? id
                            : emit_empty_if(module, id,
                                            module.emit_before(id, Op::IEqual, bool_type(module),
                                                               {index, constant}));
    const Emitter emit{module, position};
    operands[step.position + 1] = constant;
    const Id pointer = emit(Op::AccessChain, module.type_of(access.pointer()), operands);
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

Id emit_empty_if(Module& module, Id position, Id condition) {
  const Emitter emit{module, position};
  const Id opener = create_region(module, Op::If, {condition, literal(0)}, literals_from(1));
  const Id end = module[opener].link();
  module.insert_before(position, opener);
  const Id exit = emit(Op::Exit, end);
  emit(Op::Else, opener);
  emit(Op::Exit, end);
  module.insert_before(position, end);
  return exit;
}

}  // namespace whittle::spirv
