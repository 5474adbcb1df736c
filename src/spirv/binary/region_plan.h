#pragma once

#include "spirv/binary/blocks.h"

namespace whittle::spirv {

/// The order in which a function's blocks are to stand among new markers. Nothing is edited until
/// `apply`, so a function for which no plan is found stays as it was.
///
/// A planner lays out each reachable block once. It notes the edges to a block in the order in
/// which they come, and then says where the block's phis go. Their operands are put in that order.
class RegionPlan {
 public:
  using Node = core::Node;

  /// A marker that starts an arm or ends a region, and the block to which it leads.
  struct Arm {
    Id marker;
    Node target = core::kNone;
  };

  RegionPlan(Module& module, const Blocks& blocks);

  // These make markers, at the source location of the block's terminator, and lay out nothing.

  Id make_opener(Op op, Node block, Operands operands = {}, LiteralMask literals = 0);
  /// For the conditional branch or the switch that ends `block`.
  Id make_selection(Node block, Id control);
  /// A Case for each target of the switch that ends `block`. The default comes last.
  std::vector<Arm> make_cases(Id opener, Node block);

  // These add to the layout.

  /// The phis of `block` follow the marker. Without a marker, the block has just one edge.
  void add_label(Id marker, Node block) { steps_.push_back({marker, Step::kPhis, block}); }
  void add_marker(Id marker) { steps_.push_back({marker}); }
  void add_unreachable() { add_marker(module_.create(Op::Unreachable, {})); }
  /// An Exit or a Latch.
  void add_jump(Op op, Id link, Node block, Operands operands = {}, LiteralMask literals = 0) {
    add_marker(make_marker(op, link, block, operands, literals));
  }
  /// Follows the header's own label, whose phis then join the edges from outside the loop.
  void add_loop(Id opener, Node header);
  /// Joins the header's back edges, where it has several.
  void add_continuing(Id marker, Node header) {
    steps_.push_back({marker, Step::kBackPhis, header});
  }
  /// All of the block but its phis, its merge instruction and its branch.
  void add_code(Node block) { steps_.push_back({{}, Step::kCode, block}); }

  /// A place in the layout for a marker that may turn out to be needed.
  size_t reserve_marker() {
    add_marker({});
    return steps_.size() - 1;
  }
  void set_marker(size_t place, Id marker) { steps_[place].marker = marker; }

  void add_edge(Node from, Node to) { append(states_[to].edges, from); }
  void add_back_edge(Node from, Node header) { append(states_[header].back_edges, from); }
  bool has_edges(Node block) const { return states_[block].edges.first != core::kNone; }

  /// Gives the function its new body, without the blocks that were not laid out.
  void apply(Function& function);

 private:
  struct Step {
    Id marker;
    enum Kind : uint8_t { kNothing, kPhis, kLoopPhis, kBackPhis, kCode } then = kNothing;
    Node block = core::kNone;
  };

  struct Edge {
    Node from;
    uint32_t next = core::kNone;
  };

  /// A list through `edges_`.
  struct Edges {
    uint32_t first = core::kNone;
    uint32_t last = core::kNone;
  };

  struct State {
    Edges edges;
    Edges back_edges;
    bool is_header = false;
    Id first_code;
    Id back_phis;  ///< A list of the phis that wait for the loop's Continuing.
    Id incoming;   ///< What the phi in hand takes from this block.
  };

  Id make_marker(Op op, Id link, Node block, Operands operands, LiteralMask literals);
  void append(Edges& list, Node from);
  void place_code(Node block);
  void place_phis(const Step& step);
  void place_phi(Id phi, const IdList& values, bool has_label);
  IdList incoming_values(const Inst& phi, Edges list);
  Id join(Id phi, const IdList& values, Id& list);

  Module& module_;
  const Blocks& blocks_;
  SmallVector<State, 24> states_;
  SmallVector<Edge, 32> edges_;
  SmallVector<Step, 64> steps_;
  Id body_;
  /// For each phi of the loop header in hand, its value on entry.
  IdList entry_values_;
  bool has_replaced_phis_ = false;
};

}  // namespace whittle::spirv
