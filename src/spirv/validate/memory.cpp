// Loads, stores and copies, and their memory operands.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

using MemoryMask = spv::MemoryAccessMask;

bool is_shared(StorageClass storage) {
  using enum StorageClass;
  return is_any(storage, Uniform, Workgroup, CrossWorkgroup, Generic, Image, StorageBuffer,
                PhysicalStorageBuffer, TaskPayloadWorkgroupEXT);
}

WHITTLE_ALWAYS_INLINE inline const Type& accessed_pointer(State& s, uint32_t id) {
  const Definition& pointer = s[id];
  s.require(!pointer.is(kIsUndef) || !s.is_logical(*pointer.type),
            "the pointer {} is undefined, but a logical pointer must come from a variable",
            Named{id});
  return *pointer.type;
}

/// What all loads and stores need, beyond matching types.
WHITTLE_ALWAYS_INLINE inline void check_access(State& s, const Instruction& inst, uint32_t at,
                                               const Type& pointer, const Type& data,
                                               Access access) {
  if (inst.count > at || pointer.holds(kHasPhysicalPointer))
    check_memory_operands(s, inst, at, pointer, data, access);
  s.require(!data.is(kStorageOnly) || data.is(kScalar | kVectors | kMatrix),
            "{} holds numbers that are only for storage, so it must be accessed part by part",
            data);
  if (!pointer.holds(kHasPhysicalPointer) && !pointer.is_untyped_pointer()) return;
  s.require(!data.holds(kHasMatrix) || !s[inst[0]].is(kIsVariablePointer),
            "a variable pointer cannot point to what holds a matrix");
  if (s.is_vulkan() && pointer.is_untyped_pointer())
    check_explicit_layout(s, data, pointer.storage, 0);
}

void check_descriptor_source(State& s, const Instruction& inst) {
  const Definition& pointer = s[inst[0]];
  if (pointer.origin == 0 || pointer.type->storage != StorageClass::UniformConstant) return;
  const Decorations& decorations = s.decorations_of(pointer.origin);
  if (decorations.has<Decoration::Binding, Decoration::DescriptorSet>()) return;
  const bool is_sampler = inst.type->op == Op::TypeSampler;
  const BuiltIn heap = is_sampler ? BuiltIn::SamplerHeapEXT : BuiltIn::ResourceHeapEXT;
  s.require(decorations.builtin == heap,
            "{} must come from a variable with a binding, or from the {}", *inst.type, heap,
            Vuid{is_sampler                       ? "Result-11336"
                 : inst.type->op == Op::TypeImage ? "Result-11337"
                                                  : "Result-11339"});
}

void check_writable(State& s, uint32_t id, const Type& data) {
  using enum StorageClass;
  const Definition& pointer = s[id];
  const StorageClass storage = pointer.type->storage;
  s.require(!is_any(storage, UniformConstant, Input, PushConstant, ShaderRecordBufferKHR),
            "the pointer {} leads into {}, which is read-only", Named{id}, storage);
  if (storage == HitAttributeKHR) {
    s.limit_stages(except(kAnyStage, kAnyHit | kClosestHit), "writing a hit attribute",
                   "HitAttributeKHR-04703");
  }
  if (!s.is_vulkan()) return;
  if (storage == Uniform && pointer.origin != 0) {
    const Type& block = *data_type_of(s, pointer.origin).innermost;
    s.require(block == kNoType || !s.decorations_of(block.id).has<Decoration::Block>(),
              "{} is a uniform buffer, which is read-only", Named{pointer.origin},
              Vuid{"Uniform-06925"});
  }
  s.require(!data.holds(kHasDescriptor) || data.innermost->is_struct() ||
                s.options.before_hlsl_legalization || s.has(Capability::BindlessTextureNV),
            "{} cannot be stored; --legalize-hlsl removes such stores", data,
            Vuid{"OpTypeImage-06924"});
}

/// A shader copies whole words, unless it can access smaller numbers in that storage class.
uint32_t copy_granularity(const State& s, StorageClass storage) {
  return can_store(s, storage, 8) ? 1 : can_store(s, storage, 16) ? 2 : 4;
}

void check_copy_size(State& s, uint32_t id, StorageClass target, StorageClass source) {
  const std::optional<uint64_t> size = s.integer(id);
  if (!size) return;
  s.require(*size != 0 && !is_negative(s.type_of(id), *size), "the size {} must be above zero",
            Named{id});
  if (!s.has(Capability::Shader)) return;
  const uint32_t unit = std::max(copy_granularity(s, target), copy_granularity(s, source));
  s.require(
      *size % unit == 0,
      "the size is {}, but must be a multiple of {} without a capability for smaller accesses",
      *size, unit, Vuid{"VUID-RuntimeSpirv-Size-11165"});
}

}  // namespace

