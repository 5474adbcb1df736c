#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "sil/ir/function.h"

namespace whittle::core {
class Dominators;
class Graph;
}  // namespace whittle::core

namespace whittle::sil {

/// The core's analyses of one function's control flow. A node of the graph is a block's `id`.
///
/// It cannot be read stale: once a block or an edge has changed, every query throws
/// std::logic_error. Ask Function::control_flow again.
class ControlFlow {
 public:
  explicit ControlFlow(Function& function);
  ~ControlFlow();

  const core::Graph& graph() const;
  const core::Dominators& dominators() const;

  /// The reachable blocks, each after its dominators.
  std::span<Block* const> reverse_postorder() const;
  bool is_reachable(const Block* block) const;
  bool dominates(const Block* dominator, const Block* block) const;
  /// Whether `value` is defined on every path to `user`, before it.
  bool is_available(const Value* value, const Instruction* user) const;
  /// Whether no path from the block leaves the function. Values may leak there.
  bool is_dead_end(const Block* block) const;

  bool is_stale() const { return function_.edge_revision() != revision_; }
  /// Frees the memory of a stale analysis.
  void release();

 private:
  struct Analyses;
  Analyses& current() const;

  Function& function_;
  uint64_t revision_;
  std::unique_ptr<Analyses> analyses_;
};

void remove_unreachable_blocks(Function& function);

/// Whether the instruction leaves the function: `return`, `throw`, `throw_addr` or `unwind`.
bool is_function_exit(const Instruction& instruction);

}  // namespace whittle::sil
