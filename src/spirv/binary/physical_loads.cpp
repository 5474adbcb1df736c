#include "spirv/binary/physical_loads.h"

#include "spirv/binary/pasting.h"
#include "spirv/ir/regions.h"
#include "spirv/ir/types.h"

namespace whittle::spirv {
namespace {

/// A value's `scratch` is its position if a physical load would be pasted into it, and else zero.
class PhysicalLoads {
 public:
  PhysicalLoads(Module& module, Function& function) : module_(module), function_(function) {}

  void run() {
    for (Id list : {function_.parameters, function_.variables, function_.body}) {
      for (Id id : module_.list(list)) module_[id].scratch = 0;
    }
    uint32_t position = 0;
    for (Id id : module_.list(function_.body)) {
      Inst& inst = module_[id];
      ++position;
      if (inst.op == Op::DebugInst) continue;
      if (inst.op == Op::Latch) {
        for (Id phi : phis(module_, inst.link())) use(module_[phi][1]);
      }
      bool holds_load = inst.op == Op::Load && storage_of(inst.pointer()) == kPhysical;
      inst.for_each_id([&](Id operand) { holds_load |= use(operand); });
      if (holds_load && effect(inst.op) <= Effect::Reads) inst.scratch = position;
      if (may_write_buffers(inst)) last_write_ = position;
    }
  }

 private:
  static constexpr auto kPhysical = spv::StorageClass::PhysicalStorageBuffer;

  spv::StorageClass storage_of(Id pointer) const {
    return storage_class(module_, module_.type_of(pointer));
  }

  bool may_write_buffers(const Inst& inst) const {
    using enum spv::StorageClass;
    if (inst.op != Op::Store) {
      return effect(inst.op) == Effect::Shared || effect(inst.op) == Effect::Barrier;
    }
    const spv::StorageClass storage = storage_of(inst.pointer());
    return storage == kPhysical || storage == StorageBuffer || storage == Uniform;
  }

  /// Returns whether the value still holds a physical load.
  bool use(Id value) {
    if (module_[value].is_global || module_[value].scratch == 0) return false;
    if (module_[value].scratch > last_write_) return true;
    IdList pending{value};
    while (!pending.empty()) {
      const Id id = pending.back();
      pending.pop_back();
      Inst& inst = module_[id];
      if (inst.is_global || std::exchange(inst.scratch, 0) == 0) continue;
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
  uint32_t last_write_ = 0;
};

}  // namespace

void copy_physical_loads(Module& module, Function& function) {
  PhysicalLoads(module, function).run();
}

}  // namespace whittle::spirv
