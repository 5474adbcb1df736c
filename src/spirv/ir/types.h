#pragma once

#include <optional>

#include "spirv/ir/declaration_views.h"
#include "spirv/ir/module.h"

namespace whittle::spirv {

inline constexpr uint32_t kMaxLanes = 16;
/// The component of a VectorShuffle that has no source.
inline constexpr uint32_t kUndefinedLane = ~0U;

inline Shape shape(const Module& module, Id type) { return module[type].get(slot::kShape); }
inline Shape shape_of(const Module& module, Id value) {
  return shape(module, module.type_of(value));
}
void derive_shape(Module& module, Id type);

inline bool defines_type(Op op) {
  return info(op).category == Category::Type && info(op).has_result;
}

/// The type of the value that an instruction gives; none if it gives no value.
inline Id result_type(const Inst& inst) { return info(inst.op).has_type ? inst.type : Id{}; }

inline bool is_pointer(const Module& module, Id type) {
  return module.op(type) == Op::TypePointer || module.op(type) == Op::TypeUntypedPointerKHR;
}

inline spv::StorageClass storage_class(const Module& module, Id pointer_type) {
  return module[pointer_type].enumerant<spv::StorageClass>(0);
}

/// Whether variables of this class hold images, samplers and the like, which never change.
inline bool holds_handles(spv::StorageClass storage) {
  using enum spv::StorageClass;
  return storage == UniformConstant || storage == TileAttachmentQCOM || storage == TileImageEXT;
}

/// None for an untyped pointer.
inline Id pointee(const Module& module, Id pointer_type) {
  return module.op(pointer_type) == Op::TypePointer ? PointerType(module[pointer_type]).pointee()
                                                    : Id{};
}

/// Whether it is an image type that is used without a sampler.
inline bool is_storage_image(const Module& module, Id type) {
  return module.op(type) == Op::TypeImage && ImageType(module[type]).is_storage();
}

inline bool is_aggregate(const Module& module, Id type) {
  return module.op(type) == Op::TypeStruct || module.op(type) == Op::TypeArray;
}

/// All ones where only specialization tells.
uint64_t known_length(const Module& module, ArrayType array);
/// The members of a struct, array, matrix or vector, where the number is known and fits 32 bits.
inline std::optional<uint32_t> member_count(const Module& module, Id type) {
  const Inst& inst = module[type];
  if (inst.op == Op::TypeVector) return VectorType(inst).lanes();
  if (inst.op == Op::TypeMatrix) return MatrixType(inst).columns();
  if (inst.op == Op::TypeStruct) return inst.count;
  const uint64_t length = inst.op == Op::TypeArray ? known_length(module, ArrayType(inst)) : ~0ULL;
  if (length > UINT32_MAX) return std::nullopt;
  return static_cast<uint32_t>(length);
}
/// None if `type` has no members, or is a struct that lacks this one.
inline Id member_type(const Module& module, Id type, uint64_t index) {
  const Inst& inst = module[type];
  switch (inst.op) {
    case Op::TypeStruct: return index < inst.count ? inst[index] : Id{};
    case Op::TypeVector:
    case Op::TypeMatrix:
    case Op::TypeArray:
    case Op::TypeRuntimeArray:
    case Op::TypeCooperativeMatrixKHR:
    case Op::TypeCooperativeMatrixNV:
    case Op::TypeVectorIdEXT:
    case Op::TypeNodePayloadArrayAMDX:
    case Op::TypeTensorARM: return inst[0];
    default: return {};
  }
}
/// A vector's component type; a scalar is its own.
inline Id lane_type(const Module& module, Id type) {
  return module.op(type) == Op::TypeVector ? VectorType(module[type]).component() : type;
}

Id bool_type(Module& module);
Id uint_type(Module& module);
/// `scalar` itself for one lane.
Id vector_type(Module& module, Id scalar, uint32_t lanes);
Id pointer_type(Module& module, spv::StorageClass storage, Id pointee);

}  // namespace whittle::spirv
