#include "core/loops.h"

#include <utility>

namespace whittle::core {

void Loops::compute(const Graph& graph) {
  members_.assign(graph.size(), Member{});
  side_entries_.clear();
  const std::span<const Node> preorder = graph.preorder();
  for (size_t i = preorder.size(); i-- > 0;) collapse_loop(graph, preorder[i]);
  lay_out(graph);
}

/// Walks backward from the retreating edges into `header`. Inner loops count as one node by now.
void Loops::collapse_loop(const Graph& graph, Node header) {
  Member& loop = members_[header];
  const auto absorb = [&](Node node) {
    node = outermost(node);
    if (node == header) return;
    members_[node].parent = members_[node].collapsed_into = header;
    loop.size += members_[node].size;
    work_.push_back(node);
  };
  for (Node source : graph.predecessors(header)) {
    if (!graph.is_retreating(source, header)) continue;
    loop.is_header = true;
    absorb(source);
  }

  while (!work_.empty()) {
    const Node node = work_.back();
    work_.pop_back();
    uint32_t& side_entry = members_[node].first_side_entry;
    for (Node source : graph.predecessors(node)) {
      if (graph.is_search_ancestor(header, source)) {
        absorb(source);
      } else if (graph.is_reachable(source)) {
        side_entries_.push_back({source, loop.first_side_entry});
        loop.first_side_entry = side_entries_.size() - 1;
      }
    }
    while (side_entry != kNone) {
      const uint32_t index = std::exchange(side_entry, side_entries_[side_entry].next);
      SideEntry& entry = side_entries_[index];
      if (graph.is_search_ancestor(header, entry.source)) {
        absorb(entry.source);
      } else {
        entry.next = std::exchange(loop.first_side_entry, index);
      }
    }
  }
  loop.is_irreducible = loop.first_side_entry != kNone;
}

Node Loops::outermost(Node node) {
  Node root = node;
  while (members_[root].collapsed_into != kNone) root = members_[root].collapsed_into;
  while (node != root) node = std::exchange(members_[node].collapsed_into, root);
  return root;
}

void Loops::lay_out(const Graph& graph) {
  layout_.resize(graph.preorder().size());
  uint32_t next_root_index = 0;
  for (Node node : graph.reverse_postorder()) {
    Member& member = members_[node];
    const bool is_root = member.parent == kNone;
    uint32_t& next_index = is_root ? next_root_index : members_[member.parent].next_child_index;
    member.index = next_index;
    next_index += member.size;
    member.next_child_index = member.index + 1;
    member.depth = (is_root ? 0 : depth(member.parent)) + (member.is_header ? 1 : 0);
    layout_[member.index] = node;
  }
}

}  // namespace whittle::core
