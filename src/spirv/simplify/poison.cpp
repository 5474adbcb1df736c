#include "spirv/simplify/poison.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

/// A value that is computed from more instructions than this counts as possibly poison.
constexpr size_t kMaxPoisonSources = 16;

/// Local and workgroup memory hold poison until they are written.
bool reads_initialized_memory(const Module& module, const Inst& load) {
  using enum spv::StorageClass;
  const spv::StorageClass storage = storage_class(module, module.type_of(load.pointer()));
  return storage == Input || storage == Uniform || storage == PushConstant ||
         storage == StorageBuffer || storage == PhysicalStorageBuffer;
}

/// Whether the result is poison only where an operand is. Float arithmetic is left out, since a
/// NaN or an infinity is poison under the permissions that Vulkan gives by default. So are phis:
/// during the forward walk, those of a loop do not yet hold what comes around the back edge.
bool only_passes_poison_on(const Module& module, const Inst& inst) {
  if (has_trait(module, inst, kNoWrap | kFastMathMode | kOpaqueMeaning)) return false;
  switch (info(inst.op).signature) {
    case Signature::Int: return inst.op != Op::GlslUClamp && inst.op != Op::GlslSClamp;
    case Signature::Shift:
      return splat_value(module, Binary(inst).right()).value_or(~0ULL) <
             shape(module, inst.type).width;
    case Signature::Logic:
    case Signature::IntCompare:
    case Signature::IntToInt: return true;
    default: break;
  }
  switch (inst.op) {
    case Op::VectorShuffle:
      return std::ranges::count(Shuffle(inst).components(), Id{kUndefinedLane}) == 0;
    case Op::Select:
    case Op::Any:
    case Op::All:
    case Op::Bitcast:
    case Op::CopyObject:
    case Op::CompositeExtract:
    case Op::CompositeInsert:
    case Op::CompositeConstruct:
    case Op::ConstantComposite: return true;
    default: return false;
  }
}

bool is_defined_leaf(const Module& module, const Inst& inst) {
  switch (inst.op) {
    case Op::Load: return reads_initialized_memory(module, inst);
    case Op::Constant:
    case Op::ConstantTrue:
    case Op::ConstantFalse:
    case Op::ConstantNull:
    case Op::SpecConstant:
    case Op::SpecConstantTrue:
    case Op::SpecConstantFalse: return true;
    default: return false;
  }
}

}  // namespace

bool may_be_poison(const Module& module, Id value) {
  IdList sources{module.resolve(value)};
  for (size_t next = 0; next < sources.size(); ++next) {
    const Inst& inst = module[sources[next]];
    if (is_defined_leaf(module, inst)) continue;
    if (!only_passes_poison_on(module, inst)) return true;
    inst.for_each_id([&](Id operand) {
      operand = module.resolve(operand);
      if (std::ranges::count(sources, operand) == 0) sources.push_back(operand);
    });
    if (sources.size() > kMaxPoisonSources) return true;
  }
  return false;
}

}  // namespace whittle::spirv
