#include "spirv/lowering/memory_model.h"

#include "spirv/analysis/calls.h"
#include "spirv/analysis/pointers.h"
#include "spirv/analysis/users.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;
using spv::Scope;
using spv::StorageClass;
using Access = spv::MemoryAccessMask;
using Semantics = spv::MemorySemanticsMask;

constexpr uint32_t kIsCoherent = 1;
constexpr uint32_t kIsVolatile = 2;

template <typename Mask>
constexpr uint32_t bits(Mask mask) {
  return static_cast<uint32_t>(mask);
}

/// The Vulkan model forbids an order without memory to apply to, and the reverse.
bool orders_something(uint64_t semantics) {
  using enum spv::MemorySemanticsMask;
  return has_bit(semantics, Acquire | Release | AcquireRelease) &&
         has_bit(semantics, UniformMemory | WorkgroupMemory | ImageMemory);
}

/// Adds to the memory operands of a Load or Store. `scope` goes with the one bit that takes an id.
void add_memory_operands(Module& module, Inst& access, Access added, Id scope = {}) {
  const uint32_t mask_at = access.op == Op::Load ? 1 : 2;
  IdList operands(access.operands, access.operands + access.count);
  if (operands.size() == mask_at) operands.push_back(literal(0));
  const uint32_t mask = operands[mask_at].index |= bits(added);
  const uint32_t first_id = mask_at + 1 + has_bit(mask, Access::Aligned);
  if (scope) operands.insert(operands.begin() + first_id, scope);
  rewrite(module, access, access.op, operands, literals_from(mask_at) & ~literals_from(first_id));
  access.is_pinned = true;
}

/// Finds which pointers and images may lead to coherent or volatile memory.
class Qualifiers {
 public:
  explicit Qualifiers(const Module& module) : module_(module), of_(module.id_limit()) {
    for_each_instruction(module, [&](Id id, const Inst& inst) {
      if (has_trait(module, inst, kVolatile)) of_[id.index] = from_decorations(inst, std::nullopt);
      if (is_aggregate(module, id) || inst.op == Op::TypeRuntimeArray) {
        inst.for_each_id([&](Id part) { of_[id.index] |= of_[part.index]; });
      }
    });
    const Users users(module);
    for_each_in_bodies(module, [&](Id id, const Inst&) { pending_.push_back(id); });
    std::ranges::reverse(pending_);
    while (!pending_.empty()) {
      const Id id = pending_.back();
      pending_.pop_back();
      visit(id, users);
    }
  }

  uint32_t of_access(Id pointer) const { return of(pointer) | of(value_type(module_, pointer)); }

 private:
  uint32_t of(Id id) const { return id.index < of_.size() ? of_[id.index] : 0; }

  uint32_t from_decorations(const Inst& target, std::optional<uint64_t> member) const {
    uint32_t found = 0;
    for (Id id = target.decorations; id; id = module_[id].link()) {
      const Inst& node = module_[id];
      if (member && is_member_decoration(node.op) && node.word(0) != member) continue;
      if (decoration_kind(node) == Decoration::Coherent) found |= kIsCoherent;
      if (decoration_kind(node) == Decoration::Volatile) found |= kIsVolatile;
    }
    return found;
  }

  void add(Id id, uint32_t qualifiers, const Users& users) {
    if ((of_[id.index] | qualifiers) == of_[id.index]) return;
    of_[id.index] |= qualifiers;
    pending_.insert(pending_.end(), users.of(id).begin(), users.of(id).end());
  }

  bool leads_to_memory(Id value) const {
    const Id type = module_.type_of(value);
    return is_pointer(module_, type) ||
           module_.op(innermost_element(module_, type)) == Op::TypeImage;
  }

  void visit(Id id, const Users& users) {
    const Inst& inst = module_[id];
    if (inst.op == Op::FunctionCall) {
      uint32_t argument = 1;
      for (Id parameter : module_.list(module_.function(inst.callee()).parameters)) {
        add(parameter, of(inst[argument++]), users);
      }
    }
    if (inst.op == Op::Store && leads_to_memory(inst.stored())) {
      add(root_of(module_, inst.pointer()), of(inst.stored()), users);
    }
    if (!info(inst.op).has_type || !leads_to_memory(id)) return;
    uint32_t qualifiers = 0;
    inst.for_each_id([&](Id operand) { qualifiers |= of(operand); });
    if (is_access_chain(inst.op) || inst.op == Op::PtrAccessChain) {
      Id type = value_type(module_, inst.pointer());
      for (Id index : inst.args(inst.op == Op::PtrAccessChain ? 2 : 1)) {
        const uint64_t member = integer_value(module_, index).value_or(0);
        qualifiers |= from_decorations(module_[type], member);
        type = member_type(module_, type, member);
      }
    }
    add(id, qualifiers, users);
  }

  const Module& module_;
  /// For a type: those of anything in it.
  std::vector<uint32_t> of_;
  std::vector<Id> pending_;
};

