#pragma once

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {

/// The operands of an OpTypeImage.
struct Image {
  /// The values of `sampled`.
  enum Use : uint32_t { kKnownAtRunTime, kWithSampler, kAsStorage };

  /// For an image or a sampled image.
  static Image of(const Type& type) {
    const Type& image = type.op == Op::TypeSampledImage ? *type.element : type;
    const uint32_t* words = image.operands;
    return {*image.element, static_cast<spv::Dim>(words[1]),        words[2], words[3], words[4],
            words[5],       static_cast<spv::ImageFormat>(words[6])};
  }

  /// How many coordinates lie within one layer.
  uint32_t plane_size() const {
    using enum spv::Dim;
    return is_any(dim, Dim1D, Buffer) ? 1 : is_any(dim, Dim3D, Cube) ? 3 : 2;
  }
  bool has_levels() const { return dim <= spv::Dim::Cube; }

  const Type& texel;  ///< The "Sampled Type".
  spv::Dim dim;
  uint32_t depth;
  uint32_t arrayed;
  uint32_t multisampled;
  uint32_t sampled;
  spv::ImageFormat format;
};

/// What an instruction that reads or writes texels does, as its name tells.
struct TexelAccess {
  enum Kind : uint8_t { kImplicitLod, kExplicitLod, kGather, kFetch, kRead, kWrite };

  explicit TexelAccess(Op op);
  bool has_sampler() const { return kind <= kGather; }

  Kind kind;
  bool is_sparse;
  bool compares;  ///< It has a Dref.
  bool projects;
  uint32_t first_optional;  ///< Where the image operands begin.
};

// image_types.cpp
/// kFloat, kSigned or kUnsigned. Zero for the format Unknown.
Traits kind_of(spv::ImageFormat format);

// image_operands.cpp
void check_image_operands(State& s, const Instruction& inst, const TexelAccess& access,
                          const Image& image, const Type& texel);

// image_processing.cpp
/// Refuses a texture that is decorated for SPV_QCOM_image_processing.
void forbid_processing_texture(State& s, uint32_t id);
void check_gather_mode(State& s, const Instruction& inst);

}  // namespace whittle::spirv::validation
