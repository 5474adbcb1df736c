#include "spirv/ir/types.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"

namespace whittle::spirv {
namespace {

Shape number_shape(const Module& module, NumberType type) {
  using enum spv::Capability;
  const uint32_t width = type.width();
  const bool is_int = type.inst.op == Op::TypeInt;
  Shape result{.is_data = true};
  if (type.has_encoding() || !std::has_single_bit(width) || width < (is_int ? 8 : 16) ||
      width > 64) {
    return result;
  }
  result.scalar = is_int ? Scalar::Int : Scalar::Float;
  result.width = static_cast<uint8_t>(width);
  result.lanes = 1;
  result.is_signed = type.is_signed();
  if (width < 32) {
    result.is_storage_only = !module.declares(!is_int ? Float16 : width == 8 ? Int8 : Int16);
    result.is_data = !result.is_storage_only;
  }
  return result;
}

Shape composite_shape(const Module& module, std::span<const Id> members) {
  Shape result{.is_data = true};
  for (Id member : members) {
    const Shape part = shape(module, member);
    result.is_data &= part.is_data;
    result.is_storage_only |= part.is_storage_only;
    result.has_volatile_member |= part.has_volatile_member;
  }
  return result;
}

Shape shape_from_members(const Module& module, const Inst& type) {
  switch (type.op) {
    case Op::TypeBool: return {.scalar = Scalar::Bool, .width = 1, .lanes = 1, .is_data = true};
    case Op::TypeInt:
    case Op::TypeFloat: return number_shape(module, NumberType(type));
    case Op::TypeVector: {
      const uint32_t lanes = VectorType(type).lanes();
      Shape result = shape(module, VectorType(type).component());
      // One lane means a scalar everywhere.
      if (!result.is_numeric() || lanes == 1 || lanes > kMaxLanes) {
        return composite_shape(module, type.args().first(1));
      }
      result.lanes = static_cast<uint8_t>(lanes);
      return result;
    }
    case Op::TypeMatrix:
    case Op::TypeArray:
    case Op::TypeCooperativeMatrixKHR:
    case Op::TypeCooperativeMatrixNV:
    case Op::TypeVectorIdEXT: return composite_shape(module, type.args().first(1));
    case Op::TypeRuntimeArray: {
      Shape result = composite_shape(module, type.args());
      result.is_data = false;
      return result;
    }
    case Op::TypeStruct: {
      Shape result = composite_shape(module, type.args());
      result.has_volatile_member |= has_trait(module, type, kVolatile);
      return result;
    }
    case Op::TypeTensorLayoutNV:
    case Op::TypeTensorViewNV: return {.is_data = true};
    case Op::TypePointer:
      return {.is_data = PointerType(type).storage() == spv::StorageClass::PhysicalStorageBuffer};
    default: return {};
  }
}

}  // namespace

void derive_shape(Module& module, Id type) {
  module[type].set(slot::kShape, shape_from_members(module, module[type]));
  if (module.op(type) != Op::TypePointer) return;
  using enum spv::StorageClass;
  const PointerType pointer(module[type]);
  const bool is_private = pointer.storage() == Private;
  module.has_private_pointers |= is_private;
  module.has_workgroup_pointers |= pointer.storage() == Workgroup;
  module.has_pointers_to_copied_resources |=
      (is_private || pointer.storage() == Function) && !shape(module, pointer.pointee()).is_data;
}

uint64_t known_length(const Module& module, ArrayType array) {
  return integer_value(module, array.length()).value_or(~0ULL);
}

Id bool_type(Module& module) { return module.intern(Op::TypeBool, {}); }

Id uint_type(Module& module) {
  return module.intern(Op::TypeInt, {}, {literal(32), literal(0)}, literals_from(0));
}

Id vector_type(Module& module, Id scalar, uint32_t lanes) {
  if (lanes == 1) return scalar;
  return module.intern(Op::TypeVector, {}, {scalar, literal(lanes)}, literals_from(1));
}

Id pointer_type(Module& module, spv::StorageClass storage, Id pointee) {
  return module.intern(Op::TypePointer, {}, {literal(storage), pointee}, /*literals=*/0b01);
}

}  // namespace whittle::spirv
