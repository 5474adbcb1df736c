#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/graph.h"
#include "support/small_vector.h"

namespace whittle::core {

/// The dominator tree of a graph, by Lengauer and Tarjan's method: O(m log n) on every shape.
/// Post-dominators are the dominators of the reversed graph.
class Dominators {
 public:
  Dominators() = default;
  explicit Dominators(const Graph& graph) { compute(graph); }
  void compute(const Graph& graph);

  /// Whether every path from the entry to `node` passes `dominator`, in constant time. So a node
  /// dominates itself, and every node dominates an unreachable one.
  bool dominates(Node dominator, Node node) const {
    const Place& outer = places_[dominator];
    const uint32_t index = places_[node].index;
    return index == kNone || (outer.index <= index && index - outer.index < outer.size);
  }
  bool strictly_dominates(Node dominator, Node node) const {
    return dominator != node && dominates(dominator, node);
  }

  /// The immediate dominator; kNone for the entry and for unreachable nodes.
  Node parent(Node node) const { return places_[node].parent; }

  /// The reachable nodes, each directly before those that it dominates. Siblings are in reverse
  /// postorder, so in a reducible graph a node also follows its forward predecessors.
  std::span<const Node> preorder() const { return preorder_; }
  uint32_t preorder_index(Node node) const { return places_[node].index; }

 private:
  struct Place {
    Node parent = kNone;
    uint32_t index = kNone;
    uint32_t size = 0;
    uint32_t next_child_index = 0;
  };

  /// The working state of a node. Vertices are numbered in the graph's preorder.
  struct Vertex {
    uint32_t semidominator;
    uint32_t label;
    uint32_t ancestor = kNone;
    uint32_t dominator = kNone;
    uint32_t first_waiting = kNone;
    uint32_t next_waiting = kNone;
  };

  void find_parents(const Graph& graph);
  uint32_t least_on_path(uint32_t vertex);
  void lay_out_tree(const Graph& graph);

  SmallVector<Place, 24> places_;
  SmallVector<Node, 24> preorder_;
  SmallVector<Vertex, 24> vertices_;
  SmallVector<uint32_t, 16> path_;
};

}  // namespace whittle::core
