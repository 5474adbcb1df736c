// Scopes, memory semantics, atomics and barriers.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

using Semantics = spv::MemorySemanticsMask;
using spv::Scope;

constexpr auto kAcquiring = Semantics::Acquire | Semantics::AcquireRelease;
constexpr auto kReleasing = Semantics::Release | Semantics::AcquireRelease;
constexpr auto kOrders = kAcquiring | kReleasing | Semantics::SequentiallyConsistent;
constexpr auto kVulkanMemories = Semantics::UniformMemory | Semantics::WorkgroupMemory |
                                 Semantics::ImageMemory | Semantics::OutputMemory;

/// The value of a scope or of memory semantics, if it is known before specialization.
std::optional<uint32_t> control_value(State& s, uint32_t id, const char* name) {
  const Type& type = value_type(s, id, name);
  s.require(type.is_int32(), "{} {} is {}, but must be a 32-bit integer", name, Named{id}, type);
  if (const std::optional<uint64_t> value = s.integer(id)) return *value;
  if (s.has(Capability::Shader)) {
    const bool may_specialize =
        s.has_any(Capability::CooperativeMatrixNV, Capability::CooperativeMatrixKHR);
    s.require(may_specialize && s[id].is(kIsConstant), "in a shader, {} {} must be {}", name,
              Named{id}, may_specialize ? "a constant" : "an OpConstant");
  }
  return std::nullopt;
}

bool is_barrier(Op op) {
  return is_any(op, Op::ControlBarrier, Op::MemoryBarrier, Op::ControlBarrierArriveINTEL,
                Op::ControlBarrierWaitINTEL);
}

void check_order(State& s, Op op, uint32_t bits) {
  s.require(std::popcount(bits & static_cast<uint32_t>(kOrders)) <= 1,
            "the memory semantics have more than one of Acquire, Release, AcquireRelease and "
            "SequentiallyConsistent",
            Vuid{"MemorySemantics-10865"});
  s.require(!has_flag(bits, Semantics::SequentiallyConsistent) ||
                !(s.is_vulkan() || s.memory_model == spv::MemoryModel::Vulkan),
            "Vulkan has no SequentiallyConsistent; use AcquireRelease",
            Vuid{"MemorySemantics-10866"});
  s.require(!is_any(op, Op::AtomicStore, Op::AtomicFlagClear) || !has_flag(bits, kAcquiring),
            "a store cannot acquire", Vuid{"MemorySemantics-10867"});
  s.require(op != Op::AtomicLoad || !has_flag(bits, kReleasing), "a load cannot release",
            Vuid{"MemorySemantics-10868"});
  s.require(!has_flag(bits, Semantics::MakeAvailable) || has_flag(bits, kReleasing),
            "MakeAvailable needs Release or AcquireRelease", Vuid{"MemorySemantics-10872"});
  s.require(!has_flag(bits, Semantics::MakeVisible) || has_flag(bits, kAcquiring),
            "MakeVisible needs Acquire or AcquireRelease", Vuid{"MemorySemantics-10873"});
}

void check_vulkan_semantics(State& s, const Instruction& inst, uint32_t at, uint32_t bits) {
  const bool is_ordered = has_flag(bits, kOrders);
  s.require(is_ordered || inst.op != Op::MemoryBarrier, "a memory barrier must acquire or release",
            Vuid{"MemorySemantics-10869"});
  s.require(
      !is_ordered || has_flag(bits, kVulkanMemories),
      "the semantics have an order, so they must name Uniform, Workgroup, Image or Output memory",
      Vuid{"MemorySemantics-10870"});
  s.require(is_ordered || !has_flag(bits, kVulkanMemories),
            "the semantics name a kind of memory, so they must acquire or release",
            Vuid{"MemorySemantics-10871"});
  s.require(!is_ordered || s.integer(inst[at - 1]) != static_cast<uint64_t>(Scope::Invocation),
            "with the scope Invocation, the semantics must be Relaxed", Vuid{"None-04641"});
  s.require(inst.op != Op::ControlBarrierArriveINTEL || !has_flag(bits, kAcquiring),
            "arriving can only release", Vuid{"MemorySemantics-13556"});
  s.require(inst.op != Op::ControlBarrierWaitINTEL || !has_flag(bits, kReleasing),
            "waiting can only acquire", Vuid{"MemorySemantics-13557"});
}

