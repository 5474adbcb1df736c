// Instructions that derive a pointer from another, and the length of a runtime array.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

WHITTLE_ALWAYS_INLINE inline const Type& follow_indexes(State& s, const Type& base,
                                                        const Type& start,
                                                        std::span<const uint32_t> indexes) {
  s.require(indexes.size() <= s.options.limits.access_chain_indexes,
            "it has {} indexes, above the limit of {}; see --max-access-chain-indexes",
            indexes.size(), s.options.limits.access_chain_indexes);
  const Type* type = &start;
  for (const uint32_t id : indexes) {
    const std::optional<uint64_t> index = s.integer(id);
    if (type->is_struct()) {
      s.require(index.has_value(),
                "the index {} chooses a member of {}, so it must be an OpConstant", Named{id},
                *type);
      s.require(*index < type->count, "the index {} is outside {}, which has {} members", Named{id},
                *type, type->count);
      type = type->members[*index];
      continue;
    }
    s.require(is_composite(*type), "the indexes go on into {}, which has no parts", *type);
    s.require(
        !index || !is_negative(s.type_of(id), *index) || !s.is_logical(base) || s.relaxes_pointers,
        "the index {} is negative", Named{id});
    type = type->element;
  }
  return *type;
}

WHITTLE_ALWAYS_INLINE inline void derive_pointer(State& s, const Instruction& inst,
                                                 uint32_t base_id) {
  const Definition& base = s[base_id];
  s.require(base.type->storage == inst.type->storage,
            "the base points into {}, but the result into {}", base.type->storage,
            inst.type->storage);
  Definition& result = s[inst.result];
  result.origin = base.origin;
  result.traits |= base.traits & kIsVariablePointer;
}

WHITTLE_ALWAYS_INLINE inline void check_typed_chain(State& s, const Instruction& inst,
                                                    uint32_t first_index) {
  const Type& base = s.type_of(inst[0]);
  s.require(!base.is_untyped_pointer(), "the base is untyped, which needs OpUntypedAccessChainKHR");
  derive_pointer(s, inst, inst[0]);
  const Type& reached = follow_indexes(s, base, *base.element, inst.from(first_index));
  s.require(reached == *inst.type->element, "the indexes lead to {}, but the result points to {}",
            reached, *inst.type->element);
}

/// For the chains that first step from the base to one of its neighbours.
void check_element_step(State& s, const Instruction& inst, const Type& base, const Type& stepped,
                        uint32_t element) {
  using enum StorageClass;
  if (s.is_vulkan() && !s.has(Capability::UntypedPointersKHR)) {
    s.require(is_any(base.storage, Workgroup, StorageBuffer, PhysicalStorageBuffer),
              "the base points into {}, but must point into Workgroup or a storage buffer",
              base.storage, Vuid{"Base-07650"});
    s.require(base.storage == PhysicalStorageBuffer || may_be_variable_pointer(s, base),
              "a {} base needs the capability VariablePointers", base.storage,
              Vuid{base.storage == Workgroup ? "Base-07651" : "Base-07652"});
  }
  if (inst.op == Op::PtrAccessChain && !s.has(Capability::UntypedPointersKHR))
    check_pointer_result(s, inst);
  if (!s.has(Capability::Shader) || inst.op == Op::InBoundsPtrAccessChain) return;
  const bool is_laid_out =
      is_any(base.storage, Uniform, StorageBuffer, PhysicalStorageBuffer, PushConstant) ||
      (base.storage == Workgroup && s.has(Capability::WorkgroupMemoryExplicitLayoutKHR));
  s.require(
      !is_laid_out ||
          s.decorations_of(base.id).has<Decoration::ArrayStride, Decoration::ArrayStrideIdEXT>(),
      "the base's type {} needs an ArrayStride", Named{base.id});
  s.require(!is_block(s, stepped) || base.storage == PhysicalStorageBuffer ||
                s.integer(element).value_or(0) == 0,
            "the base points to a whole block, so Element must be 0");
}

bool is_block_array(State& s, const Type& type) {
  return type.is_array() && is_block(s, *type.element);
}

}  // namespace

void check_access_chain(State& s, const Instruction& inst) { check_typed_chain(s, inst, 1); }

