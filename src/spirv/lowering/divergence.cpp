#include "spirv/lowering/divergence.h"

#include "spirv/ir/edits.h"
#include "spirv/ir/types.h"
#include "spirv/transforms/texel_offsets.h"

namespace whittle::spirv {
namespace {

/// Whether an invocation gets the same from this instruction whoever else runs it.
bool may_run_alone(Op op) {
  if (op == Op::CooperativeMatrixLoadKHR || op == Op::CooperativeMatrixStoreKHR) return false;
  return effect(op) <= Effect::Guarded || effect(op) == Effect::Reads ||
         effect(op) == Effect::Shared || op == Op::CopyMemory || op == Op::TraceRayKHR ||
         op == Op::RayQueryInitializeKHR;
}

Op explicit_form(Op op) {
  switch (op) {
    case Op::ImageSampleImplicitLod: return Op::ImageSampleExplicitLod;
    case Op::ImageSampleDrefImplicitLod: return Op::ImageSampleDrefExplicitLod;
    case Op::ImageSparseSampleImplicitLod: return Op::ImageSparseSampleExplicitLod;
    case Op::ImageSparseSampleDrefImplicitLod: return Op::ImageSparseSampleDrefExplicitLod;
    default: return Op::Nop;
  }
}

/// How many lanes of a coordinate give the place within one layer; zero for an image without
/// levels.
uint32_t spatial_lanes(const Module& module, Id sampled_image) {
  const Inst& type = module[module.type_of(sampled_image)];
  if (type.op != Op::TypeSampledImage || module.op(type[0]) != Op::TypeImage) return 0;
  switch (module[type[0]].enumerant<spv::Dim>(1)) {
    case spv::Dim::Dim1D: return 1;
    case spv::Dim::Dim2D: return 2;
    case spv::Dim::Dim3D:
    case spv::Dim::Cube: return 3;
    default: return 0;
  }
}

bool make_gradients_explicit(Module& module, Id sample) {
  using enum spv::ImageOperandsMask;
  Inst& inst = module[sample];
  const Op op = explicit_form(inst.op);
  if (op == Op::Nop) return false;
  const uint32_t mask_position = image_mask_position(inst);
  const uint32_t mask = mask_position == 0 ? 0 : inst.word(mask_position);
  const uint32_t lanes = spatial_lanes(module, inst[0]);
  Id place = inst[1];
  const Shape given = shape_of(module, place);
  if (has_bit(mask, Bias | Lod | Grad) || lanes == 0 || given.lanes < lanes ||
      given.scalar != Scalar::Float || given.width != 32) {
    return false;
  }

  const Emitter emit{module, sample};
  const Id type = vector_type(module, lane_type(module, module.type_of(place)), lanes);
  if (given.lanes > lanes) {
    IdList parts;
    for (uint32_t lane = 0; lane < lanes; ++lane) parts.push_back(emit.extract(place, lane));
    place = lanes == 1 ? parts[0] : emit(Op::CompositeConstruct, type, parts);
  }
  const uint32_t position = mask_position == 0 ? inst.count : mask_position;
  IdList operands(inst.operands, inst.operands + position);
  operands.push_back(literal(mask | static_cast<uint32_t>(Grad)));
  operands.push_back(emit(Op::DPdx, type, {place}));
  operands.push_back(emit(Op::DPdy, type, {place}));
  for (uint32_t i = position + 1; i < inst.count; ++i) operands.push_back(inst[i]);
  rewrite(module, inst, op, operands, static_cast<LiteralMask>(1U << position));
  return true;
}

}  // namespace

bool prepare_for_divergence(Module& module, Id id) {
  return may_run_alone(module.op(id)) || make_gradients_explicit(module, id);
}

}  // namespace whittle::spirv
