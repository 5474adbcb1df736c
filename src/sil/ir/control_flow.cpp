#include "sil/ir/control_flow.h"

#include <optional>
#include <stdexcept>

#include "core/dominators.h"
#include "core/graph.h"

namespace whittle::sil {

struct ControlFlow::Analyses {
  core::Graph graph;
  std::vector<Block*> reverse_postorder;
  std::optional<core::Dominators> dominators;
  std::vector<bool> reaches_exit;
};

ControlFlow::ControlFlow(Function& function)
    : function_(function),
      revision_(function.edge_revision()),
      analyses_(std::make_unique<Analyses>()) {
  core::Graph& graph = analyses_->graph;
  graph.reset(function.block_id_limit());
  for (const Block* block : function.blocks()) {
    for (const Block* successor : block->successors()) graph.add_edge(block->id, successor->id);
  }
  graph.finish();
  for (const core::Node node : graph.reverse_postorder()) {
    analyses_->reverse_postorder.push_back(function.block(node));
  }
}

ControlFlow::~ControlFlow() = default;

void ControlFlow::release() { analyses_.reset(); }

ControlFlow::Analyses& ControlFlow::current() const {
  if (is_stale()) {
    throw std::logic_error("an analysis of @" + std::string(function_.name) +
                           " was read after its control flow changed");
  }
  return *analyses_;
}

const core::Graph& ControlFlow::graph() const { return current().graph; }

const core::Dominators& ControlFlow::dominators() const {
  Analyses& analyses = current();
  if (!analyses.dominators) analyses.dominators.emplace(analyses.graph);
  return *analyses.dominators;
}

std::span<Block* const> ControlFlow::reverse_postorder() const {
  return current().reverse_postorder;
}

bool ControlFlow::is_reachable(const Block* block) const { return graph().is_reachable(block->id); }

bool ControlFlow::dominates(const Block* dominator, const Block* block) const {
  return dominators().dominates(dominator->id, block->id);
}

bool ControlFlow::is_available(const Value* value, const Instruction* user) const {
  if (value->is_undef()) return true;
  if (value->block() != user->block()) return dominates(value->block(), user->block());
  return value->is_argument() || value->definition()->comes_before(user);
}

bool ControlFlow::is_dead_end(const Block* block) const {
  std::vector<bool>& reaches_exit = current().reaches_exit;
  if (reaches_exit.empty()) {
    reaches_exit.resize(function_.block_id_limit());
    std::vector<Block*> pending = function_.blocks();
    std::erase_if(pending, [](const Block* b) { return !is_function_exit(*b->terminator()); });
    while (!pending.empty()) {
      const Block* reached = pending.back();
      pending.pop_back();
      if (reaches_exit[reached->id]) continue;
      reaches_exit[reached->id] = true;
      pending.insert(pending.end(), reached->predecessors().begin(), reached->predecessors().end());
    }
  }
  return !reaches_exit[block->id];
}

void remove_unreachable_blocks(Function& function) {
  std::vector<Block*> blocks = function.blocks();
  const ControlFlow& flow = function.control_flow();
  std::erase_if(blocks, [&](const Block* block) { return flow.is_reachable(block); });
  for (Block* block : blocks) block->erase();
}

bool is_function_exit(const Instruction& instruction) {
  return instruction.is(Op::return_) || instruction.is(Op::throw_) ||
         instruction.is(Op::throw_addr) || instruction.is(Op::unwind);
}

}  // namespace whittle::sil
