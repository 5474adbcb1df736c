#pragma once

#include <vector>

#include "spirv/binary/pasting.h"
#include "spirv/ir/side_table.h"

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

  void open_loop(Id loop);
  void close_loop(Id loop);
  /// For an instruction that `hides_its_operands`.
  void note_hiding(Id id) { hiding_.push_back(id); }
  void finish();

  /// For each instruction.
  [[gnu::always_inline]] void visit_operands(const Inst& inst, uint32_t position) {
    if (position < visits_from_) return;
    inst.for_each_id([&](Id operand) { visit_use(operand); });
  }
  bool watches_writes() const { return !loops_.empty() || !hiding_.empty(); }
  /// For each instruction that may write memory.
  void note_write(const Inst& inst, uint32_t position);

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
  [[gnu::always_inline]] void visit_use(Id id) {
    if (positions_[id] < loops_.back().start && is_pasted(module_.op(id))) note_use(id);
  }
  void note_use(Id value);
  void copy(Id id);
  bool is_written_since(uint32_t position, Id pointer) const;
  bool reads_what_is_written_later(Id id) const;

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
