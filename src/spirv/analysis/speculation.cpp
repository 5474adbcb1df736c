#include "spirv/analysis/speculation.h"

#include "spirv/analysis/census.h"
#include "spirv/analysis/pointers.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kSlow = 4;
constexpr uint32_t kVerySlow = 16;

/// A variable, or a part of one that certainly exists.
bool is_fixed_place(const Module& module, const Inst& pointer) {
  if (pointer.op == Op::Variable) return true;
  if (!is_access_chain(pointer.op) || module.op(pointer.pointer()) != Op::Variable) return false;
  return leads_within(module, value_type(module, pointer.pointer()), pointer.indices());
}

bool has_safe_divisor(const Module& module, const Inst& division) {
  const std::optional<uint64_t> divisor = splat_value(module, Binary(division).right());
  return divisor && *divisor != 0 && *divisor != low_bits(shape(module, division.type).width);
}

uint32_t pure_cost(const Module& module, const Inst& inst) {
  const Op type = module.op(inst.type);
  if (type == Op::TypeCooperativeMatrixKHR || type == Op::TypeCooperativeMatrixNV) {
    return kNeverSpeculate;
  }
  switch (inst.op) {
    case Op::CompositeExtract:
    case Op::CompositeConstruct:
    case Op::CompositeInsert:
    case Op::VectorShuffle:
    case Op::CopyObject:
    case Op::Bitcast: return shape(module, inst.type).is_numeric() ? 0 : kSlow;
    case Op::GlslFAbs:
    case Op::GlslSAbs:
    case Op::GlslFloor:
    case Op::GlslFract:
    case Op::GlslFMin:
    case Op::GlslFMax:
    case Op::GlslUMin:
    case Op::GlslUMax:
    case Op::GlslSMin:
    case Op::GlslSMax:
    case Op::GlslFClamp:
    case Op::GlslFma: return 1;
    case Op::FDiv:
    case Op::Dot: return 2;
    case Op::FMod:
    case Op::FRem: return kSlow;
    case Op::VectorTimesMatrix:
    case Op::MatrixTimesVector: return kVerySlow;
    default:
      if (type == Op::TypeMatrix) return kVerySlow;
      return info(inst.op).is_in_binaries ? 1 : kSlow;
  }
}

/// Whether the access or chain may lead to another descriptor or push constant for each invocation.
bool may_pick_per_invocation(const Module& module, const Inst& inst) {
  using enum spv::StorageClass;
  const Id root = root_of(module, inst.pointer());
  const Id type = module.type_of(root);
  if (module.op(type) != Op::TypePointer) return true;
  const spv::StorageClass storage = storage_class(module, type);
  if (module.op(root) != Op::Variable) {
    return storage == UniformConstant || storage == Uniform || storage == StorageBuffer ||
           storage == PushConstant;
  }
  const bool picks_descriptor = is_descriptor_array(module, root);
  if (!picks_descriptor && storage != PushConstant) return false;
  IdList path = path_of(module, inst.pointer());
  if (is_access_chain(inst.op))
    path.insert(path.end(), inst.indices().begin(), inst.indices().end());
  if (picks_descriptor && !path.empty()) path.resize(1);
  return !are_fixed(module, path);
}

/// Whether the image or sampler comes from the same descriptors for all invocations.
bool is_fixed_handle(const Module& module, const Inst& handle, uint32_t steps_left = 4) {
  if (steps_left == 0 || !is_handle(module, handle)) return false;
  if (handle.op == Op::Load) return !may_pick_per_invocation(module, handle);
  return std::ranges::all_of(handle.args(), [&](Id part) {
    return is_fixed_handle(module, module[part], steps_left - 1);
  });
}

}  // namespace

bool is_always_readable(const Module& module, Id variable) {
  using enum spv::StorageClass;
  if (module.op(variable) != Op::Variable) return false;
  const spv::StorageClass storage = storage_of(module, variable);
  if (storage != Input) return is_one_of(storage, PushConstant, Private, Function);
  // An array of inputs for each vertex may be declared longer than the primitive is.
  if (module.op(value_type(module, variable)) == Op::TypeArray) return false;
  // Several built-ins of ray tracing exist only for one kind of hit.
  return !has_trait(module, module[variable], kBuiltIn) || !traces_rays(module);
}

uint32_t speculation_cost(const Module& module, const Inst& inst) {
  if (inst.is_pinned || has_trait(module, inst, kNoWrap | kOpaqueMeaning)) return kNeverSpeculate;
  if (effect(inst.op) == Effect::Pure) return pure_cost(module, inst);
  switch (inst.op) {
    case Op::AccessChain:
    case Op::InBoundsAccessChain: return is_fixed_place(module, inst) ? 0 : kNeverSpeculate;
    case Op::Load:
      return is_fixed_place(module, module[inst.pointer()]) &&
                     is_always_readable(module, root_of(module, inst.pointer()))
                 ? 1
                 : kNeverSpeculate;
    case Op::UDiv:
    case Op::SDiv:
    case Op::UMod:
    case Op::SRem:
    case Op::SMod: return has_safe_divisor(module, inst) ? 2 : kNeverSpeculate;
    default: return kNeverSpeculate;
  }
}

bool may_rely_on_uniformity(const Module& module, const Inst& inst) {
  if (has_trait(module, inst, kOpaqueMeaning) || module.op(inst.type) == Op::TypeUntypedPointerKHR)
    return true;
  if (inst.count == 0 || inst.is_literal(0)) return false;
  const Id first = inst.args().front();
  const Id type = module.type_of(first);
  if (is_handle_type(module.op(type))) return !is_fixed_handle(module, module[first]);
  return is_pointer(module, type) && may_pick_per_invocation(module, inst);
}

bool may_restructure(const Context& context, const Inst& inst) {
  const Shape type = shape(context.module, inst.type);
  return type.is_numeric() && !has_trait(context.module, inst, ~kRelaxedPrecision) &&
         (type.scalar != Scalar::Float || context.floats.permits(inst, type.width, kNoSignedZero));
}

bool is_same_for_all(const Module& module, Id value, uint32_t steps_left) {
  using enum spv::StorageClass;
  const Inst& inst = module[value];
  if (inst.op == Op::Variable) {
    return is_one_of(storage_of(module, value), PushConstant, Uniform) &&
           is_read_only(module, value);
  }
  if (inst.is_global) return info(inst.op).category == Category::Constant;
  return steps_left > 0 && !inst.is_pinned &&
         (effect(inst.op) == Effect::Pure || inst.op == Op::Load || is_access_chain(inst.op)) &&
         !inst.any_id(
             [&](Id operand) { return !is_same_for_all(module, operand, steps_left - 1); });
}

uint32_t registers_for(const Module& module, const Inst& value) {
  constexpr uint32_t kUsualComposite = 16;
  const Shape type = shape(module, value.type);
  if (type.scalar == Scalar::Bool || !type.is_data) return 0;
  return type.is_numeric() ? (type.lanes * type.width + 31) / 32 : kUsualComposite;
}

}  // namespace whittle::spirv