class Upgrader {
 public:
  explicit Upgrader(Module& module) : module_(module), qualifiers_(module) {}

  void run() {
    for_each_in_bodies(module_, [&](Id id, Inst& inst) { visit(id, inst); });
    for (Id entry : module_.list(Section::EntryPoints)) {
      if (stage_of(module_[entry]) != spv::ExecutionModel::TessellationControl) continue;
      for (Id function : call_tree(module_, {entry_function(module_[entry])})) {
        for (Id id : module_.list(module_.function(function).body)) order_outputs(module_[id]);
      }
    }
  }

 private:
  Id constant(Scope scope) { return make_uint(module_, bits(scope)); }

  bool is_special(Id pointer) const {
    return qualifiers_.of_access(pointer) != 0 ||
           storage_of(module_, pointer) == StorageClass::Workgroup;
  }

  void visit(Id id, Inst& inst) {
    switch (inst.op) {
      case Op::Load:
      case Op::Store: return upgrade_access(inst);
      case Op::CopyMemory: return upgrade_copy(id, inst);
      case Op::GlslModf:
      case Op::GlslFrexp: return store_second_result(id, inst);
      case Op::ImageRead:
      case Op::ImageSparseRead:
      case Op::ImageWrite: return upgrade_image_access(inst);
      case Op::MemoryBarrier:
        upgrade_ordering(inst, 0);
        if (integer_value(module_, inst[1]) == 0) module_.unlink(id);
        return;
      case Op::ControlBarrier: return upgrade_ordering(inst, 1);
      default:
        if (name(inst.op).starts_with("Atomic")) upgrade_ordering(inst, 1);
    }
  }

  void upgrade_access(Inst& access) {
    const StorageClass storage = storage_of(module_, access.pointer());
    // Loading a handle is no access to the image.
    if (storage == StorageClass::UniformConstant) return;
    const uint32_t qualifiers = qualifiers_.of_access(access.pointer());
    if (has_bit(qualifiers, kIsVolatile)) add_memory_operands(module_, access, Access::Volatile);
    const bool is_buffer =
        storage == StorageClass::Uniform || storage == StorageClass::StorageBuffer;
    if (storage != StorageClass::Workgroup && !(is_buffer && has_bit(qualifiers, kIsCoherent)))
      return;
    const Access operation =
        access.op == Op::Load ? Access::MakePointerVisible : Access::MakePointerAvailable;
    add_memory_operands(module_, access, operation | Access::NonPrivatePointer,
                        constant(is_buffer ? Scope::QueueFamily : Scope::Workgroup));
  }

  void upgrade_copy(Id id, Inst& copy) {
    if (!is_special(copy[0]) && !is_special(copy[1])) return;
    const bool is_volatile = copy.is_pinned;
    const Id load = module_.emit_before(id, Op::Load, value_type(module_, copy[1]), {copy[1]});
    rewrite(module_, copy, Op::Store, {copy[0], load});
    for (Inst* access : {&module_[load], &copy}) {
      if (is_volatile) add_memory_operands(module_, *access, Access::Volatile);
      upgrade_access(*access);
    }
  }

  /// These write through a pointer, but take no memory operands.
  void store_second_result(Id id, Inst& inst) {
    const Id pointer = inst[1];
    if (!is_special(pointer)) return;
    const Emitter emit{module_, id};
    const Id type =
        find_or_add_type(module_, Op::TypeStruct, {inst.type, value_type(module_, pointer)});
    const Id both =
        emit(inst.op == Op::GlslModf ? Op::GlslModfStruct : Op::GlslFrexpStruct, type, {inst[0]});
    upgrade_access(module_[emit(Op::Store, {}, {pointer, emit.extract(both, 1)})]);
    rewrite(module_, inst, Op::CompositeExtract, {both, literal(0)}, literals_from(1));
  }

  void upgrade_image_access(Inst& access) {
    using enum spv::ImageOperandsMask;
    const uint32_t qualifiers = qualifiers_.of_access(access[0]);
    if (qualifiers == 0) return;
    const bool writes = access.op == Op::ImageWrite;
    const uint32_t mask_at = writes ? 3 : 2;
    IdList operands(access.operands, access.operands + access.count);
    if (operands.size() == mask_at) operands.push_back(literal(0));
    if (has_bit(qualifiers, kIsVolatile)) operands[mask_at].index |= bits(VolatileTexel);
    if (has_bit(qualifiers, kIsCoherent)) {
      operands[mask_at].index |=
          bits(NonPrivateTexel | (writes ? MakeTexelAvailable : MakeTexelVisible));
      operands.push_back(constant(Scope::QueueFamily));
    }
    rewrite(module_, access, access.op, operands, 1U << mask_at);
    access.is_pinned = true;
  }

