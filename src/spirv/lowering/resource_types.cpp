#include "spirv/lowering/resource_types.h"

#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/transforms/texel_offsets.h"

namespace whittle::spirv {

ResourceTypes::ResourceTypes(const Module& module)
    : module_(module),
      is_logical_(!module.declares(spv::Capability::Addresses) &&
                  !module.declares(spv::Capability::Kernel)),
      has_bindless_textures_(module.declares(spv::Capability::BindlessTextureNV)),
      has_variable_pointers_(module.declares(spv::Capability::VariablePointers)),
      has_variable_buffer_pointers_(
          module.declares(spv::Capability::VariablePointersStorageBuffer)),
      member_kinds_(module) {
  for (Id id : module.list(Section::Globals)) {
    if (module.op(id) != Op::TypeStruct && !is_array_type(module, id)) continue;
    module[id].for_each_id([&](Id member) {
      if (const Kinds held = kinds(member)) member_kinds_[id] |= held;
    });
  }
}

bool ResourceTypes::is_pointer_to_copy(Id type) const {
  if (module_.op(type) != Op::TypePointer) return false;
  const spv::StorageClass storage = storage_class(module_, type);
  return (storage == spv::StorageClass::Function || storage == spv::StorageClass::Private) &&
         holds_resource(pointee(module_, type));
}

ResourceTypes::Kinds ResourceTypes::own_kind(Id type) const {
  using enum spv::StorageClass;
  if (!is_logical_) return 0;
  switch (module_.op(type)) {
    case Op::TypeImage:
    case Op::TypeSampler:
    case Op::TypeSampledImage: return has_bindless_textures_ ? 0 : kHandle;
    case Op::TypeAccelerationStructureKHR: return kHandle;
    case Op::TypePointer:
      switch (storage_class(module_, type)) {
        case PhysicalStorageBuffer:
        case CodeSectionINTEL: return 0;
        case StorageBuffer: return has_variable_buffer_pointers_ ? kVariablePointer : kFixedPointer;
        case Workgroup: return has_variable_pointers_ ? kVariablePointer : kFixedPointer;
        default: return kFixedPointer;
      }
    default: return 0;
  }
}

Id forbidden_offset(const Inst& inst) {
  const uint32_t position = texel_offset_position(inst);
  const bool is_allowed = position == 0 || name(inst.op).find("Gather") != std::string_view::npos;
  return is_allowed ? Id{} : inst[position];
}

uint32_t add_image_operand_bits(Module& module, Inst& access, uint32_t bits) {
  uint32_t position = image_mask_position(access);
  if (position == 0) insert_operands(module, access, position = access.count, {literal(0)});
  access.literals = static_cast<LiteralMask>(1U << position);
  access.operand(position).index |= bits;
  return position;
}

}  // namespace whittle::spirv
