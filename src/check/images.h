#pragma once

#include <vulkan/vulkan_core.h>

#include "check/block.h"
#include "check/module.h"

namespace whittle::check {

/// The side of the square that a fragment shader is run over, in pixels.
inline constexpr uint32_t kTargetSide = 16;

struct TexelFormat {
  VkFormat format = VK_FORMAT_UNDEFINED;
  Scalar scalar;
  uint32_t channels = 0;

  uint32_t bytes() const { return scalar.bytes * channels; }
};

inline constexpr TexelFormat kDepthFormat = {VK_FORMAT_D32_SFLOAT, {Kind::kFloat, 4}, 1};

/// Four 32-bit channels of this kind.
TexelFormat widest_format(Kind kind);

/// An image or texel buffer. Its block holds the levels in order, each with all its layers.
struct ImageShape {
  TexelFormat texel;
  VkImageViewType view = VK_IMAGE_VIEW_TYPE_2D;
  VkExtent3D extent = {kTargetSide, kTargetSide, 1};
  uint32_t layers = 1;
  uint32_t levels = 1;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;

  bool is_depth() const { return texel.format == kDepthFormat.format; }
  VkExtent3D level_extent(uint32_t level) const;
  uint32_t level_texels(uint32_t level) const;
  /// Sets the size and fields of the block that holds the texels.
  void lay_out(Block& block) const;
};

/// The operands of OpTypeImage.
struct ImageType {
  ImageType(const Module& module, const Instruction& type);

  VkDescriptorType descriptor_type() const;
  /// An image that a shader can use as this type.
  ImageShape shape() const;

  Scalar sampled_type;
  spv::Dim dim;
  bool depth;
  bool arrayed;
  bool multisampled;
  bool storage;
  spv::ImageFormat format;
};

}  // namespace whittle::check
