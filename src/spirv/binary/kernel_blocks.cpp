#include "spirv/binary/kernel_blocks.h"

#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

uint64_t edge_key(core::Node from, core::Node to) { return uint64_t{from} << 32 | to; }

}  // namespace
namespace {

/// Bypassing a block multiplies its edges by its successor's phis. With this bound on the product
/// no phi outgrows an instruction either.
constexpr uint64_t kMaxBypassedOperands = 16'384;

}  // namespace

KernelBlocks::KernelBlocks(const Module& module, const Function& function)
    : module_(module),
      needs_loop_merges_(!module.declares(spv::Capability::UnstructuredLoopControlsINTEL)),
      nodes_(module),
      phi_uses_(module) {
  cut_blocks(function);
  for (Node node = 0; node < size(); ++node) add_edges(node);
  // Going backward, each edge moves once, to a block that stays.
  for (Node node = size(); --node > 0;) bypass_if_empty(node);
  join_straight_runs();
}

void KernelBlocks::cut_blocks(const Function& function) {
  blocks_.push_back({.before_code = function.body});
  for (Id id : module_.list(function.body)) {
    const Inst& inst = module_[id];
    inst.for_each_id([&](Id operand) { count_uses({&operand, 1}, 1); });
    if (is_opener(inst.op) || is_terminator(inst.op)) blocks_.back().terminator = id;
    if (!is_marker(inst.op) || inst.op == Op::Cases) continue;
    nodes_[id] = size();
    Block block{.label = id, .before_code = last_phi(module_, id)};
    if (inst.op == Op::Loop) {
      // The header's code gets a block of its own, since not every branch can follow a hint.
      const LoopRegion loop(module_, id);
      blocks_.push_back({.label = std::exchange(block.label, Id{}),
                         .terminator = id,
                         .is_loop_header = true,
                         .has_loop_hint = loop.control() != 0 && loop.has_latch()});
    }
    blocks_.push_back(std::move(block));
  }
}

/// Edges come in the order of phi operands, since a Loop's or Case's entry is added at the opener.
void KernelBlocks::add_edges(Node node) {
  const Block& block = blocks_[node];
  const Id id = block.terminator;
  const Inst& inst = module_[id];
  switch (inst.op) {
    case Op::If:
      add_edge(node, node + 1);
      add_edge(node, nodes_.get(IfRegion(module_, id).else_marker()));
      break;
    case Op::Cases:
      for (Id arm = inst.next; arm != inst.link(); arm = next_arm(module_, arm)) {
        add_edge(node, nodes_.get(arm));
      }
      break;
    case Op::Loop:
    case Op::Scope: add_edge(node, node + 1); break;
    case Op::Exit: add_edge(node, nodes_.get(Exit(inst).label())); break;
    case Op::Latch: {
      const Latch latch(inst);
      add_edge(node, nodes_.get(latch.loop()));
      if (!latch.is_conditional()) break;
      add_edge(node, node + 1);
      if (!latch.repeats_when()) std::ranges::reverse(blocks_[node].targets);
      break;
    }
    default: break;
  }
  if (has_selection_hint(block) || (block.has_loop_hint && needs_loop_merges_)) {
    blocks_[merge_of(id)].is_merge = true;
  }
}

void KernelBlocks::add_edge(Node from, Node to) {
  Block& target = blocks_[to];
  Incoming edge{from};
  if (target.label) {
    for (Id phi : phis(module_, target.label))
      edge.values.push_back(module_[phi][target.predecessors]);
  }
  edges_[edge_key(from, to)] = target.predecessors++;
  target.incoming.push_back(std::move(edge));
  blocks_[from].targets.push_back(to);
  ++blocks_[from].successors;
}

bool KernelBlocks::has_selection_hint(const Block& block) const {
  if (block.successors < 2) return false;
  const Op op = module_.op(block.terminator);
  return (op == Op::If && IfRegion(module_, block.terminator).control() != 0) ||
         (op == Op::Cases && CasesRegion(module_, block.terminator).control() != 0);
}

void KernelBlocks::count_uses(std::span<const Id> values, int32_t change) {
  for (Id value : values) {
    if (module_.op(value) == Op::Phi) phi_uses_[value] += change;
  }
}

