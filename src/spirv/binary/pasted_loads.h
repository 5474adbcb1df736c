#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "spirv/ir/variables.h"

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
/// This follows a forward walk that leaves each instruction's position in its `scratch`. The
/// `cache` of a pasted instruction is the position of the last loop for which it was looked at.
class PastedLoads {
 public:
  PastedLoads(Module& module, Function& function) : module_(module), function_(function) {}

  void open_loop(Id loop);
  void close_loop(Id loop);
  bool is_in_loop() const { return !loops_.empty(); }
  /// For an instruction that `hides_its_operands`.
  void note_hiding(Id id) { hiding_.push_back(id); }
  void finish();

  /// For each instruction in a loop, but for the phis of its header.
  [[gnu::always_inline]] void visit_operands(const Inst& inst) {
    inst.for_each_id([&](Id operand) { visit_use(operand); });
  }
  /// For each instruction that may write memory.
  void note_write(const Inst& inst);

 private:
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
    const Inst& value = module_[id];
    if (is_pasted(value.op) && value.scratch < loops_.back().start) note_use(id);
  }
  void note_use(Id value);
  bool is_written_since(uint32_t position, Id pointer) const;
  bool reads_what_is_written_later(Id id) const;

  Module& module_;
  Function& function_;
  IdList hiding_;
  std::vector<Loop> loops_;
  // The positions of the last writes that matter. Those of local, private and workgroup variables
  // are kept one by one; all other memory may overlap.
  boost::unordered_flat_map<uint32_t, uint32_t> last_store_to_;
  uint32_t last_store_to_other_ = 0;
  uint32_t last_shared_effect_ = 0;
  uint32_t last_unknown_write_ = 0;
};

}  // namespace whittle::spirv