void check_unequal_semantics(State& s, uint32_t equal_id, uint32_t bits) {
  s.require(!has_flag(bits, kReleasing),
            "a comparison that fails writes nothing, so Unequal cannot release",
            Vuid{"UnequalMemorySemantics-10875"});
  const std::optional<uint64_t> equal = s.integer(equal_id);
  if (!equal) return;
  s.require(!has_flag(bits ^ *equal, Semantics::Volatile),
            "Equal and Unequal must agree on Volatile", Vuid{"UnequalMemorySemantics-10879"});
  if (!s.is_vulkan()) return;
  s.require(!has_flag(bits, kAcquiring) || has_flag(*equal, kAcquiring),
            "Unequal cannot be stronger than Equal", Vuid{"UnequalMemorySemantics-10876"});
  s.require(!has_flag(bits & ~*equal, kVulkanMemories),
            "Unequal cannot name memory that Equal does not", Vuid{"UnequalMemorySemantics-10877"});
  s.require(!has_flag(bits & ~*equal, Semantics::MakeVisible),
            "Unequal has MakeVisible, so Equal needs it too", Vuid{"UnequalMemorySemantics-10878"});
}

void check_atomic_storage(State& s, StorageClass storage) {
  using enum StorageClass;
  const bool is_for_shaders =
      is_any(storage, Uniform, Workgroup, Image, StorageBuffer, PhysicalStorageBuffer,
             TaskPayloadWorkgroupEXT, NodePayloadAMDX);
  const bool is_for_kernels = is_any(storage, Function, Workgroup, CrossWorkgroup, Generic);
  const bool is_allowed = s.is_vulkan() ? is_for_shaders
                          : s.is_opencl()
                              ? is_for_kernels
                              : is_for_shaders || is_for_kernels || storage == AtomicCounter;
  s.require(is_allowed && !(storage == Function && s.has(Capability::Shader)),
            "atomics cannot work on {} memory here", storage, Vuid{"None-04686"});
}

void check_float_atomic(State& s, Op op, const Type& data) {
  using enum Capability;
  const bool adds = op == Op::AtomicFAddEXT;
  const Capability needed = data.width == 16 ? (adds ? AtomicFloat16AddEXT : AtomicFloat16MinMaxEXT)
                            : data.width == 32
                                ? (adds ? AtomicFloat32AddEXT : AtomicFloat32MinMaxEXT)
                                : (adds ? AtomicFloat64AddEXT : AtomicFloat64MinMaxEXT);
  s.require(s.has(needed), "on {} it needs the capability {}", data, needed);
}

}  // namespace

std::optional<Scope> check_scope(State& s, uint32_t id) {
  const std::optional<uint32_t> value = control_value(s, id, "the scope");
  if (!value) return std::nullopt;
  s.require(find_enumerant(OperandKind::Scope, *value) != nullptr, "{} is no Scope", *value);
  return static_cast<Scope>(*value);
}

void check_execution_scope(State& s, Op op, uint32_t id) {
  const std::optional<Scope> scope = check_scope(s, id);
  if (!scope || op == Op::ReadClockKHR || *scope == Scope::Subgroup) return;
  const bool is_subgroup_operation =
      (op >= Op::GroupNonUniformElect && op <= Op::GroupNonUniformQuadSwap) ||
      op == Op::GroupNonUniformRotateKHR;
  s.require(!is_subgroup_operation || !s.is_vulkan(),
            "the execution scope is {}, but must be Subgroup", *scope, Vuid{"None-04642"});
  s.require(*scope == Scope::Workgroup || !(s.is_vulkan() || is_subgroup_operation),
            "the execution scope is {}, but must be Workgroup or Subgroup", *scope,
            Vuid{"None-04636"});
  if (s.is_vulkan()) {
    s.limit_stages(kWorkgroups | kTessellationControl, "the execution scope Workgroup",
                   op == Op::ControlBarrier ? "OpControlBarrier-04682" : "None-04637");
  }
}

