#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/buckets.h"
#include "support/small_vector.h"

namespace whittle::core {

using Node = uint32_t;

/// Stands for no node, value or loop.
constexpr uint32_t kNone = ~uint32_t{0};

/// A snapshot of a control-flow graph, with one depth-first search from the entry, node 0.
///
///   graph.reset(3);  graph.add_edge(0, 1);  graph.add_edge(1, 2);  graph.finish();
///
/// Any shape is accepted: parallel edges, edges into the entry, unreachable nodes, irreducible
/// cycles. Like each analysis of the core, a Graph that is used again allocates nothing.
class Graph {
 public:
  static constexpr Node kEntry = 0;

  void reset(size_t node_count);
  void add_edge(Node from, Node to) {
    successors_.add(from, to);
    predecessors_.add(to, from);
  }
  /// Makes the queries below valid. The graph must have a node.
  void finish();

  uint32_t size() const { return size_; }

  /// One entry an edge, in the order in which they were added.
  std::span<const Node> successors(Node node) const { return successors_[node]; }
  /// Likewise; unreachable predecessors are included.
  std::span<const Node> predecessors(Node node) const { return predecessors_[node]; }

  bool is_reachable(Node node) const { return visits_[node].preorder != kNone; }

  /// The reachable nodes. A node follows its predecessors, except along retreating edges.
  std::span<const Node> reverse_postorder() const { return reverse_postorder_; }

  /// The reachable nodes in the order in which the search met them.
  std::span<const Node> preorder() const { return preorder_; }
  uint32_t preorder_index(Node node) const { return visits_[node].preorder; }
  Node search_parent(Node node) const { return visits_[node].parent; }

  /// Whether the search was still inside `ancestor` when it met `node`, or they are the same.
  bool is_search_ancestor(Node ancestor, Node node) const {
    const Visit& visit = visits_[ancestor];
    return visit.preorder <= visits_[node].preorder && visits_[node].preorder < visit.end;
  }

  /// Every reachable cycle has such an edge. In a reducible graph they are the back edges.
  bool is_retreating(Node from, Node to) const { return is_search_ancestor(to, from); }

 private:
  struct Visit {
    uint32_t preorder = kNone;
    uint32_t end = 0;
    Node parent = kNone;
    uint32_t next_successor = 0;
  };

  void search();

  uint32_t size_ = 0;
  Buckets successors_;
  Buckets predecessors_;
  SmallVector<Visit, 24> visits_;
  SmallVector<Node, 24> preorder_;
  SmallVector<Node, 24> reverse_postorder_;
};

}  // namespace whittle::core
