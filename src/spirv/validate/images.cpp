// Instructions that sample, read, write and query images.

#include "spirv/validate/images.h"

namespace whittle::spirv::validation {
namespace {

using spv::Dim;

const Type& texel_type(State& s, const Instruction& inst, const TexelAccess& access) {
  if (access.kind == TexelAccess::kWrite) return s.type_of(inst[2]);
  const Type& result = *inst.type;
  if (!access.is_sparse) return result;
  s.require(result.is_struct() && result.count == 2 && result.members[0]->is(kInteger, kScalar),
            "the result must be a struct of an integer and a texel");
  return *result.members[1];
}

void check_texel(State& s, const TexelAccess& access, const Image& image, const Type& texel) {
  const bool is_storage = access.kind >= TexelAccess::kRead;
  if (access.compares && access.kind != TexelAccess::kGather) {
    s.require(texel.is(kNumber, kScalar), "the texel is {}, but a comparison gives a scalar",
              texel);
  } else if (access.kind == TexelAccess::kRead && s.is_opencl() && image.depth == 1) {
    s.require(texel.is(kFloat, kScalar), "the texel is {}, but a depth image gives one float",
              texel);
  } else if (!is_storage ||
             (access.kind == TexelAccess::kRead && (s.is_vulkan() || s.is_opencl()))) {
    s.require(texel.is(kNumber, kVector4), "the texel is {}, but must be a vector of 4 numbers",
              texel, Vuid{is_storage ? "Result-04780" : nullptr});
  } else {
    s.require(texel.is(kNumber, kScalar | kVectors), "the texel is {}, but must hold numbers",
              texel);
  }
  s.require(*texel.scalar == image.texel || (image.texel.is(kVoid) && !access.compares),
            "the texel is {}, but the image's sampled type is {}", texel, image.texel);
}

void check_coordinate(State& s, const Instruction& inst, const TexelAccess& access,
                      const Image& image) {
  const Type& coordinate = s.type_of(inst[1]);
  const bool takes_both = access.kind >= TexelAccess::kRead ||
                          (access.kind == TexelAccess::kExplicitLod && s.has(Capability::Kernel));
  const Traits kinds = takes_both ? kFloat | kInteger : access.has_sampler() ? kFloat : kInteger;
  s.require(coordinate.is(kinds, kScalar | kVectors, kWidth32),
            "the coordinate is {}, but must be a scalar or vector of 32-bit {}", coordinate,
            access.has_sampler() ? "floats" : "integers");
  // A cube's faces and layers share the third coordinate of a storage image.
  const bool counts_faces = image.dim == Dim::Cube && access.kind >= TexelAccess::kRead;
  const uint32_t needed = image.plane_size() + (counts_faces ? 0 : image.arrayed) + access.projects;
  s.require(coordinate.lanes >= needed, "the coordinate has {} components, but this image needs {}",
            coordinate.lanes, needed);
}

void check_sampling(State& s, const Instruction& inst, const TexelAccess& access,
                    const Image& image) {
  check_combined_use(s, inst[0]);
  s.require(image.multisampled == 0, "a multisampled image cannot be sampled; use OpImageFetch");
  s.require(!access.projects || (image.arrayed == 0 &&
                                 is_any(image.dim, Dim::Dim1D, Dim::Dim2D, Dim::Dim3D, Dim::Rect)),
            "a projection needs a 1D, 2D, 3D or Rect image that is not arrayed");
  s.require(!access.compares || image.dim != Dim::Dim3D || !s.is_vulkan(),
            "a 3D image has no depth to compare", Vuid{"OpImage-04777"});
  if (access.kind != TexelAccess::kGather) return;
  s.require(is_any(image.dim, Dim::Dim2D, Dim::Cube, Dim::Rect),
            "only 2D, Cube and Rect images can be gathered from");
  s.require(access.compares || !s.is_vulkan() || s[inst[2]].is(kIsConstant),
            "the component must be a constant", Vuid{"OpImageGather-04664"});
  if (inst.op == Op::ImageGatherQCOM) check_gather_mode(s, inst);
}

bool is_zero_vector(State& s, uint32_t id) {
  const Instruction vector = s.definition_of(id);
  return vector.op == Op::ConstantNull || (vector.op == Op::ConstantComposite &&
                                           std::ranges::all_of(vector.from(0), [&](uint32_t part) {
                                             return s.integer(part) == 0U;
                                           }));
}

void check_storage_access(State& s, const Instruction& inst, const TexelAccess& access,
                          const Image& image) {
  const bool reads = access.kind == TexelAccess::kRead;
  s.require(image.sampled != Image::kWithSampler,
            "the image is a texture (Sampled 1), not a storage image");
  s.require(image.dim != Dim::TileImageDataEXT,
            "a tile image is read by OpColorAttachmentReadEXT alone");
  if (image.dim == Dim::SubpassData) {
    s.require(inst.op == Op::ImageRead, "an input attachment is read by OpImageRead alone");
    s.require(!s.is_vulkan() || is_zero_vector(s, inst[1]),
              "the coordinate of an input attachment must be the constant (0, 0)",
              Vuid{"SubpassData-04660"});
    return s.limit_stages(kFragment, "reading an input attachment");
  }
  using enum Capability;
  const auto need = [&](bool applies, Capability capability) {
    s.require(!applies || s.has(capability), "such a storage image needs the capability {}",
              capability);
  };
  need(s.is_vulkan() && image.format == spv::ImageFormat::Unknown,
       reads ? StorageImageReadWithoutFormat : StorageImageWriteWithoutFormat);
  if (image.sampled != Image::kAsStorage) return;
  need(image.dim == Dim::Dim1D, Image1D);
  need(image.dim == Dim::Rect, ImageRect);
  need(image.dim == Dim::Buffer, ImageBuffer);
  need(image.dim == Dim::Cube && image.arrayed != 0, ImageCubeArray);
  need(image.multisampled != 0 && image.arrayed != 0, ImageMSArray);
}

void check_size_query(State& s, const Instruction& inst, const Image& image) {
  if (inst.op == Op::ImageQuerySizeLod) {
    s.require(image.multisampled == 0, "a multisampled image has no levels; use OpImageQuerySize");
  } else if (image.has_levels()) {
    s.require(image.multisampled != 0 || image.sampled != Image::kWithSampler,
              "a texture has levels; use OpImageQuerySizeLod");
  } else {
    s.require(is_any(image.dim, Dim::Buffer, Dim::Rect), "an image of the Dim {} has no size",
              image.dim);
  }
  const uint32_t needed = (image.dim == Dim::Cube ? 2 : image.plane_size()) + image.arrayed;
  s.require(inst.type->lanes == needed,
            "the result has {} components, but this image's size has {}", inst.type->lanes, needed);
}

}  // namespace

TexelAccess::TexelAccess(Op op) {
  is_sparse = (op >= Op::ImageSparseSampleImplicitLod && op <= Op::ImageSparseDrefGather) ||
              op == Op::ImageSparseRead;
  // Both families of samples count through Implicit or Explicit, then Dref, then Proj.
  const uint32_t variant =
      static_cast<uint32_t>(op) - static_cast<uint32_t>(is_sparse ? Op::ImageSparseSampleImplicitLod
                                                                  : Op::ImageSampleImplicitLod);
  const bool samples = variant < 8;
  kind = samples ? (variant % 2 == 0 ? kImplicitLod : kExplicitLod)
         : is_any(op, Op::ImageFetch, Op::ImageSparseFetch) ? kFetch
         : is_any(op, Op::ImageRead, Op::ImageSparseRead)   ? kRead
         : op == Op::ImageWrite                             ? kWrite
                                                            : kGather;
  compares =
      samples ? (variant & 2) != 0 : is_any(op, Op::ImageDrefGather, Op::ImageSparseDrefGather);
  projects = samples && (variant & 4) != 0;
  first_optional = op == Op::ImageGatherQCOM                       ? 4
                   : compares || kind == kGather || kind == kWrite ? 3
                                                                   : 2;
}

void check_combined_use(State& s, uint32_t id) {
  const Definition& image = s[id];
  s.require(!image.is(kCombined) || image.block == s.block,
            "{} comes from an OpSampledImage in another block, but must be made where it is used",
            Named{id});
}

void check_texel_access(State& s, const Instruction& inst) {
  const TexelAccess access(inst.op);
  const Image image = Image::of(s.type_of(inst[0]));
  const Type& texel = texel_type(s, inst, access);
  check_texel(s, access, image, texel);
  check_coordinate(s, inst, access, image);
  if (access.has_sampler()) {
    check_sampling(s, inst, access, image);
  } else if (access.kind == TexelAccess::kFetch) {
    s.require(image.dim != Dim::Cube, "a Cube image cannot be fetched from");
    s.require(image.sampled == Image::kWithSampler,
              "only a texture (Sampled 1) can be fetched from; use OpImageRead");
  } else {
    check_storage_access(s, inst, access, image);
  }
  check_image_operands(s, inst, access, image, texel);
  forbid_processing_texture(s, inst[0]);
}

void check_combine(State& s, const Instruction& inst) {
  const Image given = Image::of(s.type_of(inst[0]));
  const Image made = Image::of(*inst.type);
  const auto access_of = [&](const Type& image) {
    constexpr uint32_t kAccessQualifier = 7;
    const Instruction type = s.definition_of(image.id);
    return type.count > kAccessQualifier ? type[kAccessQualifier] : ~0U;
  };
  s.require(given.texel == made.texel && given.dim == made.dim && given.arrayed == made.arrayed &&
                given.multisampled == made.multisampled && given.sampled == made.sampled &&
                given.format == made.format &&
                access_of(s.type_of(inst[0])) == access_of(*inst.type->element),
            "the image's type {} and the result's may differ only in Depth",
            Named{s.type_of(inst[0]).id});
  s[inst.result].traits |= kCombined;
  s[inst.result].origin = s[inst[0]].origin;
}

void check_image_of(State& s, const Instruction& inst) {
  check_combined_use(s, inst[0]);
  const Type& inner = *s.type_of(inst[0]).element;
  s.require(inner == *inst.type, "the result type must be the sampled image's own, {}",
            Named{inner.id});
  s[inst.result].origin = s[inst[0]].origin;
}

void check_texel_pointer(State& s, const Instruction& inst) {
  const uint32_t first = inst.op == Op::UntypedImageTexelPointerEXT ? 1 : 0;
  const Type& type = first == 1 ? s.type_of(inst[0]) : *s.type_of(inst[0]).element;
  s.require(type.op == Op::TypeImage, "Image must point to an image");
  const Image image = Image::of(type);
  const Type& texel = *inst.type->element;
  const bool is_half_vector =
      texel.is(kFloat, kVector2 | kVector4, kWidth16) && s.has(Capability::AtomicFloat16VectorNV);
  s.require(inst.type->storage == StorageClass::Image,
            "the result must have the storage class Image");
  s.require(texel == image.texel || is_half_vector || inst.type->is_untyped_pointer(),
            "the result points to {}, but the image's sampled type is {}", texel, image.texel);
  s.require(!is_any(image.dim, Dim::SubpassData, Dim::TileImageDataEXT),
            "an attachment's texels have no pointers");
  const uint32_t lanes = s.type_of(inst[first + 1]).lanes;
  const uint32_t needed = image.plane_size() + (image.dim == Dim::Cube ? 0 : image.arrayed);
  s.require(lanes == needed, "the coordinate has {} components, but this image needs {}", lanes,
            needed);
  s.require(image.multisampled != 0 || s.integer(inst[first + 2]) == 0U,
            "the image is not multisampled, so Sample must be the constant 0");
  using enum spv::ImageFormat;
  s.require(
      !s.is_vulkan() || is_half_vector || is_any(image.format, R64i, R64ui, R32f, R32i, R32ui),
      "atomics need the format R32f, R32i, R32ui, R64i or R64ui",
      Vuid{first == 1 ? "OpUntypedImageTexelPointerEXT-11416" : "OpImageTexelPointer-04658"});
}

void check_image_query(State& s, const Instruction& inst) {
  const Image image = Image::of(s.type_of(inst[0]));
  s.require(image.dim != Dim::TileImageDataEXT, "a tile image cannot be queried");
  if (const uint32_t variable = s[inst[0]].origin; variable != 0 && s.is_vulkan()) {
    s.require(s.type_of(variable).storage != StorageClass::TileAttachmentQCOM,
              "a tile attachment cannot be queried", Vuid{"TileAttachmentQCOM-10697"});
  }
  if (is_any(inst.op, Op::ImageQuerySizeLod, Op::ImageQueryLod, Op::ImageQueryLevels)) {
    s.require(image.has_levels(), "an image of the Dim {} has no levels", image.dim);
    s.require(!s.is_vulkan() || image.sampled == Image::kWithSampler,
              "only a texture (Sampled 1) has levels", Vuid{"OpImageQuerySizeLod-04659"});
  }
  if (is_any(inst.op, Op::ImageQuerySizeLod, Op::ImageQuerySize)) check_size_query(s, inst, image);
  s.require(
      inst.op != Op::ImageQuerySamples || (image.dim == Dim::Dim2D && image.multisampled != 0),
      "only a multisampled 2D image has samples");
  if (inst.op != Op::ImageQueryLod) return;
  check_combined_use(s, inst[0]);
  const Type& coordinate = s.type_of(inst[1]);
  s.require(coordinate.lanes >= image.plane_size(), "the coordinate is {}, but must have {} floats",
            coordinate, image.plane_size());
}

void check_color_attachment(State& s, const Instruction& inst) {
  const Image image = Image::of(s.type_of(inst[0]));
  s.require(image.dim == Dim::TileImageDataEXT,
            "the attachment must have the Dim TileImageDataEXT");
  s.require(*inst.type->scalar == image.texel,
            "the result is {}, but the image's sampled type is {}", *inst.type, image.texel);
}

}  // namespace whittle::spirv::validation
