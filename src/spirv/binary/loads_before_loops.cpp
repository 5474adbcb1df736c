#include "spirv/binary/loads_before_loops.h"

#include "spirv/ir/regions.h"

namespace whittle::spirv {
namespace {

bool is_own_variable(const Module& module, Id root) {
  using enum spv::StorageClass;
  if (module.op(root) != Op::Variable) return false;
  const spv::StorageClass storage = storage_class(module, module.type_of(root));
  // Workgroup blocks, which are decorated as such, may overlap.
  return storage == Function || storage == Private ||
         (storage == Workgroup && !module[pointee(module, module.type_of(root))].decorations);
}

bool is_invocations_own(const Module& module, Id pointer) {
  const spv::StorageClass storage = storage_class(module, module.type_of(pointer));
  return storage == spv::StorageClass::Function || storage == spv::StorageClass::Private;
}

}  // namespace

void LoadsBeforeLoops::open_loop(Id loop) {
  // A phi takes its first value before the loop begins.
  for (Id phi : phis(module_, loop)) {
    if (is_in_loop()) visit_use(module_[phi][0]);
  }
  loops_.push_back({module_[loop].scratch});
}

void LoadsBeforeLoops::note_use(Id value) {
  std::ranges::upper_bound(loops_, module_[value].scratch, {}, &Loop::start)->used.push_back(value);
}

void LoadsBeforeLoops::note_write(const Inst& inst) {
  if (inst.op != Op::Store) {
    (effect(inst.op) == Effect::Barrier ? last_unknown_write_ : last_shared_effect_) = inst.scratch;
  } else if (const Id root = root_of(module_, inst.pointer()); is_own_variable(module_, root)) {
    last_store_to_[root.index] = inst.scratch;
  } else {
    (is_invocations_own(module_, root) ? last_unknown_write_ : last_store_to_other_) = inst.scratch;
  }
}

bool LoadsBeforeLoops::is_written_since(uint32_t position, Id pointer) const {
  const Id root = root_of(module_, pointer);
  if (is_read_only(module_, root)) return false;
  if (last_unknown_write_ > position) return true;
  if (!is_invocations_own(module_, root) && last_shared_effect_ > position) return true;
  // A parameter may point to any variable.
  if (!is_own_variable(module_, root)) {
    return is_invocations_own(module_, root) || last_store_to_other_ > position;
  }
  const auto store = last_store_to_.find(root.index);
  return store != last_store_to_.end() && store->second > position;
}

/// The load keeps its id, and so its uses, as the copy.
void LoadsBeforeLoops::copy_result(Id load) {
  const Id original = module_.insert_before(load, module_.clone(load));
  Inst& copy = module_[load];
  module_[original].names = {};
  copy.op = Op::CopyObject;
  copy.literals = 0;
  module_.set_operands(copy, {original});
}

void LoadsBeforeLoops::close_loop(Id loop) {
  for (Id phi : phis(module_, loop)) {
    for (Id value : module_[phi].args(1)) visit_use(value);
  }
  const uint32_t start = loops_.back().start;
  IdList& pending = loops_.back().used;
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    Inst& inst = module_[id];
    if (!is_pasted(inst.op) || std::exchange(inst.cache, start) == start) continue;
    if (inst.op == Op::Load && shape(module_, inst.type).is_data &&
        !is_pointer(module_, inst.type) && is_written_since(start, inst.pointer())) {
      copy_result(id);
    } else {
      inst.for_each_id([&](Id operand) { pending.push_back(operand); });
    }
  }
  loops_.pop_back();
}

}  // namespace whittle::spirv
