#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/buckets.h"
#include "core/graph.h"
#include "core/loops.h"
#include "core/phi_congruence.h"
#include "core/snapshot_table.h"

namespace whittle::core {

/// SSA construction on a flat graph: says which write or phi each read of a variable sees.
///
/// The client lists its reads and writes, those of one node in their order, and calls `build`. It
/// then makes the phis and replaces the reads. Phis that no read needs are left out, as are those
/// that PhiCongruence finds redundant. No edge may enter the graph's entry; irreducible graphs are
/// accepted.
class SsaBuilder {
 public:
  using Variable = uint32_t;
  /// kUndefined, the number that `add_write` gave, or a Phi's `result`.
  using Definition = uint32_t;
  using Read = uint32_t;

  /// What a variable holds before any write, and in unreachable nodes before theirs.
  static constexpr Definition kUndefined = 0;

  struct Phi {
    Definition result;
    Node node;
    Variable variable;
    uint32_t first_operand;
    uint32_t operand_count;
  };

  /// Bounds the phi operands, of which N variables and N edges may need N times N. A variable draws
  /// on its own allowance and then on the shared one, and is given up when both are spent.
  struct Budget {
    uint64_t shared;
    uint64_t an_access;
    uint32_t max_edges;  ///< Of one phi.
  };

  void reset(size_t variable_count);
  /// Writes are numbered 1, 2, 3…, and reads 0, 1, 2…
  Definition add_write(Node node, Variable variable);
  Read add_read(Node node, Variable variable);

  void build(const Graph& graph, std::optional<Budget> budget = std::nullopt);

  /// Such a variable has no phis, and the definitions of its reads mean nothing.
  bool is_given_up(Variable variable) const { return usages_[variable].is_given_up; }
  Definition definition_of(Read read) const { return reads_[read]; }
  /// In reverse postorder of their nodes.
  std::span<const Phi> phis() const { return phis_; }
  /// One for each of `graph.predecessors(phi.node)`; kUndefined for an unreachable one.
  std::span<const Definition> operands(const Phi& phi) const {
    return std::span(operands_).subspan(phi.first_operand, phi.operand_count);
  }
  /// Every Definition is below this.
  size_t definition_count() const { return next_definition_; }

 private:
  using Table = SnapshotTable<Definition>;

  struct Access {
    Variable variable;
    bool is_write;
    /// The Definition of a write, or the Read.
    uint32_t number;
  };

  struct Usage {
    /// The latest place of a node that reads it before writing it, or zero.
    uint32_t last_read = 0;
    Node last_writer = kNone;
    uint64_t allowance = 0;
    bool is_given_up = false;
  };

  /// The phis of one node, as a part of `phis_`.
  struct PhiRun {
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  void add_access(Node node, Access access);
  void find_usages(const Graph& graph);
  bool may_be_read(Variable variable, Node node) const;
  bool pay_for_phi(Variable variable, size_t edges);
  void find_loop_writes(const Graph& graph);
  void enter(const Graph& graph, Node node);
  Definition add_phi(const Graph& graph, Node node, Variable variable);
  void run_accesses(Node node);
  void fill_phis(const Graph& graph);
  void remove_redundant_phis();
  void remove_unread_phis();

  uint32_t variable_count_ = 0;
  Definition next_definition_ = 1;
  std::vector<Access> accesses_;
  Buckets node_accesses_;
  std::vector<Definition> reads_;
  std::vector<Phi> phis_;
  std::vector<Definition> operands_;

  std::optional<Budget> budget_;
  std::vector<Usage> usages_;
  /// A node's place counts in reverse postorder, from one. No path from a node leads to a place
  /// before this one: that of its outermost loop, or else its own.
  std::vector<uint32_t> earliest_places_;
  /// Those that are read where they may come from another node, less some that were given up.
  std::vector<Variable> carried_;

  Loops loops_;
  Buckets variable_writes_;
  Buckets loop_writes_;
  Table table_;
  std::vector<Table::Snapshot> exits_;
  std::vector<Table::Snapshot> edges_;
  std::vector<PhiRun> node_phis_;
  PhiCongruence congruence_;
};

}  // namespace whittle::core
