#include <gtest/gtest.h>

#include <algorithm>

#include "core/dominators.h"
#include "core/liveness.h"
#include "core/loops.h"
#include "random_graph.h"

namespace whittle::core {
namespace {

TEST(Graph, OnlyRetreatingEdgesGoBackInReversePostorder) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const Graph graph = random_graph(random, 16);
    const std::vector<bool> reached = reach(graph, Graph::kEntry, [](Node) { return true; });
    std::vector<bool> seen(graph.size());
    for (Node node : graph.reverse_postorder()) {
      seen[node] = true;
      for (Node target : graph.successors(node)) {
        ASSERT_EQ(seen[target], graph.is_retreating(node, target)) << seed;
      }
    }
    ASSERT_EQ(seen, reached) << seed;
  }
}

TEST(Dominators, ANodeDominatesWhatItsRemovalCutsOff) {
  Dominators dominators;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const Graph graph = random_graph(random, 24);
    dominators.compute(graph);
    for (Node removed = 0; removed < graph.size(); ++removed) {
      const auto reached = reach(graph, Graph::kEntry, [&](Node node) { return node != removed; });
      for (Node node = 0; node < graph.size(); ++node) {
        ASSERT_EQ(dominators.dominates(removed, node), !reached[node]) << seed;
      }
    }
    for (Node node : graph.preorder().subspan(1)) {
      for (Node other : graph.preorder()) {
        ASSERT_EQ(dominators.strictly_dominates(other, node),
                  dominators.dominates(other, dominators.parent(node)))
            << seed;
      }
    }
  }
}

TEST(Loops, ALoopIsTheCyclesThroughItsHeaderAmongItsDescendants) {
  Loops loops;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const Graph graph = random_graph(random, 14);
    const Dominators dominators(graph);
    loops.compute(graph);
    std::vector<uint32_t> depths(graph.size());
    for (Node header : graph.preorder()) {
      const auto descends = [&](Node node) { return graph.is_search_ancestor(header, node); };
      const auto returns = [&](Node node) {
        return descends(node) && std::ranges::any_of(graph.successors(node), [&](Node next) {
                 return bool(reach(graph, next, descends)[header]);
               });
      };
      ASSERT_EQ(loops.is_header(header), returns(header)) << seed;
      if (!returns(header)) continue;
      for (Node node = 0; node < graph.size(); ++node) {
        ASSERT_EQ(loops.contains(header, node), returns(node)) << seed;
        ASSERT_EQ(std::ranges::count(loops.nodes(header), node), returns(node)) << seed;
        depths[node] += returns(node);
      }
      const auto dominated = [&](Node node) { return dominators.dominates(header, node); };
      ASSERT_NE(loops.is_irreducible(header), std::ranges::all_of(loops.nodes(header), dominated))
          << seed;
    }
    for (Node node = 0; node < graph.size(); ++node) ASSERT_EQ(loops.depth(node), depths[node]);
  }
}

TEST(LiveRange, AValueIsLiveWhereAUseLiesAheadOfItsDefinition) {
  LiveRange range;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const Graph graph = random_graph(random, 16);
    const auto pick = [&] { return graph.preorder()[random.below(graph.preorder().size())]; };
    const Node definition = pick();
    const Node uses[] = {pick(), pick()};
    range.reset(graph, definition);
    for (Node use : uses) range.add_use(use);
    const auto is_live_in = [&](Node start) {
      const auto reached = reach(graph, start, [&](Node node) { return node != definition; });
      return reached[uses[0]] || reached[uses[1]];
    };
    for (Node node : graph.preorder()) {
      ASSERT_EQ(range.is_live_in(node), is_live_in(node)) << seed;
      ASSERT_EQ(range.is_live_out(node), std::ranges::any_of(graph.successors(node), is_live_in));
    }
  }
}

TEST(Graph, ANestOfAHundredThousandLoopsNeedsNoStack) {
  constexpr uint32_t kDepth = 100'000;
  Graph graph;
  graph.reset(2 * kDepth);
  for (Node node = 1; node < graph.size(); ++node) graph.add_edge(node - 1, node);
  for (Node node = 0; node < kDepth; ++node) graph.add_edge(graph.size() - 1 - node, node);
  graph.finish();
  EXPECT_EQ(Dominators(graph).parent(kDepth), kDepth - 1);
  EXPECT_EQ(Loops(graph).depth(kDepth), kDepth);
}

}  // namespace
}  // namespace whittle::core
