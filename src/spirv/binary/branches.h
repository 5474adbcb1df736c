#pragma once

// Names for the operands of SPIR-V's own branches and merge instructions, as the reader leaves
// them.

#include "spirv/ir/views.h"

namespace whittle::spirv {

/// Any terminator of a block. Those that leave the function have no targets.
struct Terminator : InstView<> {
  using InstView::InstView;
  bool is_conditional() const { return inst.op == Op::BranchConditional; }
  /// A switch's default comes first.
  std::span<const Id> targets() const {
    return is_conditional() ? inst.args(1).first(2) : inst.args(first_label_operand(inst));
  }
  /// Whether two of its targets differ.
  bool chooses() const {
    const std::span<const Id> all = targets();
    return std::ranges::adjacent_find(all, std::not_equal_to()) != all.end();
  }

  Id condition() const { return inst[0]; }
  Id on_true() const { return targets().front(); }
  Id on_false() const { return targets().back(); }
  std::span<const Id> weights() const { return inst.args(3); }
};

struct Merge : InstView<Op::SelectionMerge, Op::LoopMerge> {
  using InstView::InstView;
  Id block() const { return inst[0]; }
  Id continue_target() const { return inst[1]; }
  Id selection_control() const { return inst[1]; }
  /// The mask and its parameters.
  std::span<const Id> loop_control() const { return inst.args(2); }
};

}  // namespace whittle::spirv