uint32_t check_memory_operands(State& s, const Instruction& inst, uint32_t at, const Type& pointer,
                               const Type& accessed, Access access) {
  const uint32_t mask = at < inst.count ? inst[at++] : 0;
  const bool is_physical = pointer.storage == StorageClass::PhysicalStorageBuffer;
  if (has_flag(mask, MemoryMask::Aligned)) {
    const uint32_t alignment = inst[at++];
    s.require(std::has_single_bit(alignment), "the alignment {} is not a power of two", alignment);
    s.require(!is_physical || alignment >= accessed.largest_scalar,
              "the alignment is {}, but the data holds a scalar of {} bytes", alignment,
              accessed.largest_scalar, Vuid{"PhysicalStorageBuffer64-06314"});
  } else {
    s.require(!is_physical, "an access to PhysicalStorageBuffer needs the memory operand Aligned",
              Vuid{"PhysicalStorageBuffer64-04708"});
  }
  const bool is_non_private = has_flag(mask, MemoryMask::NonPrivatePointer);
  for (const MemoryMask bit : {MemoryMask::MakePointerAvailable, MemoryMask::MakePointerVisible}) {
    if (!has_flag(mask, bit)) continue;
    const EnumerantName name{OperandKind::MemoryAccess, static_cast<uint32_t>(bit)};
    const bool is_for_writes = bit == MemoryMask::MakePointerAvailable;
    s.require(access != (is_for_writes ? Access::kRead : Access::kWrite), "{} is only for {}", name,
              is_for_writes ? "writes" : "reads");
    s.require(is_non_private, "{} needs NonPrivatePointer too", name);
    check_memory_scope(s, inst[at++]);
  }
  s.require(!is_non_private || is_shared(pointer.storage),
            "NonPrivatePointer is for memory that invocations share, which {} is not",
            pointer.storage);
  return at + has_flag(mask, MemoryMask::AliasScopeINTELMask) +
         has_flag(mask, MemoryMask::NoAliasINTELMask);
}

void check_load(State& s, const Instruction& inst) {
  const Type& pointer = accessed_pointer(s, inst[0]);
  const Type& data = *inst.type;
  s.require(*pointer.element == data || pointer.is_untyped_pointer(),
            "the pointer {} points to {}, but the result type is {}", Named{inst[0]},
            *pointer.element, data);
  check_access(s, inst, 1, pointer, data, Access::kRead);
  if (pointer.storage == StorageClass::Output && s.is_vulkan()) {
    s.limit_stages(except(kAnyStage, kMeshExt), "reading an output", "MeshEXT-07107");
  }
  if (!data.holds(kHasRuntimeArray | kHasDescriptor | kHasLogicalPointer)) return;
  s.require(!data.holds(kHasRuntimeArray) || s.options.before_hlsl_legalization,
            "a runtime array has no fixed size, and cannot be loaded");
  check_pointer_result(s, inst);
  if (data.holds(kHasDescriptor)) s[inst.result].origin = s[inst[0]].origin;
  if (s.is_vulkan() && s.has(Capability::DescriptorHeapEXT) &&
      is_any(data.op, Op::TypeImage, Op::TypeSampler, Op::TypeAccelerationStructureKHR)) {
    check_descriptor_source(s, inst);
  }
}

void check_store(State& s, const Instruction& inst) {
  const Type& pointer = accessed_pointer(s, inst[0]);
  const Definition& object = s[inst[1]];
  const Type& data = *object.type;
  if (*pointer.element != data && !pointer.is_untyped_pointer()) [[unlikely]] {
    s.require(s.options.relax_struct_store && have_same_layout(s, *pointer.element, data),
              "the pointer {} points to {}, but the object {} is {}", Named{inst[0]},
              *pointer.element, Named{inst[1]}, data);
  }
  check_access(s, inst, 2, pointer, data, Access::kWrite);
  if (pointer.storage == StorageClass::Function && data.contents == 0) return;
  check_writable(s, inst[0], data);
  s.require(!object.is(kCombined) || s.options.before_hlsl_legalization ||
                s.has(Capability::BindlessTextureNV),
            "{} comes from OpSampledImage, which only image instructions may use", Named{inst[1]});
  if (data.is(kPointer) && !may_be_variable_pointer(s, data)) forbid_logical_pointer(s, data);
}

void check_copy_memory(State& s, const Instruction& inst) {
  const Type& target = accessed_pointer(s, inst[0]);
  const Type& source = accessed_pointer(s, inst[1]);
  const Type& data = target.is_untyped_pointer() ? *source.element : *target.element;
  const bool is_sized = inst.op == Op::CopyMemorySized;
  if (is_sized) {
    check_copy_size(s, inst[2], target.storage, source.storage);
  } else {
    s.require(data != kNoType, "one of the two pointers must have a type, which gives the size");
    s.require(!data.is(kVoid), "void has no size, and cannot be copied");
    s.require(*source.element == data || source.is_untyped_pointer(),
              "the target points to {}, but the source to {}", data, *source.element);
  }
  s.require(!data.is(kStorageOnly),
            "{} holds numbers that are only for storage, and cannot be copied whole", data);
  const uint32_t first = is_sized ? 3 : 2;
  const Type& accessed = is_sized ? kNoType : data;
  const uint32_t second = check_memory_operands(s, inst, first, target, accessed, Access::kBoth);
  if (second == inst.count) {
    check_memory_operands(s, inst, first, source, accessed, Access::kBoth);
    return;
  }
  s.require(s.minor_version >= 4, "memory operands for the source need SPIR-V 1.4");
  check_memory_operands(s, inst, first, target, accessed, Access::kWrite);
  check_memory_operands(s, inst, second, source, accessed, Access::kRead);
}

void check_predicated_access(State& s, const Instruction& inst) {
  constexpr uint32_t kMemoryOperands = 3;
  const bool is_load = inst.op == Op::PredicatedLoadINTEL;
  const Type& pointer = s.type_of(inst[0]);
  const Type& data = is_load ? *inst.type : s.type_of(inst[1]);
  s.require(*pointer.element == data || pointer.is_untyped_pointer(),
            "the pointer points to {}, but the object is {}", *pointer.element, data);
  s.require(inst.count == kMemoryOperands || !has_flag(inst[kMemoryOperands], MemoryMask::Volatile),
            "a predicated access cannot be Volatile");
  check_memory_operands(s, inst, kMemoryOperands, pointer, data,
                        is_load ? Access::kRead : Access::kWrite);
}

}  // namespace whittle::spirv::validation