void check_pointer_access_chain(State& s, const Instruction& inst) {
  check_typed_chain(s, inst, 2);
  const Type& base = s.type_of(inst[0]);
  check_element_step(s, inst, base, *base.element, inst[1]);
}

void check_untyped_access_chain(State& s, const Instruction& inst) {
  const bool has_element =
      is_any(inst.op, Op::UntypedPtrAccessChainKHR, Op::UntypedInBoundsPtrAccessChainKHR);
  const Type& type = s.type_of(inst[0]);
  const Definition& base = s[inst[1]];
  s.require(!type.is(kPointer) || s.has(Capability::Kernel), "the base type cannot be a pointer");
  derive_pointer(s, inst, inst[1]);
  follow_indexes(s, *base.type, type, inst.from(has_element ? 3 : 2));
  if (has_element) check_element_step(s, inst, *base.type, type, inst[2]);

  uint32_t whole = inst[1];
  if (s.op_of(whole) == Op::CopyObject) whole = s.definition_of(whole)[0];
  const Type& declared = data_type_of(s, whole);
  s.require(declared == type || !(is_block_array(s, declared) || is_block_array(s, type)) ||
                (declared == kNoType && whole != base.origin),
            "an array of blocks cannot be read as another type, nor another type as one");
  // A struct of descriptors describes the heap that the base came from, and not the buffer.
  if (s.is_vulkan() &&
      (base.type->storage == StorageClass::UniformConstant || !type.holds(kHasDescriptor)))
    check_explicit_layout(s, type, base.type->storage, 0);
}

void check_raw_access_chain(State& s, const Instruction& inst) {
  using enum StorageClass;
  using Robustness = spv::RawAccessChainOperandsMask;
  constexpr uint32_t kFlags = 4;
  const Type& pointee = *inst.type->element;
  s.require(is_any(inst.type->storage, StorageBuffer, PhysicalStorageBuffer, Uniform),
            "the result points into {}, but must point into a buffer", inst.type->storage);
  s.require(!pointee.is(kMatrix) && !pointee.is_array() && !pointee.is_struct(),
            "the result cannot point to {}", pointee);
  if (inst.count <= kFlags || !has_flag(inst[kFlags], Robustness::RobustnessPerElementNV)) return;
  s.require(!has_flag(inst[kFlags], Robustness::RobustnessPerComponentNV),
            "robustness is either per element or per component");
  s.require(s.integer(inst[1]) != 0U, "robustness per element needs a stride above zero");
}

void check_array_length(State& s, const Instruction& inst) {
  const bool is_untyped = inst.op == Op::UntypedArrayLengthKHR;
  const Definition& pointer = s[inst[is_untyped]];
  const Type& block = is_untyped ? s.type_of(inst[0]) : *pointer.type->element;
  s.require(block.is_struct() && block.count > 0 &&
                block.members[block.count - 1]->op == Op::TypeRuntimeArray,
            "{} is not a struct that ends in a runtime array", block);
  s.require(inst[inst.count - 1] == block.count - 1, "the member must be the last one, {}",
            block.count - 1);
  s.require(!pointer.is(kIsVariablePointer),
            "the pointer cannot be one that is chosen at run time");
  if (!s.is_vulkan()) return;
  s.require(pointer.type->storage != StorageClass::Uniform ||
                !s.decorations_of(block.id).has<Decoration::Block>(),
            "the length of an array in a uniform buffer cannot be asked for",
            Vuid{"OpArrayLength-11805"});
  if (is_untyped) check_explicit_layout(s, block, pointer.type->storage, 0);
}

void check_buffer_pointer(State& s, const Instruction& inst) {
  s.require(is_any(inst.type->storage, StorageClass::Uniform, StorageClass::StorageBuffer),
            "the result points into {}, but must point into Uniform or StorageBuffer",
            inst.type->storage);
  if (s.is_vulkan()) check_explicit_layout(s, *inst.type->element, inst.type->storage, 0);
  const uint32_t heap = s[inst[0]].origin;
  s.require(heap == 0 || s.decorations_of(heap).builtin == BuiltIn::ResourceHeapEXT,
            "the buffer must lie in the variable that is the ResourceHeapEXT");
}

}  // namespace whittle::spirv::validation
