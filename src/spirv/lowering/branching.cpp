#include "spirv/lowering/branching.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/lowering/resource_types.h"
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
  if (type.op != Op::TypeSampledImage) return 0;
  const Inst& image = module[SampledImageType(type).image()];
  if (image.op != Op::TypeImage) return 0;
  switch (ImageType(image).dim()) {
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
  const uint32_t lanes = spatial_lanes(module, ImageAccess(inst).image());
  Id place = ImageAccess(inst).coordinate();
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
  const uint32_t position = add_image_operand_bits(module, inst, static_cast<uint32_t>(Grad));
  // Without Bias and Lod, the gradients are the first of the mask's operands.
  insert_operands(module, inst, position + 1,
                  {emit(Op::DPdx, type, {place}), emit(Op::DPdy, type, {place})});
  inst.op = op;
  return true;
}

}  // namespace

bool is_repeatable(const Module& module, const Inst& inst) {
  if (inst.op != Op::Load) return is_mergeable(inst.op);
  return storage_of(module, inst.pointer()) == spv::StorageClass::UniformConstant;
}

IdList repeat_steps(Module& module, Id user, Operands steps, Id replaced, Id replacement) {
  IdList copies;
  const auto redirect = [&](Id& operand) {
    const size_t step = std::ranges::find(steps, operand) - steps.begin();
    if (operand == replaced) {
      operand = replacement;
    } else if (step < copies.size()) {
      operand = copies[step];
    }
  };
  for (Id step : steps) {
    const Id copy = module.insert_before(user, module.clone(step));
    module[copy].for_each_id(redirect);
    copies.push_back(copy);
  }
  module[user].for_each_id(redirect);
  return copies;
}

Id emit_selection(Module& module, Id position, Op op, Id selector) {
  const Id opener = create_region(module, op, {selector, literal(0)}, literals_from(1));
  module.insert_before(position, opener);
  module.insert_before(position, module[opener].link());
  return opener;
}

Id add_arm(Module& module, Id opener, Operands case_words) {
  const Id end = module[opener].link();
  // An arm has the source location of what follows the region.
  const auto add = [&](Op op, Id link, Operands words = {}, LiteralMask literals = 0) {
    const Id id = module.insert_before(end, module.create(op, link, words, literals));
    module[id].location = module[module.next(end)].location;
    return id;
  };
  if (module.op(opener) == Op::Cases) {
    module[add(Op::Case, opener, case_words, literals_from(0))].is_default = case_words.empty();
  } else if (module.next(opener) != end) {
    add(Op::Else, opener);
  }
  return add(Op::Exit, end);
}

Id emit_empty_if(Module& module, Id position, Id condition) {
  const Id opener = emit_selection(module, position, Op::If, condition);
  const Id exit = add_arm(module, opener);
  add_arm(module, opener);
  return exit;
}

bool prepare_for_divergence(Module& module, Id id) {
  return may_run_alone(module.op(id)) || make_gradients_explicit(module, id);
}

std::optional<DynamicStep> find_dynamic_step(const Module& module, Id pointer,
                                             const std::function<bool(Id)>& matters) {
  Id type = value_type(module, root_of(module, pointer));
  const IdList path = path_of(module, pointer);
  for (uint32_t at = 0; at < path.size() && matters(type); ++at) {
    const std::optional<uint64_t> index = integer_value(module, path[at]);
    const uint32_t length = member_count(module, type).value_or(0);
    // An unrolled loop can leave a constant that is out of range in code that never runs.
    if (index.value_or(length) >= length) {
      return length > 0 ? std::optional(DynamicStep{at, length}) : std::nullopt;
    }
    type = member_type(module, type, *index);
  }
  return std::nullopt;
}

bool spell_out_index(Context& context, Function& function, Id id, DynamicStep step) {
  Module& module = context.module;
  Inst& access = module[id];
  constexpr uint64_t kInstructionsPerElement = 9;
  if (!context.may_grow_by(kInstructionsPerElement * step.length)) return false;
  IdList indices = path_of(module, access.pointer());
  const Id index = indices[step.position];
  const Shape index_type = shape_of(module, index);
  if (step.length > low_bits(index_type.width)) return false;
  const Id root = root_of(module, access.pointer());

  const bool is_load = access.op == Op::Load;
  const Id result = is_load ? create_temporary(module, function, access.type) : Id{};
  for (uint32_t element = 0; element < step.length; ++element) {
    const Id constant = make_splat(module, module.type_of(index), element);
    Id position = id;
    // A load takes the first element unless another is meant.
    if (!is_load || element > 0) {
      const Id is_meant = module.emit_before(id, Op::IEqual, bool_type(module), {index, constant});
      position = emit_empty_if(module, id, is_meant);
    }
    const Emitter emit{module, position};
    indices[step.position] = constant;
    const Id pointer = emit.chain(root, indices, value_type(module, access.pointer()));
    const Id copy = module.insert_before(position, module.clone(id));
    module[copy].pointer() = pointer;
    if (is_load) emit(Op::Store, {}, {result, copy});
  }
  if (is_load) {
    rewrite(module, access, Op::Load, {result});
    access.is_pinned = false;
  } else {
    module.unlink(id);
  }
  return true;
}

}  // namespace whittle::spirv
