#include "core/graph.h"

#include <algorithm>

namespace whittle::core {

void Graph::reset(size_t node_count) {
  size_ = node_count;
  successors_.clear();
  predecessors_.clear();
}

void Graph::finish() {
  successors_.finish(size_);
  predecessors_.finish(size_);
  search();
}

void Graph::search() {
  visits_.assign(size_, Visit{});
  preorder_.assign(1, kEntry);
  reverse_postorder_.clear();
  visits_[kEntry].preorder = 0;
  for (Node node = kEntry; node != kNone;) {
    Visit& visit = visits_[node];
    const std::span<const Node> targets = successors(node);
    if (visit.next_successor == targets.size()) {
      visit.end = preorder_.size();
      reverse_postorder_.push_back(node);
      node = visit.parent;
      continue;
    }
    const Node target = targets[visit.next_successor++];
    if (is_reachable(target)) continue;
    visits_[target].preorder = preorder_.size();
    visits_[target].parent = node;
    preorder_.push_back(target);
    node = target;
  }
  std::ranges::reverse(reverse_postorder_);
}

}  // namespace whittle::core
