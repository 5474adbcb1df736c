// The optional operands of image instructions: Bias, Lod, Grad, the offsets and the rest.

#include "spirv/validate/images.h"

namespace whittle::spirv::validation {
namespace {

using ImageMask = spv::ImageOperandsMask;

class ImageOperands {
 public:
  ImageOperands(State& state, const Instruction& inst, const TexelAccess& access,
                const Image& image)
      : s(state), inst_(inst), access_(access), image_(image), at_(access.first_optional) {
    mask_ = at_ < inst.count ? inst[at_++] : 0;
  }

  bool has(ImageMask bits) const { return has_flag(mask_, bits); }

  void check() {
    using enum ImageMask;
    s.require(has(Sample) || image_.multisampled == 0,
              "a multisampled image needs the image operand Sample");
    s.require(!has(Lod) || !has(Grad), "Lod and Grad exclude each other");
    s.require(std::popcount(mask_ & static_cast<uint32_t>(ConstOffset | Offset | ConstOffsets |
                                                          Offsets)) <= 1,
              "only one of ConstOffset, Offset, ConstOffsets and Offsets may be given");
    s.require(!s.is_opencl() ||
                  !(has(ConstOffset) || (mask_ != 0 && access_.kind == TexelAccess::kWrite)),
              "OpenCL has no ConstOffset, and no image operands for a write");
    for (uint32_t left = mask_; left != 0; left &= left - 1) {
      name_ = {OperandKind::ImageOperands, left & -left};
      check_one(static_cast<ImageMask>(name_.value));
    }
  }

 private:
  void check_one(ImageMask bit) {
    using enum ImageMask;
    const bool gathers_by_level =
        access_.kind == TexelAccess::kGather && s.has(Capability::ImageGatherBiasLodAMD);
    switch (bit) {
      case Bias:
        allow(access_.kind == TexelAccess::kImplicitLod || gathers_by_level,
              "an implicit level of detail");
        return take_level(kFloat);
      case Lod:
        allow(is_any(access_.kind, TexelAccess::kExplicitLod, TexelAccess::kFetch) ||
                  gathers_by_level ||
                  (access_.kind >= TexelAccess::kRead &&
                   s.has_any(Capability::ImageReadWriteLodAMD, Capability::ImageMipmap)),
              "an explicit level of detail, or a fetch");
        return take_level(access_.has_sampler() ? kFloat : kInteger);
      case Grad:
        allow(access_.kind == TexelAccess::kExplicitLod, "an explicit level of detail");
        take(kFloat, image_.plane_size());
        return take(kFloat, image_.plane_size());
      case ConstOffset:
      case Offset: return take_offset(bit == ConstOffset);
      case ConstOffsets:
      case Offsets: return take_four_offsets(bit == ConstOffsets);
      case Sample:
        allow(image_.multisampled != 0 && !access_.has_sampler(), "a multisampled image");
        return take(kInteger, 1);
      case MinLod:
        allow(access_.kind == TexelAccess::kImplicitLod || has(Grad),
              "an implicit level of detail, or with Grad");
        return take_level(kFloat);
      case MakeTexelAvailable:
      case MakeTexelVisible:
        allow(access_.kind == (bit == MakeTexelVisible ? TexelAccess::kRead : TexelAccess::kWrite),
              bit == MakeTexelVisible ? "reads" : "writes");
        s.require(has(NonPrivateTexel), "{} needs NonPrivateTexel too", name_);
        return check_memory_scope(s, inst_[at_++]);
      default: return;
    }
  }

  void allow(bool is_allowed, const char* use) {
    s.require(is_allowed, "the image operand {} is only for {}", name_, use);
  }

  void take(Traits kind, uint32_t lanes) {
    const Type& type = value_type(s, inst_[at_++], "the image operand");
    s.require(type.is(kind, kScalar | kVectors, kWidth32) && type.lanes == lanes,
              "the image operand {} is {}, but must be {} 32-bit {}{}", name_, type, lanes,
              kind == kFloat ? "float" : "integer", lanes == 1 ? "" : "s");
  }

  void take_level(Traits kind) {
    allow(image_.has_levels() && image_.multisampled == 0,
          "a 1D, 2D, 3D or Cube image that is not multisampled");
    take(kind, 1);
  }

  void check_offset_source(bool must_be_constant) {
    s.require(image_.dim != spv::Dim::Cube, "a Cube image takes no offset");
    s.require(!must_be_constant || s[inst_[at_]].is(kIsConstant),
              "the image operand {} must be a constant", name_);
  }

  void take_offset(bool must_be_constant) {
    check_offset_source(must_be_constant);
    take(kInteger, image_.plane_size());
    s.require(must_be_constant || access_.kind == TexelAccess::kGather || !s.is_vulkan() ||
                  s.options.before_hlsl_legalization || s.options.allow_offset_texture_operand,
              "only a gather takes an Offset; use ConstOffset or, with maintenance8, "
              "--allow-offset-texture-operand",
              Vuid{"VUID-RuntimeSpirv-Offset-10213"});
  }

  void take_four_offsets(bool must_be_constant) {
    allow(access_.kind == TexelAccess::kGather, "a gather");
    check_offset_source(must_be_constant);
    const Type& type = value_type(s, inst_[at_++], "the image operand");
    s.require(type.op == Op::TypeArray && type.count == 4 &&
                  type.element->is(kInteger, kVector2, kWidth32),
              "the image operand {} is {}, but must be an array of 4 vectors of 2 32-bit integers",
              name_, type);
  }

  State& s;
  const Instruction& inst_;
  const TexelAccess& access_;
  const Image& image_;
  uint32_t at_;
  uint32_t mask_ = 0;
  EnumerantName name_{};
};

}  // namespace

void check_image_operands(State& s, const Instruction& inst, const TexelAccess& access,
                          const Image& image, const Type& texel) {
  ImageOperands operands(s, inst, access, image);
  operands.check();
  const bool extends_sign = operands.has(ImageMask::SignExtend);
  const bool extends_zero = operands.has(ImageMask::ZeroExtend);
  s.require(!extends_sign || texel.is(kInteger), "SignExtend needs a texel of integers, not {}",
            texel);
  s.require(!extends_zero || !texel.is(kSigned), "ZeroExtend needs a texel of unsigned integers");
  const Traits stored = kind_of(image.format);
  if (!s.is_vulkan() || (stored & kInteger) == 0) return;
  const bool is_signed = extends_sign || (!extends_zero && image.texel.is(kSigned));
  s.require(is_signed == (stored == kSigned), "the access is {}, but the format {} is not",
            is_signed ? "signed" : "unsigned", image.format, Vuid{"Image-04965"});
}

}  // namespace whittle::spirv::validation
