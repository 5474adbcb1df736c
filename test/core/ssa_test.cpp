#include <gtest/gtest.h>

#include <map>
#include <set>

#include "core/dominators.h"
#include "core/phi_congruence.h"
#include "core/snapshot_table.h"
#include "core/ssa_builder.h"
#include "core/value_table.h"
#include "random_graph.h"

namespace whittle::core {
namespace {

constexpr uint32_t kVariables = 4;
constexpr int kWalkLength = 100;

TEST(SnapshotTable, BehavesLikeWholeCopies) {
  using Table = SnapshotTable<uint32_t>;
  Table table;
  for (uint32_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    table.clear();
    std::vector<uint32_t> now(kVariables);
    for (uint32_t value : now) table.add_variable(value);
    std::vector<std::pair<Table::Snapshot, std::vector<uint32_t>>> saved{{table.snapshot(), now}};
    const auto digest = [](uint32_t variable, std::span<const uint32_t> values) {
      for (uint32_t value : values) variable = hash_word(variable, value);
      return variable;
    };
    for (int step = 0; step < 100; ++step) {
      if (random.one_in(4)) {
        std::vector<Table::Snapshot> edges;
        std::vector<uint32_t> incoming[kVariables];
        for (uint32_t count = 1 + random.below(4); count > 0; --count) {
          const auto& [snapshot, values] = saved[random.below(saved.size())];
          edges.push_back(snapshot);
          for (uint32_t v = 0; v < kVariables; ++v) incoming[v].push_back(values[v]);
        }
        table.merge(edges, digest);
        for (uint32_t v = 0; v < kVariables; ++v) {
          const bool agree = std::set(incoming[v].begin(), incoming[v].end()).size() == 1;
          now[v] = agree ? incoming[v][0] : digest(v, incoming[v]);
        }
      } else if (random.one_in(4)) {
        const auto& [snapshot, values] = saved[random.below(saved.size())];
        table.restore(snapshot);
        now = values;
      } else {
        const uint32_t variable = random.below(kVariables);
        now[variable] = random.below(3);
        table.set(variable, now[variable]);
      }
      for (uint32_t v = 0; v < kVariables; ++v) ASSERT_EQ(table.get(v), now[v]) << seed;
      saved.emplace_back(table.snapshot(), now);
    }
  }
}

TEST(ValueTable, FindsTheFirstOfEachClassThroughCollisionsAndGrowth) {
  Random random(0);
  ValueTable<uint32_t> table;
  table.reset(0);
  std::vector<uint32_t> keys{0};
  std::map<uint32_t, uint32_t> firsts;
  for (uint32_t value = 1; value < 5000; ++value) {
    const uint32_t key = keys.emplace_back(random.below(1000));
    uint32_t& leader =
        table.leader(hash_word(0, key % 300), [&](uint32_t other) { return keys[other] == key; });
    if (leader == 0) leader = value;
    ASSERT_EQ(leader, firsts.try_emplace(key, value).first->second);
  }
}

/// A random graph whose nodes assign `target = f(source)` for one of two functions f.
class Assignments {
 public:
  struct Assignment {
    uint32_t target;
    uint32_t source;
    uint32_t function;
    SsaBuilder::Read read;
    SsaBuilder::Definition write;
  };

  Assignments(Random& random, SsaBuilder& ssa, std::optional<SsaBuilder::Budget> budget = {})
      : graph(random_graph(random, 12, /*may_reenter=*/false)), code(graph.size()), ssa_(ssa) {
    ssa.reset(kVariables);
    for (Node node = 0; node < graph.size(); ++node) {
      for (uint32_t count = random.below(3); count > 0; --count) {
        const uint32_t source = random.below(kVariables);
        const uint32_t function = random.below(2);
        assign(node, random.below(kVariables), source, function);
        if (random.one_in(2)) assign(node, random.below(kVariables), source, function);
      }
    }
    ssa.build(graph, budget);
  }

  /// Runs along a random path, in SSA form and on plain variables. Calls `defined(value, values)`
  /// after each definition, and returns whether both forms read the same.
  template <typename Defined>
  bool walk(Random& random, const Defined& defined) const {
    std::vector<uint32_t> variables(kVariables);
    std::vector<uint32_t> values(ssa_.definition_count());
    Node node = Graph::kEntry;
    for (int step = 0; step < kWalkLength; ++step) {
      for (const Assignment& assignment : code[node]) {
        const uint32_t input = ssa_.is_given_up(assignment.source)
                                   ? variables[assignment.source]
                                   : values[ssa_.definition_of(assignment.read)];
        if (input != variables[assignment.source]) return false;
        values[assignment.write] = hash_word(input, 1 + assignment.function);
        variables[assignment.target] = values[assignment.write];
        defined(assignment.write, values);
      }
      if (graph.successors(node).empty()) break;
      const Node next = graph.successors(node)[random.below(graph.successors(node).size())];
      const auto sources = graph.predecessors(next);
      const size_t edge = std::ranges::find(sources, node) - sources.begin();
      const std::vector<uint32_t> before = values;
      for (const SsaBuilder::Phi& phi : ssa_.phis()) {
        if (phi.node != next) continue;
        values[phi.result] = before[ssa_.operands(phi)[edge]];
        defined(phi.result, values);
      }
      node = next;
    }
    return true;
  }

  Graph graph;
  std::vector<std::vector<Assignment>> code;

