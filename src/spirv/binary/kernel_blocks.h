#pragma once

#include "core/graph.h"
#include "spirv/ir/side_table.h"
#include "support/flat_map.h"

namespace whittle::spirv {

/// The fewest blocks that hold the code of a kernel's function.
///
/// Each marker starts a block. Then the edges into an empty block go straight to its successor, and
/// a block with one way in continues a predecessor that has one way out:
///
///   Scope                            A: if a then B else D
///     A;  If a  Else  Exit 1  End    B: if b then C else D
///     B;  If b  Else  Exit 1  End    C: goto D
///     C;  Exit 1                     D:
///   End 1  D
///
/// A block that holds only phis counts as empty if they feed nothing but its successor's phis.
/// Blocks keep the order of the list, so each comes after those that dominate it.
class KernelBlocks {
 public:
  using Node = core::Node;

  struct Incoming {
    Node from;  ///< None once the edge is gone.
    std::vector<Id> values;
  };

  struct Block {
    Id label;  ///< The marker that its phis follow, if it can have any.
    /// Its code lies strictly between these. The terminator is an opener, an Exit, a Latch, or what
    /// leaves the function; a loop's header ends in its own Loop.
    Id before_code;
    Id terminator;
    /// For the true and the false outcome, or for each Case. See `resolve`.
    std::vector<Node> targets;
    std::vector<Incoming> incoming;
    uint32_t predecessors = 0;
    uint32_t successors = 0;
    Node bypassed_to = core::kNone;
    /// The first block of the run that this one is written in; none if it is not written.
    Node head = core::kNone;
    Node continued_by = core::kNone;
    bool is_loop_header = false;
    bool has_loop_hint = false;
    /// A merge instruction that carries a hint names this block, so it keeps a label.
    bool is_merge = false;
  };

  KernelBlocks(const Module& module, const Function& function);

  uint32_t size() const { return static_cast<uint32_t>(blocks_.size()); }
  const Block& operator[](Node node) const { return blocks_[node]; }
  /// Where an edge to `node` leads now.
  Node resolve(Node node) const {
    return blocks_[node].bypassed_to == core::kNone ? node : blocks_[node].bypassed_to;
  }
  /// The block that a region's merge instruction names.
  Node merge_of(Id opener) const { return resolve(nodes_.get(module_[opener].link())); }
  bool has_selection_hint(const Block& block) const;
  /// Whether a loop's hint needs an OpLoopMerge, since the module lacks OpLoopControlINTEL.
  bool needs_loop_merges() const { return needs_loop_merges_; }

 private:
  void cut_blocks(const Function& function);
  void add_edges(Node node);
  void add_edge(Node from, Node to);
  void bypass_if_empty(Node node);
  bool can_bypass(Node node, Node target) const;
  void join_straight_runs();
  void count_uses(std::span<const Id> values, int32_t change);

  const Module& module_;
  const bool needs_loop_merges_;
  std::vector<Block> blocks_;
  /// The block that each marker starts.
  SideTable<Node> nodes_;
  SideTable<int32_t> phi_uses_;
  /// The place of each edge in the `incoming` of its target.
  FlatMap<uint64_t, size_t> edges_;
};

}  // namespace whittle::spirv
