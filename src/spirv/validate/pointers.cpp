// Pointer types, and what logical addressing allows a pointer to do.

#include "spirv/binary/limits.h"
#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

Type& declare_pointer(State& s, const Instruction& inst, StorageClass storage,
                      const Type& pointee) {
  const bool is_physical =
      is_any(s.addressing, spv::AddressingModel::Physical32, spv::AddressingModel::Physical64);
  const Contents contents = storage == StorageClass::PhysicalStorageBuffer
                                ? kHasPhysicalPointer | kHasNoNullValue
                            : is_physical ? 0
                                          : kHasLogicalPointer;
  const uint16_t depth = pointee.depth + 1;
  s.require(depth <= kMaxTypeNesting, "types nest deeper than the limit of {}", kMaxTypeNesting);
  Type& type = declare_type(s, inst, kPointer | kOtherShape | kOtherWidth, contents);
  type.storage = storage;
  type.element = &pointee;
  type.depth = depth;
  type.largest_scalar = sizeof(uint64_t);
  return type;
}

void check_vulkan_pointer(State& s, const Type& pointer) {
  using enum StorageClass;
  const StorageClass storage = pointer.storage;
  s.require(!is_any(storage, CrossWorkgroup, Generic, AtomicCounter, CodeSectionINTEL),
            "Vulkan does not have the storage class {}", storage, Vuid{"None-04643"});
  const bool is_buffer =
      is_any(storage, Uniform, StorageBuffer, PushConstant, PhysicalStorageBuffer);
  if (pointer.is_untyped_pointer()) {
    s.require(is_buffer || storage == Workgroup ||
                  (is_any(storage, UniformConstant, Image) && s.has(Capability::DescriptorHeapEXT)),
              "an untyped pointer needs memory with an explicit layout, which {} is not", storage,
              Vuid{"OpTypeUntypedPointerKHR-11417"});
    s.require(storage != Workgroup || s.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
              "an untyped Workgroup pointer needs the capability WorkgroupMemoryExplicitLayoutKHR");
  }
  s.require(!pointer.element->holds(kHasLongVector) || is_buffer ||
                is_any(storage, Function, Private, Workgroup, ShaderRecordBufferKHR),
            "vectors of more than four components cannot lie in {}", storage, Vuid{"Type-12297"});
}

void check_forward_target(State& s, const Instruction& inst) {
  const Definition& target = s[inst[0]];
  s.require(target.is(kIsType) && target.is(kPointer), "{} is not a pointer type", Named{inst[0]});
  const Type& pointer = *target.type;
  s.require(pointer.storage == inst.as<StorageClass>(1),
            "the pointer type has the storage class {}", pointer.storage);
  s.require(pointer.is_untyped_pointer() || pointer.element->is_struct(),
            "a forward pointer must point to a struct, not to {}", *pointer.element);
}

/// The variable that a pointer certainly comes from, or zero.
uint32_t variable_behind(State& s, uint32_t pointer) {
  const Definition* definition = s.find(pointer);
  return definition != nullptr && definition->is(kPointer) ? definition->origin : 0;
}

void check_one_buffer(State& s, const Instruction& inst) {
  const bool is_phi = inst.op == Op::Phi;
  uint32_t known = 0;
  for (uint32_t i = is_phi ? 0 : 1; i < inst.count; i += is_phi ? 2 : 1) {
    const uint32_t variable = variable_behind(s, inst[i]);
    if (variable == 0) continue;
    s.require(known == 0 || known == variable,
              "it chooses between {} and {}, which needs the capability VariablePointers",
              Named{known}, Named{variable});
    known = variable;
  }
  s[inst.result].origin = known;
}

}  // namespace

void check_pointer_type(State& s, const Instruction& inst) {
  const Type& pointee = inst.op == Op::TypePointer ? s.type_of(inst[1]) : kNoType;
  s.require(pointee.id != inst.result, "a pointer type cannot point to itself");
  s.require(pointee.op != Op::TypeFunction || s.has(Capability::FunctionPointersINTEL),
            "the function type {} is only for OpFunction", Named{pointee.id});
  const Type& type = declare_pointer(s, inst, inst.as<StorageClass>(0), pointee);
  if (s.is_vulkan()) check_vulkan_pointer(s, type);
}