 private:
  void assign(Node node, uint32_t target, uint32_t source, uint32_t function) {
    const SsaBuilder::Read read = ssa_.add_read(node, source);
    code[node].push_back({target, source, function, read, ssa_.add_write(node, target)});
  }

  SsaBuilder& ssa_;
};

TEST(SsaBuilder, EachReadSeesTheLastWriteOnEveryPath) {
  SsaBuilder ssa;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const Assignments program(random, ssa);
    for (int run = 0; run < 5; ++run) ASSERT_TRUE(program.walk(random, [](auto&&...) {})) << seed;
    for (const SsaBuilder::Phi& phi : ssa.phis()) {
      std::set<uint32_t> joined(ssa.operands(phi).begin(), ssa.operands(phi).end());
      joined.erase(phi.result);
      ASSERT_GE(joined.size(), 2U) << seed;
    }
  }
}

TEST(SsaBuilder, StaysWithinItsBudgetAndRightForTheVariablesThatItKeeps) {
  constexpr SsaBuilder::Budget kBudget{.shared = 8, .an_access = 0, .max_edges = 3};
  SsaBuilder ssa;
  size_t partial_results = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const Assignments program(random, ssa, kBudget);
    for (int run = 0; run < 5; ++run) ASSERT_TRUE(program.walk(random, [](auto&&...) {})) << seed;
    size_t operands = 0;
    for (const SsaBuilder::Phi& phi : ssa.phis()) {
      ASSERT_FALSE(ssa.is_given_up(phi.variable)) << seed;
      ASSERT_LE(phi.operand_count, kBudget.max_edges) << seed;
      operands += phi.operand_count;
    }
    ASSERT_LE(operands, kBudget.shared) << seed;
    partial_results += operands > 0 && ssa.is_given_up(0);
  }
  EXPECT_GT(partial_results, 10U);
}

TEST(PhiCongruence, ProposedValuesAreEqualInEveryRun) {
  SsaBuilder ssa;
  PhiCongruence congruence;
  size_t merged_phis = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const Assignments program(random, ssa);
    std::vector<Node> homes(ssa.definition_count(), Graph::kEntry);
    congruence.reset(ssa.definition_count());
    for (Node node : program.graph.reverse_postorder()) {
      for (const SsaBuilder::Phi& phi : ssa.phis()) {
        if (phi.node != node) continue;
        homes[phi.result] = node;
        congruence.add_phi(phi.result, node, ssa.operands(phi));
      }
      for (const auto& assignment : program.code[node]) {
        const uint32_t input = ssa.definition_of(assignment.read);
        homes[assignment.write] = node;
        congruence.add_operation(assignment.write, assignment.function, {&input, 1});
      }
    }
    congruence.solve();

    const Dominators dominators(program.graph);
    std::map<uint32_t, uint32_t> replacements;
    congruence.propose(
        [&](uint32_t a, uint32_t b) { return dominators.dominates(homes[a], homes[b]); },
        [&](uint32_t value, uint32_t by) { replacements[value] = by; });
    for (const SsaBuilder::Phi& phi : ssa.phis()) merged_phis += replacements.count(phi.result);
    for (int run = 0; run < 5; ++run) {
      program.walk(random, [&](uint32_t value, const std::vector<uint32_t>& values) {
        if (!replacements.contains(value)) return;
        ASSERT_EQ(values[value], values[replacements[value]]) << seed;
      });
    }
  }
  EXPECT_GT(merged_phis, 100U);
}

using Operands = std::vector<uint32_t>;

TEST(PhiCongruence, CountersAreOneOnlyWithTheSameStartAndStep) {
  enum : uint32_t { kZero, kOne, kI, kTwin, kLate, kFast, kNext, kCount = kNext + 4 };
  PhiCongruence congruence;
  congruence.reset(kCount);
  for (uint32_t phi = kI; phi <= kFast; ++phi) {
    congruence.add_phi(phi, 0, Operands{phi == kLate ? kOne : kZero, kNext + phi - kI});
  }
  for (uint32_t phi = kI; phi <= kFast; ++phi) {
    congruence.add_operation(kNext + phi - kI, phi == kFast ? 2 : 1, Operands{phi});
  }
  congruence.solve();
  EXPECT_EQ(congruence.leader(kTwin), kI);
  EXPECT_EQ(congruence.leader(kLate), kLate);
  EXPECT_EQ(congruence.leader(kFast), kFast);
}

TEST(PhiCongruence, ACycleWithOneInputIsThatInput) {
  enum : uint32_t { kInput, kLeft, kRight, kCount };
  PhiCongruence congruence;
  congruence.reset(kCount);
  congruence.add_phi(kLeft, 1, Operands{kInput, kRight});
  congruence.add_phi(kRight, 2, Operands{kInput, kLeft, kNone});
  congruence.solve();
  EXPECT_EQ(congruence.leader(kLeft), kInput);
  EXPECT_EQ(congruence.leader(kRight), kInput);
}

TEST(PhiCongruence, AShiftRegisterLongerThanTheRoundsStaysApart) {
  constexpr uint32_t kLength = 200;
  constexpr uint32_t kStart = kLength + 1;
  PhiCongruence congruence;
  congruence.reset(kStart + 1);
  for (uint32_t phi = 0; phi < kLength; ++phi)
    congruence.add_phi(phi, 0, Operands{kStart, phi + 1});
  congruence.solve();
  for (uint32_t phi = 0; phi < kLength; ++phi) EXPECT_EQ(congruence.leader(phi), phi);
}

}  // namespace
}  // namespace whittle::core