  /// The operands that follow the memory scope are semantics.
  void upgrade_ordering(Inst& inst, uint32_t scope_at) {
    if (integer_value(module_, inst[scope_at]) == bits(Scope::Device)) {
      inst.operand(scope_at) = constant(Scope::QueueFamily);
    }
    const bool is_barrier = inst.op == Op::MemoryBarrier || inst.op == Op::ControlBarrier;
    const bool compares = inst.op == Op::AtomicCompareExchange;
    for (uint32_t at = scope_at + 1; at <= scope_at + 1 + compares; ++at) {
      std::optional<uint64_t> semantics = integer_value(module_, inst[at]);
      if (!semantics) continue;
      if (has_bit(*semantics, Semantics::SequentiallyConsistent)) {
        const bool only_reads = inst.op == Op::AtomicLoad || at > scope_at + 1;
        *semantics ^= bits(Semantics::SequentiallyConsistent);
        *semantics |= bits(only_reads                   ? Semantics::Acquire
                           : inst.op == Op::AtomicStore ? Semantics::Release
                                                        : Semantics::AcquireRelease);
      }
      if (!orders_something(*semantics) ||
          integer_value(module_, inst[scope_at]) == bits(Scope::Invocation)) {
        *semantics = 0;
      }
      if (!is_barrier && has_bit(qualifiers_.of_access(inst.pointer()), kIsVolatile)) {
        *semantics |= bits(Semantics::Volatile);
      }
      inst.operand(at) = make_splat(module_, module_.type_of(inst[at]), *semantics);
    }
  }

  /// In tessellation control the old model's barrier ordered the outputs without saying so.
  void order_outputs(Inst& barrier) {
    constexpr uint32_t kMemoryScope = 1;
    constexpr uint32_t kSemantics = 2;
    if (barrier.op != Op::ControlBarrier) return;
    uint32_t semantics = integer_value(module_, barrier[kSemantics]).value_or(0);
    if (!has_bit(semantics, Semantics::Acquire | Semantics::Release)) {
      semantics |= bits(Semantics::AcquireRelease);
    }
    barrier.operand(kSemantics) = make_uint(module_, semantics | bits(Semantics::OutputMemory));
    if (integer_value(module_, barrier[kMemoryScope]) == bits(Scope::Invocation)) {
      barrier.operand(kMemoryScope) = constant(Scope::Workgroup);
    }
  }

  Module& module_;
  const Qualifiers qualifiers_;
};

bool can_change(const Module& module, spv::ExecutionModel stage, spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  using Stage = spv::ExecutionModel;
  switch (built_in) {
    case HelperInvocation: return stage == Stage::Fragment && module.version >= kVersion16;
    case RayTmaxKHR: return stage == Stage::IntersectionKHR;
    case SMIDNV:
    case WarpIDNV:
    case SubgroupSize:
    case SubgroupLocalInvocationId:
    case SubgroupEqMask:
    case SubgroupGeMask:
    case SubgroupGtMask:
    case SubgroupLeMask:
    case SubgroupLtMask:
      return stage >= Stage::RayGenerationKHR && stage <= Stage::CallableKHR &&
             stage != Stage::AnyHitKHR;
    default: return false;
  }
}

void make_volatile(Module& module, const Inst& entry, Id variable) {
  if (!has_vulkan_memory_model(module)) {
    remove_decoration(module, variable, Decoration::Volatile);
    decorate(module, variable, Decoration::Volatile);
    module.has_volatile_memory = true;
    return;
  }
  for (Id function : call_tree(module, {entry_function(entry)})) {
    for (Id id : module.list(module.function(function).body)) {
      if (module.op(id) == Op::Load && root_of(module, module[id].pointer()) == variable) {
        add_memory_operands(module, module[id], Access::Volatile);
      }
    }
  }
}

}  // namespace

void upgrade_memory_model(Module& module) {
  Inst& model = memory_model(module);
  if (model[kAddressingOperand] != literal(spv::AddressingModel::Logical) ||
      model[kModelOperand] != literal(spv::MemoryModel::GLSL450) ||
      module.declares(spv::Capability::CooperativeMatrixNV) ||
      module.declares(spv::Capability::UntypedPointersKHR)) {
    return;
  }
  model.operand(kModelOperand) = literal(spv::MemoryModel::Vulkan);
  add_capability(module, spv::Capability::VulkanMemoryModel);
  module.version = std::max(module.version, kVersion13);
  if (module.version < kVersion15) add_extension(module, "SPV_KHR_vulkan_memory_model");
  Upgrader(module).run();
  for_each_instruction(module, [&](Id id, const Inst& inst) {
    if (!has_trait(module, inst, kVolatile)) return;
    remove_decoration(module, id, Decoration::Coherent);
    remove_decoration(module, id, Decoration::Volatile);
  });
}

void spread_volatile_semantics(Module& module) {
  for (Id id : module.list(Section::EntryPoints)) {
    const Inst& entry = module[id];
    for (Id variable : module[entry.link()].args()) {
      const std::optional<uint32_t> built_in =
          decoration_value(module, variable, Decoration::BuiltIn);
      if (built_in && can_change(module, stage_of(entry), static_cast<spv::BuiltIn>(*built_in))) {
        make_volatile(module, entry, variable);
      }
    }
  }
}

}  // namespace whittle::spirv
