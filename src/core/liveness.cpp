#include "core/liveness.h"

namespace whittle::core {

void LiveRange::reset(const Graph& graph, Node definition) {
  for (Node node : nodes_) states_[node] = State{};
  states_.resize(graph.size());
  nodes_.assign(1, definition);
  graph_ = &graph;
}

void LiveRange::add_use(Node node) {
  size_t next = nodes_.size();
  mark_live_in(node);
  for (; next < nodes_.size(); ++next) {
    for (Node predecessor : graph_->predecessors(nodes_[next])) {
      if (!graph_->is_reachable(predecessor)) continue;
      states_[predecessor].live_out = true;
      mark_live_in(predecessor);
    }
  }
}

void LiveRange::mark_live_in(Node node) {
  if (node == nodes_.front() || states_[node].live_in) return;
  states_[node].live_in = true;
  nodes_.push_back(node);
}

}  // namespace whittle::core