void check_memory_scope(State& s, uint32_t id) {
  using enum Capability;
  const std::optional<Scope> scope = check_scope(s, id);
  if (!scope) return;
  s.require(*scope != Scope::QueueFamily || s.has(VulkanMemoryModel),
            "the scope QueueFamily needs the capability VulkanMemoryModel");
  s.require(
      *scope != Scope::Device || !s.has(VulkanMemoryModel) || s.has(VulkanMemoryModelDeviceScope),
      "in Vulkan's memory model, the scope Device needs the capability "
      "VulkanMemoryModelDeviceScope");
  if (!s.is_vulkan()) return;
  s.require(*scope != Scope::CrossDevice, "Vulkan has no memory scope CrossDevice",
            Vuid{"None-04638"});
  s.require(
      *scope != Scope::Subgroup || s.environment.api_version > 10 ||
          s.has_any(SubgroupVoteKHR, SubgroupBallotKHR),
      "in Vulkan 1.0, the scope Subgroup needs the capability SubgroupVoteKHR or SubgroupBallotKHR",
      Vuid{"SubgroupVoteKHR-07951"});
  if (*scope == Scope::ShaderCallKHR)
    s.limit_stages(kRayStages, "the scope ShaderCallKHR", "None-04640");
  if (*scope != Scope::Workgroup) return;
  s.limit_stages(kWorkgroups | kTessellationControl, "the memory scope Workgroup", "None-07321");
  if (s.memory_model == spv::MemoryModel::GLSL450) {
    s.limit_stages(kWorkgroups, "the memory scope Workgroup in the model GLSL450",
                   "ExecutionModel-07320");
  }
}

void check_semantics(State& s, const Instruction& inst, uint32_t at) {
  const std::optional<uint32_t> bits = control_value(s, inst[at], "the memory semantics");
  if (!bits) return;
  s.require(!has_flag(*bits, Semantics::UniformMemory) || s.has(Capability::Shader),
            "the memory semantics UniformMemory need the capability Shader");
  const uint32_t of_model =
      *bits & static_cast<uint32_t>(Semantics::OutputMemory | Semantics::MakeAvailable |
                                    Semantics::MakeVisible | Semantics::Volatile);
  s.require(of_model == 0 || s.has(Capability::VulkanMemoryModel),
            "the memory semantics {} need the capability VulkanMemoryModel",
            EnumerantName{OperandKind::MemorySemantics, of_model});
  check_order(s, inst.op, *bits);
  s.require(!is_barrier(inst.op) || !has_flag(*bits, Semantics::Volatile),
            "only atomics can be Volatile", Vuid{"MemorySemantics-13551"});
  if (s.is_vulkan()) check_vulkan_semantics(s, inst, at, *bits);
  constexpr uint32_t kUnequal = 3;
  if (at == kUnequal && is_any(inst.op, Op::AtomicCompareExchange, Op::AtomicCompareExchangeWeak))
    check_unequal_semantics(s, inst[at - 1], *bits);
}

void check_atomic(State& s, const Instruction& inst) {
  const Type& pointer = s.type_of(inst[0]);
  check_atomic_storage(s, pointer.storage);
  if (is_any(inst.op, Op::AtomicFlagTestAndSet, Op::AtomicFlagClear)) {
    s.require(!pointer.is_untyped_pointer(), "a flag's pointer must have a type");
    return;
  }
  const Type& data = inst.op == Op::AtomicStore ? s.type_of(inst[3]) : *inst.type;
  s.require(*pointer.element == data || pointer.is_untyped_pointer(),
            "the pointer points to {}, but the value is {}", *pointer.element, data);
  if (data.is(kFloat, kVector2 | kVector4, kWidth16) && s.has(Capability::AtomicFloat16VectorNV))
    return;
  s.require(data.is(kNumber, kScalar), "atomics work on an integer or float scalar, not on {}",
            data);
  s.require(!data.is(kInteger, kWidth64) || s.has(Capability::Int64Atomics),
            "atomics on 64-bit integers need the capability Int64Atomics");
  if (is_any(inst.op, Op::AtomicFAddEXT, Op::AtomicFMinEXT, Op::AtomicFMaxEXT))
    check_float_atomic(s, inst.op, data);
}

void check_control_barrier(State& s, const Instruction& /*inst*/) {
  if (s.minor_version < 3)
    s.limit_stages(kWorkgroups | kTessellationControl | kKernel,
                   "before SPIR-V 1.3, OpControlBarrier");
}

void check_split_barrier(State& s, const Instruction& /*inst*/) {
  if (s.is_vulkan()) s.limit_stages(kGlCompute, nullptr, "SplitBarrierEXT-13552");
}

}  // namespace whittle::spirv::validation
