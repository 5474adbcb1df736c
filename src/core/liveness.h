#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/graph.h"

namespace whittle::core {

/// The nodes through which one SSA value is live, at a cost in proportion to their number.
///
///   range.reset(graph, definition);  range.add_use(a);  range.add_use(b);  range.is_live_out(n);
///
/// A phi uses its operand in the predecessor. A use in the defining node follows the definition.
/// Where within a node the value dies is the client's to find.
class LiveRange {
 public:
  /// Starts on another value. `graph` must outlive the calls of `add_use`.
  void reset(const Graph& graph, Node definition);
  void add_use(Node node);

  /// Whether a path from the start of `node` reaches a use before it reaches the definition.
  bool is_live_in(Node node) const { return states_[node].live_in; }
  /// Whether the value is live into a successor.
  bool is_live_out(Node node) const { return states_[node].live_out; }

  /// The defining node, then each node into which the value is live. The value dies inside those
  /// that are not live out, and on each edge from the others to a node that is not live in.
  std::span<const Node> nodes() const { return nodes_; }

 private:
  struct State {
    bool live_in = false;
    bool live_out = false;
  };

  void mark_live_in(Node node);

  const Graph* graph_ = nullptr;
  std::vector<State> states_;
  std::vector<Node> nodes_;
};

}  // namespace whittle::core