void check_forward_pointer(State& s, const Instruction& inst) {
  const auto storage = inst.as<StorageClass>(1);
  s.require(!s.is_vulkan() || storage == StorageClass::PhysicalStorageBuffer,
            "the storage class must be PhysicalStorageBuffer", Vuid{"OpTypeForwardPointer-04711"});
  s.check_later(check_forward_target);
  Definition& definition = s[inst[0]];
  s.require(!definition.is(kIsDefined) || !definition.is(kIsAwaited),
            "{} is declared forward twice", Named{inst[0]});
  if (definition.is(kIsDefined)) return;
  declare_pointer(s, {inst.operands, inst.count, Op::TypePointer, inst[0]}, storage, kNoType);
  definition.traits |= kIsAwaited;
  definition.word = s.at;
}

bool may_be_variable_pointer(const State& s, const Type& pointer) {
  return (pointer.storage == StorageClass::StorageBuffer &&
          s.has(Capability::VariablePointersStorageBuffer)) ||
         (pointer.storage == StorageClass::Workgroup && s.has(Capability::VariablePointers));
}

void check_pointer_result(State& s, const Instruction& inst) {
  const Type& pointer = *inst.type;
  if (!pointer.is(kPointer) || !s.is_logical(pointer) || s.relaxes_pointers) return;
  s.require(may_be_variable_pointer(s, pointer),
            "the result is {}, but only StorageBuffer and Workgroup ones can be chosen at run "
            "time, given VariablePointers",
            pointer);
  s[inst.result].traits |= kIsVariablePointer;
  const Type& pointee = *pointer.element;
  s.require(!pointee.is_array() || !is_block(s, *pointee.element),
            "a variable pointer cannot point to an array of blocks");
  s.require(!pointee.holds(kHasMatrix), "a variable pointer cannot point to what holds a matrix");
  if (is_any(inst.op, Op::Select, Op::Phi) && !s.has(Capability::VariablePointers))
    check_one_buffer(s, inst);
}

void forbid_logical_pointer(State& s, const Type& type) {
  s.require(!s.is_logical(type) || s.relaxes_pointers,
            "it cannot work on {}, since pointers are no data in logical addressing", type);
}

void check_pointer_comparison(State& s, const Instruction& inst) {
  const Type& first = s.type_of(inst[0]);
  const Type& second = s.type_of(inst[1]);
  const bool is_untyped = first.is_untyped_pointer() || second.is_untyped_pointer();
  s.require(
      first == second || (is_untyped && inst.op != Op::PtrDiff && first.storage == second.storage),
      "the operands are {} and {}, but must have the same type", first, second);
  s.require(first.storage != StorageClass::PhysicalStorageBuffer,
            "PhysicalStorageBuffer pointers are compared as integers; see OpConvertPtrToU");
  s.require(!s.is_logical(first) || may_be_variable_pointer(s, first),
            "only StorageBuffer and Workgroup pointers can be compared, given VariablePointers");
}

void check_lifetime(State& s, const Instruction& inst) {
  s.require(s.type_of(inst[0]).storage == StorageClass::Function,
            "the pointer must have the storage class Function");
}

void limit_stages_of_storage(State& s, StorageClass storage) {
  using enum StorageClass;
  const auto limit = [&](Stages stages, const char* vuid) {
    s.limit_stages(stages, "this variable's storage class", vuid);
  };
  switch (storage) {
    case Output:
      if (s.is_vulkan()) limit(except(kAnyStage, kGlCompute | kRayStages), "None-04644");
      return;
    case Workgroup:
      if (s.is_vulkan()) limit(kWorkgroups, "None-04645");
      return;
    case TileImageEXT:
      if (s.is_vulkan()) limit(kFragment, "None-08720");
      return;
    case RayPayloadKHR: return limit(kTracing, "RayPayloadKHR-04698");
    case IncomingRayPayloadKHR:
      return limit(kAnyHit | kClosestHit | kMiss, "IncomingRayPayloadKHR-04699");
    case HitAttributeKHR:
      return limit(kIntersection | kAnyHit | kClosestHit, "HitAttributeKHR-04701");
    case CallableDataKHR: return limit(kTracing | kCallable, "CallableDataKHR-04704");
    case IncomingCallableDataKHR: return limit(kCallable, "IncomingCallableDataKHR-04705");
    case ShaderRecordBufferKHR: return limit(kRayStages, "ShaderRecordBufferKHR-07119");
    case TaskPayloadWorkgroupEXT: return limit(kTaskExt | kMeshExt, nullptr);
    case HitObjectAttributeNV:
    case HitObjectAttributeEXT: return limit(kTracing, nullptr);
    default: return;
  }
}

}  // namespace whittle::spirv::validation
