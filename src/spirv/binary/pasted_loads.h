#pragma once

#include <vector>

#include "spirv/binary/pasting.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/variables.h"
#include "support/compiler.h"

namespace whittle::spirv {

/// Has SPIRV-Cross evaluate in time what it would paste past a store.
///
/// It pastes a load into each of its uses, unless it has already passed a store to that place. It
/// overlooks a store that comes later in a loop around the use:
///
///   a = load w;  loop { use a;  store w }   becomes   loop { use w;  store w }
///
/// It overlooks any store if the load is pasted into an instruction that `hides_its_operands`.
///
/// This follows a forward walk that fills `positions`.
class PastedLoads {
 public:
  PastedLoads(Module& module, Function& function, Positions& positions)
      : module_(module), function_(function), positions_(positions), last_store_to_(module) {}

  void open_loop(Id loop) {
    visits_from_ = positions_[loop] + 1;
    for (Id phi : phis(module_, loop)) {
      ++visits_from_;
      // A phi takes its first value before the loop begins.
      if (!loops_.empty()) visit_use(LoopPhi(module_[phi]).entry_value());
    }
    loops_.push_back({positions_[loop]});
  }

  void close_loop(Id loop) {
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

  /// For an instruction that `hides_its_operands`.
  void note_hiding(Id id) { hiding_.push_back(id); }
  void finish() {
    for (Id id : hiding_) {
      if (reads_what_is_written_later(id)) copy(id);
    }
  }

  /// For each instruction.
  WHITTLE_ALWAYS_INLINE void visit_operands(const Inst& inst, uint32_t position) {
    if (position < visits_from_) return;
    inst.for_each_id([&](Id operand) { visit_use(operand); });
  }
  bool watches_writes() const { return !loops_.empty() || !hiding_.empty(); }
  /// For each instruction that may write memory.
  void note_write(const Inst& inst, uint32_t position) {
    if (!watches_writes()) return;
    if (inst.op != Op::Store) {
      (effect(inst.op) == Effect::Barrier ? last_unknown_write_ : last_shared_effect_) = position;
    } else if (const Id root = root_of(module_, inst.pointer()); is_own_variable(root)) {
      last_store_to_[root] = position;
    } else {
      (is_invocations_own(module_, root) ? last_unknown_write_ : last_store_to_other_) = position;
    }
  }

 private:
  static constexpr uint32_t kNever = ~0U;

  struct Loop {
    uint32_t start;
    /// Values from before this loop, but from inside those around it, that it uses.
    IdList used;
  };

  /// SPIRV-Cross repeats these at each use, where it would give others a variable.
  static bool is_pasted(Op op) {
    return op == Op::Load || op == Op::CompositeExtract || op == Op::VectorShuffle ||
           is_access_chain(op);
  }
  WHITTLE_ALWAYS_INLINE void visit_use(Id id) {
    if (positions_[id] < loops_.back().start && is_pasted(module_.op(id))) note_use(id);
  }
  void note_use(Id value) {
    std::ranges::upper_bound(loops_, positions_[value], {}, &Loop::start)->used.push_back(value);
  }

  void copy(Id id) { positions_.set(copy_result(module_, function_, id), positions_[id]); }

  bool is_own_variable(Id root) const {
    if (module_.op(root) != Op::Variable) return false;
    // Workgroup blocks, which are decorated as such, may overlap.
    return is_invocations_own(module_, root) ||
           (storage_of(module_, root) == spv::StorageClass::Workgroup &&
            !module_[value_type(module_, root)].decorations);
  }

  bool is_written_since(uint32_t position, Id pointer) const {
    const Id root = root_of(module_, pointer);
    if (is_read_only(module_, root)) return false;
    if (last_unknown_write_ > position) return true;
    if (!is_invocations_own(module_, root) && last_shared_effect_ > position) return true;
    // A parameter may point to any variable.
    if (!is_own_variable(root)) {
      return is_invocations_own(module_, root) || last_store_to_other_ > position;
    }
    return last_store_to_.get(root) > position;
  }

  bool reads_what_is_written_later(Id id) const {
    constexpr size_t kMaxSearched = 32;
    IdList sources{id};
    for (size_t next = 0; next < sources.size(); ++next) {
      const Inst& inst = module_[sources[next]];
      if (next == kMaxSearched ||
          (inst.op == Op::Load && is_written_since(positions_[id], inst.pointer()))) {
        return true;
      }
      inst.for_each_id([&](Id operand) {
        if (!module_[operand].is_global && module_.op(operand) != Op::Phi)
          sources.push_back(operand);
      });
    }
    return false;
  }

  Module& module_;
  Function& function_;
  Positions& positions_;
  /// Operands matter from this position on: in a loop, past the phis of its header.
  uint32_t visits_from_ = kNever;
  IdList hiding_;
  std::vector<Loop> loops_;
  // The positions of the last writes that matter. Those of local, private and workgroup variables
  // are kept one by one; all other memory may overlap.
  SideTable<uint32_t> last_store_to_;
  uint32_t last_store_to_other_ = 0;
  uint32_t last_shared_effect_ = 0;
  uint32_t last_unknown_write_ = 0;
};

}  // namespace whittle::spirv
