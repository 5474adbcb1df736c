#include "spirv/lowering/memory_model.h"

#include "spirv/analysis/calls.h"
#include "spirv/analysis/users.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"
#include "spirv/ir/variables.h"
#include "spirv/lowering/resource_types.h"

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
  const MemoryAccess view(access);
  if (!view.has_memory_operands()) insert_operands(module, access, access.count, {literal(0)});
  const uint32_t mask_at = access.count - view.memory_operands().size();
  const uint32_t mask = access.operand(mask_at).index |= bits(added);
  const uint32_t first_id = mask_at + 1 + has_bit(mask, Access::Aligned);
  if (scope) insert_operands(module, access, first_id, {scope});
  access.literals = literals_from(mask_at) & ~literals_from(first_id);
  access.is_pinned = true;
}

/// Finds which pointers and images may lead to coherent or volatile memory.
class Qualifiers {
 public:
  explicit Qualifiers(const Module& module) : module_(module), users_(module), of_(module) {
    for_each_instruction(module, [&](Id id, const Inst& inst) {
      if (has_trait(module, inst, kVolatile)) of_[id] = from_decorations(inst, std::nullopt);
      if (is_aggregate(module, id) || inst.op == Op::TypeRuntimeArray) {
        inst.for_each_id([&](Id part) { of_[id] |= of_.get(part); });
      }
    });

    for_each_in_bodies(module, [&](Id id, const Inst&) { pending_.push_back(id); });
    std::ranges::reverse(pending_);
    while (!pending_.empty()) {
      const Id id = pending_.back();
      pending_.pop_back();
      visit(id);
    }
  }

  uint32_t of_access(Id pointer) const {
    return of_.get(pointer) | of_.get(value_type(module_, pointer));
  }

 private:
  uint32_t from_decorations(const Inst& target, std::optional<uint64_t> member) const {
    uint32_t found = 0;
    for (Id id = target.decorations; id; id = module_[id].link()) {
      const DecorationNode node(module_[id]);
      if (member && node.is_on_member() && node.member() != member) continue;
      if (node.kind() == Decoration::Coherent) found |= kIsCoherent;
      if (node.kind() == Decoration::Volatile) found |= kIsVolatile;
    }
    return found;
  }

  void add(Id id, uint32_t qualifiers) {
    if ((qualifiers & ~of_.get(id)) == 0) return;
    of_[id] |= qualifiers;
    pending_.insert(pending_.end(), users_.of(id).begin(), users_.of(id).end());
  }

  bool leads_to_memory(Id value) const {
    const Id type = module_.type_of(value);
    return is_pointer(module_, type) ||
           module_.op(innermost_element(module_, type)) == Op::TypeImage;
  }

  void visit(Id id) {
    const Inst& inst = module_[id];
    if (inst.op == Op::FunctionCall) {
      auto argument = Call(inst).arguments().begin();
      for (Id parameter : module_.list(module_.function(inst.callee()).parameters)) {
        add(parameter, of_.get(*argument++));
      }
    }
    if (inst.op == Op::Store && leads_to_memory(inst.stored())) {
      add(root_of(module_, inst.pointer()), of_.get(inst.stored()));
    }
    if (!info(inst.op).has_type || !leads_to_memory(id)) return;
    uint32_t qualifiers = 0;
    inst.for_each_id([&](Id operand) { qualifiers |= of_.get(operand); });
    if (Chain::matches(inst.op)) {
      Id type = value_type(module_, inst.pointer());
      for (Id index : Chain(inst).indices()) {
        const uint64_t member = integer_value(module_, index).value_or(0);
        qualifiers |= from_decorations(module_[type], member);
        type = member_type(module_, type, member);
      }
    }
    add(id, qualifiers);
  }

  const Module& module_;
  const Users users_;
  /// A type has the qualifiers of everything in it.
  SideTable<uint32_t> of_;
  std::vector<Id> pending_;
};

/// A barrier or an atomic. The semantics follow the memory scope.
struct Ordering : InstView<> {
  using InstView::InstView;
  const Id& scope() const { return inst.operand(scope_position()); }
  /// A compare-exchange has a second one, for when it fails.
  std::span<const Id> semantics() const {
    return inst.args(scope_position() + 1).first(inst.op == Op::AtomicCompareExchange ? 2 : 1);
  }
  uint32_t scope_position() const { return inst.op == Op::MemoryBarrier ? 0 : 1; }
};

class Upgrader {
 public:
  explicit Upgrader(Module& module) : module_(module), qualifiers_(module) {}

