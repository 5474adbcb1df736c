#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "spirv/ir/variables.h"

namespace whittle::spirv {

/// Copies the result of a load that a later loop both uses and may overwrite.
///
/// SPIRV-Cross pastes a load into each of its uses, unless it has already passed a store to that
/// place. It overlooks a store that comes later in a loop around the use:
///
///   a = load w;  loop { use a;  store w }   becomes   loop { use w;  store w }
///
/// It gives an OpCopyObject a variable of its own, and so evaluates the load where it stands.
///
/// This follows a forward walk that leaves each instruction's position in its `scratch`. The
/// `cache` of a pasted instruction is the position of the last loop for which it was looked at.
class LoadsBeforeLoops {
 public:
  explicit LoadsBeforeLoops(Module& module) : module_(module) {}

  void open_loop(Id loop);
  void close_loop(Id loop);
  bool is_in_loop() const { return !loops_.empty(); }

  /// For each instruction in a loop, but for the phis of its header.
  [[gnu::always_inline]] void visit(const Inst& inst) {
    inst.for_each_id([&](Id operand) { visit_use(operand); });
    if (effect(inst.op) == Effect::Shared || effect(inst.op) == Effect::Barrier) note_write(inst);
  }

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
  void note_write(const Inst& inst);
  bool is_written_since(uint32_t position, Id pointer) const;
  void copy_result(Id load);

  Module& module_;
  std::vector<Loop> loops_;
  // The positions of the last writes in loops. Those of local, private and workgroup variables are
  // kept one by one; all other memory may overlap.
  boost::unordered_flat_map<uint32_t, uint32_t> last_store_to_;
  uint32_t last_store_to_other_ = 0;
  uint32_t last_shared_effect_ = 0;
  uint32_t last_unknown_write_ = 0;
};

}  // namespace whittle::spirv
