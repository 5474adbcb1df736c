// The types of images and sampled images.

#include "spirv/validate/images.h"

namespace whittle::spirv::validation {
namespace {

Image declare_image(State& s, const Instruction& inst) {
  Type& type = declare_type(
      s, inst, kNoNumber,
      kHasDescriptor | kHasNoNullValue | (inst.op == Op::TypeSampledImage ? kHasOtherOpaque : 0));
  type.element = &s.type_of(inst[0]);
  return Image::of(type);
}

void check_vulkan_image(State& s, const Image& image) {
  const Type& texel = image.texel;
  s.require(texel.is(kInteger, kScalar, kWidth32 | kWidth64) || texel.is(kFloat, kScalar, kWidth32),
            "the sampled type is {}, but must be a 32-bit float, or a 32- or 64-bit integer", texel,
            Vuid{"OpTypeImage-04656"});
  s.require(image.sampled != Image::kKnownAtRunTime,
            "Sampled must be 1 for a texture or 2 for a storage image", Vuid{"OpTypeImage-04657"});
  s.require(image.dim != spv::Dim::Rect, "Vulkan has no Rect images", Vuid{"OpTypeImage-09638"});
  s.require(image.dim != spv::Dim::SubpassData || image.arrayed == 0,
            "an input attachment cannot be arrayed", Vuid{"OpTypeImage-06214"});
  const Traits kind = kind_of(image.format);
  const bool is_wide = is_any(image.format, spv::ImageFormat::R64i, spv::ImageFormat::R64ui);
  s.require(kind == 0 || ((kind == kFloat) == texel.is(kFloat) && is_wide == (texel.width == 64)),
            "the sampled type is {}, which the format {} does not hold", texel, image.format,
            Vuid{"Image-04965"});
}

void check_opencl_image(State& s, const Instruction& inst, const Image& image) {
  constexpr uint32_t kAccessQualifier = 7;
  s.require(image.texel.is(kVoid) && image.sampled == 0 && image.multisampled == 0,
            "in OpenCL, the sampled type must be void, and Sampled and MS must be 0");
  s.require(image.arrayed == 0 || image.dim <= spv::Dim::Dim2D,
            "in OpenCL, only 1D and 2D images are arrayed");
  s.require(inst.count > kAccessQualifier, "in OpenCL, an image needs an access qualifier");
}

}  // namespace

Traits kind_of(spv::ImageFormat format) {
  using enum spv::ImageFormat;
  if (format == Unknown) return 0;
  if (format < Rgba32i) return kFloat;
  return format < Rgba32ui || format == R64i ? kSigned : kUnsigned;
}

void check_image_type(State& s, const Instruction& inst) {
  const Image image = declare_image(s, inst);
  s.require(image.texel.is(kVoid) || image.texel.is(kNumber, kScalar),
            "the sampled type is {}, but must be a number or void", image.texel);

  s.require(image.depth <= 2 && image.sampled <= 2, "Depth and Sampled must each be 0, 1 or 2");
  s.require(image.arrayed <= 1 && image.multisampled <= 1, "Arrayed and MS must each be 0 or 1");
  if (is_any(image.dim, spv::Dim::SubpassData, spv::Dim::TileImageDataEXT)) {
    s.require(image.sampled == Image::kAsStorage, "with the Dim {}, Sampled must be 2", image.dim,
              Vuid{"OpTypeImage-06214"});
    s.require(image.format == spv::ImageFormat::Unknown,
              "with the Dim {}, the format must be Unknown", image.dim);
    s.require(image.dim == spv::Dim::SubpassData ||
                  (image.depth == 0 && image.arrayed == 0 && !image.texel.is(kVoid)),
              "a tile image needs a sampled type, and Depth and Arrayed must be 0");
  } else {
    s.require(image.multisampled == 0 || image.sampled != Image::kAsStorage ||
                  s.has(Capability::StorageImageMultisample),
              "a multisampled storage image needs the capability StorageImageMultisample");
  }
  if (s.is_vulkan()) check_vulkan_image(s, image);
  if (s.is_opencl()) check_opencl_image(s, inst, image);
}

void check_sampled_image_type(State& s, const Instruction& inst) {
  const Image image = declare_image(s, inst);
  s.require(image.sampled != Image::kAsStorage, "a storage image cannot be combined with a sampler",
            Vuid{"OpTypeSampledImage-06671"});
  s.require(image.dim != spv::Dim::Buffer || s.minor_version < 6,
            "from SPIR-V 1.6 on, a Buffer image cannot be combined with a sampler");
}

}  // namespace whittle::spirv::validation