  void run() {
    for_each_in_bodies(module_, [&](Id id, Inst& inst) { visit(id, inst); });
    for (Id id : module_.list(Section::EntryPoints)) {
      const EntryPoint entry(module_[id]);
      if (entry.stage() != spv::ExecutionModel::TessellationControl) continue;
      for_each_in_call_tree(module_, entry.function(), [&](Id at) { order_outputs(module_[at]); });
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
        upgrade_ordering(inst);
        if (integer_value(module_, Ordering(inst).semantics().front()) == 0) module_.unlink(id);
        return;
      case Op::ControlBarrier: return upgrade_ordering(inst);
      default:
        if (is_atomic(inst.op)) upgrade_ordering(inst);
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
    const Id target = MemoryCopy(copy).target();
    const Id source = MemoryCopy(copy).source();
    if (!is_special(target) && !is_special(source)) return;
    const bool is_volatile = copy.is_pinned;
    const Id load = module_.emit_before(id, Op::Load, value_type(module_, source), {source});
    rewrite(module_, copy, Op::Store, {target, load});
    for (Inst* access : {&module_[load], &copy}) {
      if (is_volatile) add_memory_operands(module_, *access, Access::Volatile);
      upgrade_access(*access);
    }
  }

  /// These write through a pointer, but take no memory operands.
  void store_second_result(Id id, Inst& inst) {
    const Id pointer = Binary(inst).right();
    if (!is_special(pointer)) return;
    const Emitter emit{module_, id};
    const Id type =
        find_or_add_type(module_, Op::TypeStruct, {inst.type, value_type(module_, pointer)});
    const Id both = emit(inst.op == Op::GlslModf ? Op::GlslModfStruct : Op::GlslFrexpStruct, type,
                         {Binary(inst).left()});
    upgrade_access(module_[emit(Op::Store, {}, {pointer, emit.extract(both, 1)})]);
    rewrite(module_, inst, Op::CompositeExtract, {both, literal(0)}, literals_from(1));
  }

  void upgrade_image_access(Inst& access) {
    using enum spv::ImageOperandsMask;
    const uint32_t qualifiers = qualifiers_.of_access(ImageAccess(access).image());
    if (qualifiers == 0) return;
    if (has_bit(qualifiers, kIsVolatile))
      add_image_operand_bits(module_, access, bits(VolatileTexel));
    if (has_bit(qualifiers, kIsCoherent)) {
      const auto operation = access.op == Op::ImageWrite ? MakeTexelAvailable : MakeTexelVisible;
      add_image_operand_bits(module_, access, bits(NonPrivateTexel | operation));
      insert_operands(module_, access, access.count, {constant(Scope::QueueFamily)});
    }
    access.is_pinned = true;
  }

  void upgrade_ordering(Inst& inst) {
    const Ordering ordering(inst);
    if (integer_value(module_, ordering.scope()) == bits(Scope::Device)) {
      module_.set(ordering.scope(), constant(Scope::QueueFamily));
    }
    const bool is_barrier = inst.op == Op::MemoryBarrier || inst.op == Op::ControlBarrier;
    for (const Id& operand : ordering.semantics()) {
      std::optional<uint64_t> semantics = integer_value(module_, operand);
      if (!semantics) continue;
      if (has_bit(*semantics, Semantics::SequentiallyConsistent)) {
        const bool only_reads =
            inst.op == Op::AtomicLoad || &operand != &ordering.semantics().front();
        *semantics ^= bits(Semantics::SequentiallyConsistent);
        *semantics |= bits(only_reads                   ? Semantics::Acquire
                           : inst.op == Op::AtomicStore ? Semantics::Release
                                                        : Semantics::AcquireRelease);
      }
      if (!orders_something(*semantics) ||
          integer_value(module_, ordering.scope()) == bits(Scope::Invocation)) {
        *semantics = 0;
      }
      if (!is_barrier && has_bit(qualifiers_.of_access(inst.pointer()), kIsVolatile)) {
        *semantics |= bits(Semantics::Volatile);
      }
      module_.set(operand, make_splat(module_, module_.type_of(operand), *semantics));
    }
  }

  /// In tessellation control the old model's barrier ordered the outputs without saying so.
  void order_outputs(Inst& inst) {
    if (inst.op != Op::ControlBarrier) return;
    const Ordering barrier(inst);
    uint32_t semantics = integer_value(module_, barrier.semantics().front()).value_or(0);
    if (!has_bit(semantics, Semantics::Acquire | Semantics::Release)) {
      semantics |= bits(Semantics::AcquireRelease);
    }
    module_.set(barrier.semantics().front(),
                make_uint(module_, semantics | bits(Semantics::OutputMemory)));
    if (integer_value(module_, barrier.scope()) == bits(Scope::Invocation)) {
      module_.set(barrier.scope(), constant(Scope::Workgroup));
    }
  }

  Module& module_;
  const Qualifiers qualifiers_;
};

bool can_change(const Module& module, spv::ExecutionModel stage, spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  using Stage = spv::ExecutionModel;
  if (built_in == HelperInvocation) return stage == Stage::Fragment && module.version >= kVersion16;
  if (built_in == RayTmaxKHR) return stage == Stage::IntersectionKHR;
  return describes_subgroup(built_in) && stage >= Stage::RayGenerationKHR &&
         stage <= Stage::CallableKHR && stage != Stage::AnyHitKHR;
}

void make_volatile(Module& module, Id function, Id variable) {
  if (!has_vulkan_memory_model(module)) {
    remove_decoration(module, variable, Decoration::Volatile);
    decorate(module, variable, Decoration::Volatile);
    module.has_volatile_memory = true;
    return;
  }
  for_each_in_call_tree(module, function, [&](Id id) {
    if (module.op(id) == Op::Load && root_of(module, module[id].pointer()) == variable) {
      add_memory_operands(module, module[id], Access::Volatile);
    }
  });
}

}  // namespace

void upgrade_memory_model(Module& module) {
  const MemoryModelDecl declared = memory_model(module);
  if (declared.addressing() != spv::AddressingModel::Logical ||
      declared.model() != spv::MemoryModel::GLSL450 ||
      module.declares(spv::Capability::CooperativeMatrixNV) ||
      module.declares(spv::Capability::UntypedPointersKHR)) {
    return;
  }
  declared.set_model(module, spv::MemoryModel::Vulkan);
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
    const EntryPoint entry(module[id]);
    for (Id variable : interface_of(module, id).args()) {
      const std::optional<uint32_t> built_in =
          decoration_value(module, variable, Decoration::BuiltIn);
      if (built_in && can_change(module, entry.stage(), static_cast<spv::BuiltIn>(*built_in))) {
        make_volatile(module, entry.function(), variable);
      }
    }
  }
}

}  // namespace whittle::spirv
