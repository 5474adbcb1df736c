#include "spirv/lowering/explicit_layout.h"

#include "spirv/ir/declarations.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;

/// Of a scalar, or of the scalars in a vector or matrix. Zero for what has no size.
uint32_t scalar_bytes(const Module& module, Id type) {
  if (module.op(type) == Op::TypeMatrix) type = MatrixType(module[type]).column();
  const Inst& scalar = module[lane_type(module, type)];
  return NumberType::matches(scalar.op) ? NumberType(scalar).width() / 8 : 0;
}

/// The bytes from one part of an array, matrix or vector to the next, or zero if that is not known.
uint32_t stride_of(const Module& module, LaidOutType object) {
  const uint32_t scalar = scalar_bytes(module, object.type);
  switch (module.op(object.type)) {
    case Op::TypeMatrix: return object.is_row_major ? scalar : object.matrix_stride;
    case Op::TypeVector: return object.is_row_major ? object.matrix_stride : scalar;
    default: return decoration_value(module, object.type, Decoration::ArrayStride).value_or(0);
  }
}

}  // namespace

LaidOutType part_of(const Module& module, LaidOutType whole, uint64_t index) {
  const Id type = member_type(module, whole.type, index);
  const Op kind = module.op(whole.type);
  if (is_array_type(module, whole.type) || (kind == Op::TypeMatrix && whole.is_row_major)) {
    return {type, whole.matrix_stride, whole.is_row_major};
  }
  if (kind != Op::TypeStruct || module.op(innermost_element(module, type)) != Op::TypeMatrix) {
    return {type};
  }
  return {type, member_decorations(module, whole.type, Decoration::MatrixStride)[index].value_or(0),
          member_decorations(module, whole.type, Decoration::RowMajor)[index].has_value()};
}

std::optional<uint64_t> extent_of(const Module& module, LaidOutType object) {
  // Parts do not overlap, so the one that starts last also ends last.
  for (uint64_t offset = 0; offset <= UINT32_MAX;) {
    const Op kind = module.op(object.type);
    if (NumberType::matches(kind)) return offset + scalar_bytes(module, object.type);
    const uint32_t count =
        kind == Op::TypeRuntimeArray ? 1 : member_count(module, object.type).value_or(0);
    if (count == 0) break;
    uint64_t last = count - 1;
    if (kind == Op::TypeStruct) {
      const auto offsets = member_decorations(module, object.type, Decoration::Offset);
      if (!std::ranges::min(offsets)) break;
      last = std::ranges::max_element(offsets) - offsets.begin();
      offset += offsets[last].value_or(0);
    } else {
      const uint32_t stride = stride_of(module, object);
      if (stride == 0) break;
      offset += last * stride;
    }
    object = part_of(module, object, last);
  }
  return std::nullopt;
}

}  // namespace whittle::spirv
