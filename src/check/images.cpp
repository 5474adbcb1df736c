#include "check/images.h"

#include <algorithm>

#include "check/types.h"
#include "support/error.h"

namespace whittle::check {
namespace {

using spv::ImageFormat;

constexpr std::pair<ImageFormat, TexelFormat> kFormats[] = {
    {ImageFormat::Rgba32f, {VK_FORMAT_R32G32B32A32_SFLOAT, {Kind::kFloat, 4}, 4}},
    {ImageFormat::Rgba16f, {VK_FORMAT_R16G16B16A16_SFLOAT, {Kind::kFloat, 2}, 4}},
    {ImageFormat::Rgba16, {VK_FORMAT_R16G16B16A16_UNORM, {Kind::kNormalized, 2}, 4}},
    {ImageFormat::Rgba16Snorm, {VK_FORMAT_R16G16B16A16_SNORM, {Kind::kSignedNormalized, 2}, 4}},
    {ImageFormat::Rgba8, {VK_FORMAT_R8G8B8A8_UNORM, {Kind::kNormalized, 1}, 4}},
    {ImageFormat::Rgba8Snorm, {VK_FORMAT_R8G8B8A8_SNORM, {Kind::kSignedNormalized, 1}, 4}},
    {ImageFormat::Rgba32i, {VK_FORMAT_R32G32B32A32_SINT, {Kind::kSigned, 4}, 4}},
    {ImageFormat::Rgba32ui, {VK_FORMAT_R32G32B32A32_UINT, {Kind::kUnsigned, 4}, 4}},
    {ImageFormat::Rgba16i, {VK_FORMAT_R16G16B16A16_SINT, {Kind::kSigned, 2}, 4}},
    {ImageFormat::Rgba16ui, {VK_FORMAT_R16G16B16A16_UINT, {Kind::kUnsigned, 2}, 4}},
    {ImageFormat::Rgba8i, {VK_FORMAT_R8G8B8A8_SINT, {Kind::kSigned, 1}, 4}},
    {ImageFormat::Rgba8ui, {VK_FORMAT_R8G8B8A8_UINT, {Kind::kUnsigned, 1}, 4}},
    {ImageFormat::Rg32f, {VK_FORMAT_R32G32_SFLOAT, {Kind::kFloat, 4}, 2}},
    {ImageFormat::Rg16f, {VK_FORMAT_R16G16_SFLOAT, {Kind::kFloat, 2}, 2}},
    {ImageFormat::Rg16, {VK_FORMAT_R16G16_UNORM, {Kind::kNormalized, 2}, 2}},
    {ImageFormat::Rg16Snorm, {VK_FORMAT_R16G16_SNORM, {Kind::kSignedNormalized, 2}, 2}},
    {ImageFormat::Rg8, {VK_FORMAT_R8G8_UNORM, {Kind::kNormalized, 1}, 2}},
    {ImageFormat::Rg8Snorm, {VK_FORMAT_R8G8_SNORM, {Kind::kSignedNormalized, 1}, 2}},
    {ImageFormat::Rg32i, {VK_FORMAT_R32G32_SINT, {Kind::kSigned, 4}, 2}},
    {ImageFormat::Rg32ui, {VK_FORMAT_R32G32_UINT, {Kind::kUnsigned, 4}, 2}},
    {ImageFormat::Rg16i, {VK_FORMAT_R16G16_SINT, {Kind::kSigned, 2}, 2}},
    {ImageFormat::Rg16ui, {VK_FORMAT_R16G16_UINT, {Kind::kUnsigned, 2}, 2}},
    {ImageFormat::Rg8i, {VK_FORMAT_R8G8_SINT, {Kind::kSigned, 1}, 2}},
    {ImageFormat::Rg8ui, {VK_FORMAT_R8G8_UINT, {Kind::kUnsigned, 1}, 2}},
    {ImageFormat::R32f, {VK_FORMAT_R32_SFLOAT, {Kind::kFloat, 4}, 1}},
    {ImageFormat::R16f, {VK_FORMAT_R16_SFLOAT, {Kind::kFloat, 2}, 1}},
    {ImageFormat::R16, {VK_FORMAT_R16_UNORM, {Kind::kNormalized, 2}, 1}},
    {ImageFormat::R16Snorm, {VK_FORMAT_R16_SNORM, {Kind::kSignedNormalized, 2}, 1}},
    {ImageFormat::R8, {VK_FORMAT_R8_UNORM, {Kind::kNormalized, 1}, 1}},
    {ImageFormat::R8Snorm, {VK_FORMAT_R8_SNORM, {Kind::kSignedNormalized, 1}, 1}},
    {ImageFormat::R32i, {VK_FORMAT_R32_SINT, {Kind::kSigned, 4}, 1}},
    {ImageFormat::R32ui, {VK_FORMAT_R32_UINT, {Kind::kUnsigned, 4}, 1}},
    {ImageFormat::R16i, {VK_FORMAT_R16_SINT, {Kind::kSigned, 2}, 1}},
    {ImageFormat::R16ui, {VK_FORMAT_R16_UINT, {Kind::kUnsigned, 2}, 1}},
    {ImageFormat::R8i, {VK_FORMAT_R8_SINT, {Kind::kSigned, 1}, 1}},
    {ImageFormat::R8ui, {VK_FORMAT_R8_UINT, {Kind::kUnsigned, 1}, 1}},
    {ImageFormat::R64i, {VK_FORMAT_R64_SINT, {Kind::kSigned, 8}, 1}},
    {ImageFormat::R64ui, {VK_FORMAT_R64_UINT, {Kind::kUnsigned, 8}, 1}},
    // Packed texels are compared as whole words.
    {ImageFormat::R11fG11fB10f, {VK_FORMAT_B10G11R11_UFLOAT_PACK32, {Kind::kUnsigned, 4}, 1}},
    {ImageFormat::Rgb10A2, {VK_FORMAT_A2B10G10R10_UNORM_PACK32, {Kind::kUnsigned, 4}, 1}},
    {ImageFormat::Rgb10a2ui, {VK_FORMAT_A2B10G10R10_UINT_PACK32, {Kind::kUnsigned, 4}, 1}},
};

TexelFormat texel_format(ImageFormat format) {
  for (const auto& [known, texel] : kFormats) {
    if (known == format) return texel;
  }
  throw Error("unknown image format " + std::to_string(static_cast<uint32_t>(format)));
}

}  // namespace

TexelFormat widest_format(Kind kind) {
  switch (kind) {
    case Kind::kSigned: return texel_format(ImageFormat::Rgba32i);
    case Kind::kUnsigned: return texel_format(ImageFormat::Rgba32ui);
    default: return texel_format(ImageFormat::Rgba32f);
  }
}

VkExtent3D ImageShape::level_extent(uint32_t level) const {
  return {std::max(1U, extent.width >> level), std::max(1U, extent.height >> level),
          std::max(1U, extent.depth >> level)};
}

uint32_t ImageShape::level_texels(uint32_t level) const {
  const VkExtent3D size = level_extent(level);
  return size.width * size.height * size.depth * layers;
}

void ImageShape::lay_out(Block& block) const {
  for (uint32_t level = 0; level < levels; ++level) {
    block.append(texel.scalar, level_texels(level) * texel.channels);
  }
}

ImageType::ImageType(const Module& module, const Instruction& type)
    : sampled_type(scalar_of(module.definition(type.operand(0)))),
      dim(static_cast<spv::Dim>(type.operand(1))),
      depth(type.operand(2) == 1),
      arrayed(type.operand(3) == 1),
      multisampled(type.operand(4) == 1),
      storage(type.operand(5) == 2),
      format(static_cast<ImageFormat>(type.operand(6))) {}

VkDescriptorType ImageType::descriptor_type() const {
  if (dim == spv::Dim::SubpassData) return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
  if (dim == spv::Dim::Buffer) {
    return storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                   : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
  }
  return storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

ImageShape ImageType::shape() const {
  ImageShape shape;
  shape.texel =
      format == ImageFormat::Unknown ? widest_format(sampled_type.kind) : texel_format(format);
  if (depth && !storage && !multisampled) shape.texel = kDepthFormat;
  shape.layers = arrayed ? 3 : 1;
  shape.levels = storage || multisampled ? 1 : 3;
  if (multisampled) shape.samples = VK_SAMPLE_COUNT_4_BIT;
  // Sides differ where they may, so that swapped coordinates show.
  switch (dim) {
    case spv::Dim::Dim1D:
      shape.view = arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
      shape.extent = {64, 1, 1};
      break;
    case spv::Dim::Dim2D:
      shape.view = arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
      shape.extent = {2 * kTargetSide, kTargetSide, 1};
      break;
    case spv::Dim::Dim3D:
      shape.view = VK_IMAGE_VIEW_TYPE_3D;
      shape.extent = {16, 8, 4};
      break;
    case spv::Dim::Cube:
      shape.view = arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
      shape.extent = {8, 8, 1};
      shape.layers *= 6;
      break;
    case spv::Dim::Buffer:
      shape.extent = {1024, 1, 1};
      shape.levels = 1;
      break;
    case spv::Dim::SubpassData:
      if (multisampled) throw Error("multisampled input attachments are not supported");
      break;
    default: throw Error("rectangle and tile images are not supported");
  }
  return shape;
}

}  // namespace whittle::check
