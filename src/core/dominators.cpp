#include "core/dominators.h"

#include <algorithm>
#include <utility>

namespace whittle::core {

void Dominators::compute(const Graph& graph) {
  places_.assign(graph.size(), Place{});
  find_parents(graph);
  lay_out_tree(graph);
}

void Dominators::find_parents(const Graph& graph) {
  const std::span<const Node> nodes = graph.preorder();
  vertices_.clear();
  for (uint32_t v = 0; v < nodes.size(); ++v) vertices_.push_back({.semidominator = v, .label = v});

  for (uint32_t v = nodes.size() - 1; v > 0; --v) {
    Vertex& vertex = vertices_[v];
    for (Node predecessor : graph.predecessors(nodes[v])) {
      if (!graph.is_reachable(predecessor)) continue;
      const uint32_t least = least_on_path(graph.preorder_index(predecessor));
      vertex.semidominator = std::min(vertex.semidominator, vertices_[least].semidominator);
    }
    vertex.next_waiting = std::exchange(vertices_[vertex.semidominator].first_waiting, v);

    const uint32_t parent = graph.preorder_index(graph.search_parent(nodes[v]));
    vertex.ancestor = parent;
    uint32_t waiting = std::exchange(vertices_[parent].first_waiting, kNone);
    for (; waiting != kNone; waiting = vertices_[waiting].next_waiting) {
      const uint32_t least = least_on_path(waiting);
      vertices_[waiting].dominator = vertices_[least].semidominator < parent ? least : parent;
    }
  }

  for (uint32_t v = 1; v < nodes.size(); ++v) {
    Vertex& vertex = vertices_[v];
    if (vertex.dominator != vertex.semidominator) {
      vertex.dominator = vertices_[vertex.dominator].dominator;
    }
    places_[nodes[v]].parent = nodes[vertex.dominator];
  }
}

/// The vertex with the least semidominator between `vertex` and the root of its linked tree.
uint32_t Dominators::least_on_path(uint32_t vertex) {
  if (vertices_[vertex].ancestor == kNone) return vertex;
  for (uint32_t v = vertex; vertices_[vertices_[v].ancestor].ancestor != kNone;) {
    path_.push_back(v);
    v = vertices_[v].ancestor;
  }
  for (; !path_.empty(); path_.pop_back()) {
    Vertex& lower = vertices_[path_.back()];
    const Vertex& upper = vertices_[lower.ancestor];
    if (vertices_[upper.label].semidominator < vertices_[lower.label].semidominator) {
      lower.label = upper.label;
    }
    lower.ancestor = upper.ancestor;
  }
  return vertices_[vertex].label;
}

void Dominators::lay_out_tree(const Graph& graph) {
  const std::span<const Node> order = graph.reverse_postorder();
  for (size_t i = order.size(); i-- > 0;) {
    Place& place = places_[order[i]];
    ++place.size;
    if (place.parent != kNone) places_[place.parent].size += place.size;
  }
  preorder_.resize(order.size());
  for (Node node : order) {
    Place& place = places_[node];
    place.index = 0;
    if (place.parent != kNone) {
      place.index = places_[place.parent].next_child_index;
      places_[place.parent].next_child_index += place.size;
    }
    place.next_child_index = place.index + 1;
    preorder_[place.index] = node;
  }
}

}  // namespace whittle::core
