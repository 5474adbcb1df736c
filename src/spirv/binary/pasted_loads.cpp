#include "spirv/binary/pasted_loads.h"

#include "spirv/ir/variables.h"
#include "spirv/ir/views.h"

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

void PastedLoads::open_loop(Id loop) {
  visits_from_ = positions_[loop] + 1;
  for (Id phi : phis(module_, loop)) {
    ++visits_from_;
    // A phi takes its first value before the loop begins.
    if (!loops_.empty()) visit_use(LoopPhi(module_[phi]).entry_value());
  }
  loops_.push_back({positions_[loop]});
}

void PastedLoads::note_use(Id value) {
  std::ranges::upper_bound(loops_, positions_[value], {}, &Loop::start)->used.push_back(value);
}

void PastedLoads::note_write(const Inst& inst, uint32_t position) {
  if (!watches_writes()) return;
  if (inst.op != Op::Store) {
    (effect(inst.op) == Effect::Barrier ? last_unknown_write_ : last_shared_effect_) = position;
  } else if (const Id root = root_of(module_, inst.pointer()); is_own_variable(module_, root)) {
    last_store_to_[root] = position;
  } else {
    (is_invocations_own(module_, root) ? last_unknown_write_ : last_store_to_other_) = position;
  }
}

bool PastedLoads::is_written_since(uint32_t position, Id pointer) const {
  const Id root = root_of(module_, pointer);
  if (is_read_only(module_, root)) return false;
  if (last_unknown_write_ > position) return true;
  if (!is_invocations_own(module_, root) && last_shared_effect_ > position) return true;
  // A parameter may point to any variable.
  if (!is_own_variable(module_, root)) {
    return is_invocations_own(module_, root) || last_store_to_other_ > position;
  }
  return last_store_to_.get(root) > position;
}

bool PastedLoads::reads_what_is_written_later(Id id) const {
  constexpr size_t kMaxSearched = 32;
  IdList sources{id};
  for (size_t next = 0; next < sources.size(); ++next) {
    const Inst& inst = module_[sources[next]];
    if (next == kMaxSearched ||
        (inst.op == Op::Load && is_written_since(positions_[id], inst.pointer()))) {
      return true;
    }
    inst.for_each_id([&](Id operand) {
      if (!module_[operand].is_global && module_.op(operand) != Op::Phi) sources.push_back(operand);
    });
  }
  return false;
}

void PastedLoads::copy(Id id) {
  positions_.set(copy_result(module_, function_, id), positions_[id]);
}

void PastedLoads::finish() {
  for (Id id : hiding_) {
    if (reads_what_is_written_later(id)) copy(id);
  }
}

void PastedLoads::close_loop(Id loop) {
  for (Id phi : phis(module_, loop)) {
    for (Id value : module_[phi].args(1)) visit_use(value);
  }
  const uint32_t start = loops_.back().start;
  IdList& pending = loops_.back().used;
  SparseSet seen(module_);
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    const Inst& inst = module_[id];
    if (!is_pasted(inst.op) || !seen.insert(id)) continue;
    if (inst.op == Op::Load && shape(module_, inst.type).is_data &&
        is_written_since(start, inst.pointer())) {
      copy(id);
    } else {
      inst.for_each_id([&](Id operand) { pending.push_back(operand); });
    }
  }
  loops_.pop_back();
  if (loops_.empty()) visits_from_ = kNever;
}

}  // namespace whittle::spirv
