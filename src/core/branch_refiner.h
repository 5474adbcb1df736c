#pragma once

#include <vector>

#include "core/dominators.h"
#include "core/flow_program.h"
#include "core/snapshot_table.h"

namespace whittle::core {

/// Lets the code behind a branch know what the branch has shown.
///
///   c = x + 1 < 3;  if c { use x }     =>     if c { x' = narrow x, given c;  use x' }
///
/// The tested value, and the values from which it was computed, get new names in the blocks that
/// the branch's edge dominates. This is safe in SSA form because none of them can change between
/// that edge and such a block. Where every edge into a join has narrowed a value, as in
/// `x == 1 || x == 9`, the join has the union.
class BranchRefiner {
 public:
  /// Takes the place of `function.finish()`.
  void finish(FlowFunction& function);

 private:
  using Value = FlowFunction::Value;
  using StepId = FlowFunction::StepId;
  using Names = SnapshotTable<Value>;

  void index(const FlowFunction& function);
  void enter(FlowFunction& function, Node block);
  void narrow_sources(FlowFunction& function, StepId branch);
  void rename_operands(FlowFunction& function, StepId step);
  void lay_out(FlowFunction& function, StepId first_narrowing);

  Graph graph_;
  Dominators dominators_;
  /// The step that computes each value, and the branch that leads to each block, or kNone.
  std::vector<StepId> definitions_;
  std::vector<StepId> branches_;
  std::vector<Value> original_operands_;
  Names names_;
  std::vector<Names::Snapshot> block_names_;
  std::vector<Names::Snapshot> edge_names_;
  std::vector<FlowFunction::Block> narrowing_blocks_;
  std::vector<Value> sources_;
  Buckets layout_;
  std::vector<bool> is_used_;
};

}  // namespace whittle::core
