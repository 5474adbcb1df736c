#pragma once

// What functions and entry points reach by their calls.

#include <functional>
#include <optional>
#include <vector>

#include "spirv/ir/module.h"
#include "support/flat_map.h"

namespace whittle::spirv {

struct CallSite {
  Id call;
  Id caller;
};

/// The functions that some roots reach. Only instructions with the Barrier effect can name a
/// function, so the search skips all others. It holds until the list of functions changes.
class CallGraph {
 public:
  struct Node {
    uint32_t calls = 0;  ///< In the functions that are reached.
    bool is_reached = false;
    /// It is needed whatever becomes of its calls: it is a root, or something takes its address.
    bool is_root = false;
    /// Set for at least one function on each cycle of calls.
    bool is_recursive = false;
    bool is_finished = false;
  };

  enum class Roots : uint8_t {
    Needed,  ///< The functions with linkage, and those that an entry point, mode or global names.
    All,
  };

  CallGraph(const Module& module, Roots roots);
  /// From known roots and lists of calls, which spares the search.
  CallGraph(const Module& module, Operands roots,
            const std::function<Operands(const Function&)>& calls_in);
  /// Ignores the ids that are no functions.
  CallGraph(const Module& module, Operands roots);

  const Node& operator[](Id function) const { return nodes_[module_.function_index(function)]; }
  /// The functions that are reached, each after those that it calls unless they form a cycle.
  std::span<const Id> callees_first() const { return {order_.data(), order_.size()}; }
  /// The calls in those functions, if the graph has searched for them.
  std::span<const CallSite> sites() const { return {sites_.data(), sites_.size()}; }

 private:
  void add_root(Id id);

  const Module& module_;
  SmallVector<Node, 8> nodes_;
  SmallVector<Id, 8> order_;
  SmallVector<CallSite, 32> sites_;
};

/// `roots` and all functions that they reach, callees first.
std::vector<Id> call_tree(const Module& module, Operands roots);

/// Calls `visit(Id)` for all that stands in the bodies of a function and of those that it reaches.
template <typename Visit>
void for_each_in_call_tree(const Module& module, Id root, const Visit& visit) {
  for (Id function : call_tree(module, {root})) {
    for (Id id : module.list(module.function(function).body)) visit(id);
  }
}

/// Ids by their index.
using IdSet = FlatSet<uint32_t>;

/// The globals that an entry point's call tree names.
IdSet globals_used_by(const Module& module, const Inst& entry);

/// The stage that all entry points share.
std::optional<spv::ExecutionModel> only_stage(const Module& module);

}  // namespace whittle::spirv
