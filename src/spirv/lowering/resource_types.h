#pragma once

#include "spirv/ir/side_table.h"
#include "spirv/ir/types.h"

namespace whittle::spirv {

inline bool is_interpolation(Op op) {
  return op == Op::GlslInterpolateAtCentroid || op == Op::GlslInterpolateAtSample ||
         op == Op::GlslInterpolateAtOffset;
}

/// Tells which types stand for resources. A resource is a handle (an image, a sampler or an
/// acceleration structure) or a logical pointer, which is how HLSL front ends name a buffer.
class ResourceTypes {
 public:
  explicit ResourceTypes(const Module& module);

  bool is_handle(Id type) const { return own_kind(type) == kHandle; }
  bool is_resource(Id type) const { return own_kind(type) != 0; }

  // These are also true of the structs and arrays around such a type.
  bool holds_resource(Id type) const { return kinds(type) != 0; }
  bool holds_handle(Id type) const { return (kinds(type) & kHandle) != 0; }
  /// A pointer that the module's capabilities do not allow it to choose or store.
  bool holds_fixed_pointer(Id type) const { return (kinds(type) & kFixedPointer) != 0; }

  /// Whether such a pointer leads to a resource in a Function or Private variable.
  bool is_pointer_to_copy(Id type) const;
  bool points_to_copy(Id value) const { return is_pointer_to_copy(result_type(module_[value])); }

 private:
  using Kinds = uint8_t;
  static constexpr Kinds kHandle = 1;
  static constexpr Kinds kFixedPointer = 2;
  static constexpr Kinds kVariablePointer = 4;

  Kinds own_kind(Id type) const;
  Kinds kinds(Id type) const { return own_kind(type) | member_kinds_.get(type); }

  const Module& module_;
  const bool is_logical_;
  const bool has_bindless_textures_;
  const bool has_variable_pointers_;
  const bool has_variable_buffer_pointers_;
  SideTable<Kinds> member_kinds_;  ///< What the members of each struct and array hold.
};

/// The Offset operand of an image instruction on which Vulkan allows only ConstOffset; or none.
Id forbidden_offset(const Inst& inst);

/// Sets bits in the mask of image operands, which is added if there is none. Returns its position.
uint32_t add_image_operand_bits(Module& module, Inst& access, uint32_t bits);

}  // namespace whittle::spirv