bool KernelBlocks::can_bypass(Node node, Node target) const {
  const Block& block = blocks_[node];
  const Block& successor = blocks_[target];
  // A block is the merge of one header at most, and comes after it.
  if (block.is_merge && (successor.is_merge || target < node)) return false;
  const uint64_t phi_count = successor.incoming.front().values.size();
  // LLVM wants a phi operand for each edge of a switch, and SPIR-V one for each parent block.
  // Khronos's translator does not bridge that, so just one edge may lead straight to phis.
  if (phi_count > 0 && module_.op(block.label) == Op::Case) {
    const Inst& label = module_[block.label];
    if (label.count > CasesRegion(module_, label.link()).words_per_literal() ||
        edges_.contains(edge_key(block.incoming.front().from, target))) {
      return false;
    }
  }
  return block.predecessors == 1 ||
         phi_count * (block.predecessors + successor.predecessors) <= kMaxBypassedOperands;
}

void KernelBlocks::bypass_if_empty(Node node) {
  Block& block = blocks_[node];
  if (block.successors != 1 || block.is_loop_header ||
      module_.next(block.before_code) != block.terminator) {
    return;
  }
  const Node target = resolve(block.targets.front());
  if (!can_bypass(node, target)) return;
  Block& successor = blocks_[target];
  const size_t place = *edges_.find(edge_key(node, target));
  const std::vector<Id> passed = successor.incoming[place].values;

  // Each of the block's own phis gives way to its operands, if nothing else needs it.
  SparseSet own_phis(module_);
  if (block.label) {
    for (Id phi : phis(module_, block.label)) own_phis.insert(phi);
  }
  std::vector<int32_t> uses(own_phis.size());
  for (Id value : passed) {
    if (own_phis.contains(value)) ++uses[own_phis.find(value)];
  }
  for (Id phi : own_phis.members()) {
    if (phi_uses_.get(phi) != uses[own_phis.find(phi)]) return;
  }

  std::vector<Incoming> moved;
  for (const Incoming& old : block.incoming) {
    if (old.from == core::kNone) continue;
    Incoming& edge = moved.emplace_back(old.from, passed);
    for (Id& value : edge.values) {
      if (own_phis.contains(value)) value = old.values[own_phis.find(value)];
    }
    // A phi has one value for each parent block.
    const size_t* parallel = edges_.find(edge_key(edge.from, target));
    if (parallel != nullptr && successor.incoming[*parallel].values != edge.values) return;
  }

  for (Incoming& edge : moved) {
    if (!edges_.insert(edge_key(edge.from, target), successor.incoming.size())) {
      --blocks_[edge.from].successors;
      continue;
    }
    count_uses(edge.values, 1);
    successor.incoming.push_back(std::move(edge));
    ++successor.predecessors;
  }
  for (const Incoming& old : block.incoming) {
    if (old.from != core::kNone) count_uses(old.values, -1);
  }
  count_uses(passed, -1);
  successor.incoming[place].from = core::kNone;
  --successor.predecessors;
  successor.is_merge |= block.is_merge;
  block.bypassed_to = target;
}

void KernelBlocks::join_straight_runs() {
  for (Node node = 0; node < size(); ++node) {
    Block& block = blocks_[node];
    const bool is_needed = node == 0 || block.predecessors > 0 || block.is_merge;
    if (!is_needed || block.bypassed_to != core::kNone) continue;
    if (block.head == core::kNone) block.head = node;
    if (block.successors != 1) continue;
    const Node target = resolve(block.targets.front());
    Block& successor = blocks_[target];
    if (successor.predecessors != 1 || successor.is_merge ||
        (successor.label && has_phis(module_, successor.label))) {
      continue;
    }
    const bool can_follow_hint = successor.successors > 0 && !has_selection_hint(successor) &&
                                 module_.op(successor.terminator) != Op::Cases;
    if (blocks_[block.head].has_loop_hint && !can_follow_hint) continue;
    block.continued_by = target;
    successor.head = block.head;
  }
}

}  // namespace whittle::spirv
