#include "spirv/binary/buffer_references.h"

#include "spirv/binary/pasting.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {
namespace {

/// SPIRV-Cross cannot declare an undefined buffer reference. Each becomes a load of a variable that
/// nothing stores, as in the source.
void define_buffer_references(Module& module) {
  SparseSet undefined(module);
  SparseSet named_by_globals(module);
  for (Id id : module.list(Section::Globals)) {
    module[id].for_each_id([&](Id operand) {
      if (undefined.contains(operand)) named_by_globals.insert(operand);
    });
    if (module.op(id) == Op::Undef && is_buffer_reference(module, module[id])) undefined.insert(id);
  }
  if (undefined.empty()) return;

  for (Function& function : module.functions) {
    SideTable<Id> loads(module);
    const Id start = function.keeps_blocks ? module.next(function.body) : function.body;
    for (Id id : module.list(function.body)) {
      module[id].for_each_id([&](Id& operand) {
        if (!undefined.contains(operand)) return;
        Id& load = loads[operand];
        if (!load) {
          const Id type = module.type_of(operand);
          const Id variable = add_reference_variable(module, function, type);
          load = module.insert_after(start, module.create(Op::Load, type, {variable}));
        }
        operand = load;
      });
    }
  }
  for (Id id : undefined.members()) {
    if (!named_by_globals.contains(id)) module.remove_global(id);
  }
}

/// SPIRV-Cross writes a loop's continuing part before its body, and cannot name a buffer reference
/// of the body there. So the next value of such a phi enters that part through another phi.
void pass_references_to_continuing(Module& module, const Function& function) {
  // The references and the Continuing markers are numbered in the order of the list.
  SparseSet order(module);
  SideTable<uint32_t> edge_counts(module);
  IdList continuings;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (inst.op == Op::Exit) ++edge_counts[inst.link()];
    if (inst.op == Op::Continuing) continuings.push_back(id);
    if (inst.op == Op::Continuing ||
        (is_buffer_reference(module, inst) && effect(inst.op) != Effect::Inert)) {
      order.insert(id);
    }
    if (inst.op != Op::End || module.op(inst.link()) != Op::Loop) continue;
    const Id continuing = continuings.back();
    continuings.pop_back();
    if (module.op(inst.prev) != Op::Latch) continue;
    for (Id phi : phis(module, inst.link())) {
      const Id& next_value = LoopPhi(module[phi]).back_value();
      if (!order.contains(next_value) || order.find(next_value) > order.find(continuing)) continue;
      const IdList each_edge(edge_counts.get(continuing), next_value);
      module.set(
          next_value,
          module.insert_after(continuing, module.create(Op::Phi, module.type_of(phi), each_edge)));
    }
  }
}

/// SPIRV-Cross pastes a load through a buffer reference past any store:
///
///   t = load a;  store a, x;  store b, t   becomes   a = x;  b = a;
///
/// So a value that holds such a load, and is used after a write, is copied where it is made.
class PhysicalLoads {
 public:
  PhysicalLoads(Module& module, Function& function)
      : module_(module), function_(function), holders_(module) {}

  void run() {
    uint32_t position = 0;
    for (Id id : module_.list(function_.body)) {
      const Inst& inst = module_[id];
      ++position;
      if (inst.op == Op::DebugInst) continue;
      if (inst.op == Op::Latch) {
        for (Id phi : phis(module_, inst.link())) use(LoopPhi(module_[phi]).back_value());
      }
      bool holds_load = inst.op == Op::Load && storage_of(module_, inst.pointer()) == kPhysical;
      inst.for_each_id([&](Id operand) { holds_load |= use(operand); });
      if (holds_load && effect(inst.op) <= Effect::Reads) holders_[id] = position;
      if (may_write_buffers(inst)) last_write_ = position;
    }
  }

 private:
  static constexpr auto kPhysical = spv::StorageClass::PhysicalStorageBuffer;

  bool may_write_buffers(const Inst& inst) const {
    using enum spv::StorageClass;
    if (inst.op != Op::Store) {
      return effect(inst.op) == Effect::Shared || effect(inst.op) == Effect::Barrier;
    }
    const spv::StorageClass storage = storage_of(module_, inst.pointer());
    return storage == kPhysical || storage == StorageBuffer || storage == Uniform;
  }

  /// Returns whether the value still holds a physical load.
  bool use(Id value) {
    const uint32_t position = holders_.get(value);
    if (position == 0) return false;
    if (position > last_write_) return true;
    IdList pending{value};
    while (!pending.empty()) {
      const Id id = pending.back();
      pending.pop_back();
      if (std::exchange(holders_[id], 0) == 0) continue;
      const Inst& inst = module_[id];
      // No variable can hold a pointer to a member.
      if (shape(module_, inst.type).is_data && !is_access_chain(inst.op)) {
        copy_result(module_, function_, id);
      } else {
        inst.for_each_id([&](Id operand) { pending.push_back(operand); });
      }
    }
    return false;
  }

  Module& module_;
  Function& function_;
  /// The position of each value that a physical load would be pasted into, and zero for the others.
  SideTable<uint32_t> holders_;
  uint32_t last_write_ = 0;
};

}  // namespace

void prepare_buffer_references(Module& module) {
  if (!module.declares(spv::Capability::PhysicalStorageBufferAddresses)) return;
  define_buffer_references(module);
  for (Function& function : module.functions) {
    pass_references_to_continuing(module, function);
    PhysicalLoads(module, function).run();
  }
}

}  // namespace whittle::spirv
