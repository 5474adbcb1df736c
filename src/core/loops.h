#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/graph.h"

namespace whittle::core {

/// The loops of a graph and their nesting, after Havlak. A loop is named by its header.
///
/// A header is the target of a retreating edge, and its loop holds the nodes that lie on a cycle
/// with it among its descendants in the search. In a reducible graph these are the natural loops.
class Loops {
 public:
  Loops() = default;
  explicit Loops(const Graph& graph) { compute(graph); }
  void compute(const Graph& graph);

  bool is_header(Node node) const { return members_[node].is_header; }
  /// Whether the loop can also be entered at another node than its header.
  bool is_irreducible(Node header) const { return members_[header].is_irreducible; }

  /// The smallest loop that holds `node`, or kNone.
  Node innermost(Node node) const { return is_header(node) ? node : parent(node); }
  /// The smallest loop that holds `node` and has another header, or kNone.
  Node parent(Node node) const { return members_[node].parent; }
  /// How many loops hold `node`.
  uint32_t depth(Node node) const { return members_[node].depth; }

  bool contains(Node header, Node node) const {
    const Member& loop = members_[header];
    return loop.index <= members_[node].index && members_[node].index - loop.index < loop.size;
  }

  /// The header and then the loop's other nodes, those of inner loops included.
  std::span<const Node> nodes(Node header) const {
    return std::span(layout_).subspan(members_[header].index, members_[header].size);
  }

 private:
  struct Member {
    Node parent = kNone;
    uint32_t depth = 0;
    uint32_t index = kNone;
    uint32_t size = 1;
    uint32_t next_child_index = 0;
    Node collapsed_into = kNone;
    uint32_t first_side_entry = kNone;
    bool is_header = false;
    bool is_irreducible = false;
  };

  /// An edge from `source` that enters a loop past its header.
  struct SideEntry {
    Node source;
    uint32_t next;
  };

  void collapse_loop(const Graph& graph, Node header);
  Node outermost(Node node);
  void lay_out(const Graph& graph);

  std::vector<Member> members_;
  std::vector<Node> layout_;
  std::vector<SideEntry> side_entries_;
  std::vector<Node> work_;
};

}  // namespace whittle::core
