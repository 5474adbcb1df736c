#pragma once

#include <random>
#include <vector>

#include "core/graph.h"

namespace whittle::core {

constexpr uint32_t kSeeds = 1500;

/// Gives the same numbers with every standard library, which the distributions do not.
class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}
  uint32_t below(size_t bound) { return engine_() % bound; }
  bool one_in(uint32_t odds) { return below(odds) == 0; }
  uint64_t word() { return engine_(); }

 private:
  std::mt19937_64 engine_;
};

/// Often irreducible, with parallel edges and unreachable nodes. No edge enters the entry unless
/// `may_reenter` is set.
inline Graph random_graph(Random& random, uint32_t max_nodes, bool may_reenter = true) {
  const uint32_t size = 2 + random.below(max_nodes - 1);
  const uint32_t first_target = may_reenter ? 0 : 1;
  Graph graph;
  graph.reset(size);
  for (Node from = 0; from < size; ++from) {
    if (from + 1 < size && !random.one_in(5)) graph.add_edge(from, from + 1);
    for (uint32_t extra = random.below(3); extra > 0; --extra) {
      graph.add_edge(from, first_target + random.below(size - first_target));
    }
  }
  graph.finish();
  return graph;
}

/// The nodes on paths from `start` that hold only nodes for which `allowed` is true.
template <typename Allowed>
std::vector<bool> reach(const Graph& graph, Node start, const Allowed& allowed) {
  std::vector<bool> reached(graph.size());
  std::vector<Node> work{start};
  while (!work.empty()) {
    const Node node = work.back();
    work.pop_back();
    if (reached[node] || !allowed(node)) continue;
    reached[node] = true;
    for (Node target : graph.successors(node)) work.push_back(target);
  }
  return reached;
}

}  // namespace whittle::core
