// What can be checked only once a function has ended: branch targets, phis and dominance.

#include "spirv/validate/control_flow.h"

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

using core::Node;

class FlowCheck {
 public:
  explicit FlowCheck(State& state) : s(state), flow_(state.flow), size_(flow_.blocks.size()) {}

  void run() {
    resolve_labels();
    flow_.structural_graph.finish();
    flow_.structural_dominators.compute(flow_.structural_graph);
    check_block_order();
    for (const ControlFlow::Use& use : flow_.uses) check_dominance(use);
    if (!flow_.phis.empty()) check_phis();
    if (s.has(Capability::Shader)) check_structure(s);
  }

 private:
  Node node_of(uint32_t id) {
    const Definition& label = s[id];
    s.require(label.is(kIsDefined) && label.block >= s.entry_block &&
                  s.opcode_at(label.word) == Op::Label,
              "{} is no block of this function", Named{id});
    return label.block - s.entry_block;
  }

  Node target_of(uint32_t id) {
    const Node node = node_of(id);
    s.require(node != core::Graph::kEntry, "a function's first block cannot be a target");
    return node;
  }

  void resolve_labels() {
    core::Graph& graph = flow_.structural_graph;
    graph.reset(size_);
    for (Node node = 0; node < size_; ++node) {
      ControlFlow::Block& block = flow_.blocks[node];
      // With the merge block first, reverse postorder has it after all of its construct.
      if (block.merge_word != 0) {
        s.at = block.merge_word;
        graph.add_edge(node, block.merge = target_of(s.words[s.at + 1]));
        if (s.opcode_at(s.at) == Op::LoopMerge) {
          block.continue_target = target_of(s.words[s.at + 2]);
          if (block.continue_target != node) graph.add_edge(node, block.continue_target);
        }
      }
      s.at = block.exit_word;
      for (uint32_t& target :
           std::span(flow_.targets.data() + block.first_target, block.target_count)) {
        graph.add_edge(node, target = target_of(target));
      }
    }
  }

  /// Those of the branches alone. The structural ones answer most questions, so these are made on
  /// demand.
  const core::Dominators& dominators() {
    if (!dominators_) {
      core::Graph graph;
      graph.reset(size_);
      for (Node node = 0; node < size_; ++node) {
        for (const Node target : flow_.successors(node)) graph.add_edge(node, target);
      }
      graph.finish();
      dominators_ = std::make_unique<core::Dominators>(graph);
    }
    return *dominators_;
  }

  /// If forward branches alone reach every block that is reached at all, each follows its
  /// dominators.
  void check_block_order() {
    SmallVector<bool, 128> is_reached(size_, false);
    is_reached[0] = true;
    bool is_in_order = true;
    for (Node node = 0; node < size_; ++node) {
      if (!is_reached[node]) continue;
      for (const Node target : flow_.successors(node)) {
        is_in_order &= target > node || is_reached[target];
        is_reached[target] = true;
      }
    }
    for (Node node = 1; node < size_ && !is_in_order; ++node) {
      const Node parent = dominators().parent(node);
      if (parent == core::kNone || parent < node) continue;
      s.at = s[flow_.blocks[node].label].word;
      s.refuse("the block must come after {}, which dominates it",
               Named{flow_.blocks[parent].label});
    }
  }

  void check_dominance(const ControlFlow::Use& use) {
    if (flow_.structural_dominators.dominates(use.definer, use.user) ||
        dominators().dominates(use.definer, use.user))
      return;
    s.at = use.word;
    s.refuse(
        "the definition of {} does not dominate this use: {} can be reached without passing {}",
        Named{use.id}, Named{flow_.blocks[use.user].label}, Named{flow_.blocks[use.definer].label});
  }

  void check_phis() {
    core::Buckets predecessors;
    for (Node node = 0; node < size_; ++node) {
      for (const Node target : flow_.successors(node)) predecessors.add(target, node);
    }
    predecessors.finish(size_);
    leads_to_.assign(size_, core::kNone);
    listed_by_.assign(size_, 0);
    uint32_t count = 0;
    Node current = core::kNone;
    for (const ControlFlow::Phi& phi : flow_.phis) {
      if (std::exchange(current, phi.node) != phi.node) {
        count = 0;
        for (const Node from : predecessors[current])
          count += std::exchange(leads_to_[from], current) != current;
      }
      const Instruction inst = s.look_at(phi.word);
      for (uint32_t i = 0; i < inst.count; i += 2)
        check_incoming(inst, current, inst[i], inst[i + 1]);
      if (inst.count / 2 == count) continue;
      for (const Node from : predecessors[current]) {
        s.require(listed_by_[from] == inst.result, "no value is given for block {}",
                  Named{flow_.blocks[from].label});
      }
    }
  }

  void check_incoming(const Instruction& phi, Node node, uint32_t id, uint32_t label) {
    const Node parent = node_of(label);
    s.require(leads_to_[parent] == node, "{} does not branch to this block", Named{label});
    s.require(std::exchange(listed_by_[parent], phi.result) != phi.result, "{} is listed twice",
              Named{label});
    const Definition& value = s[id];
    s.require(value.is(kIsDefined), "{} is not defined in this function", Named{id});
    s.require(value_type(s, id, "the operand") == *phi.type, "{} is {}, but the phi is {}",
              Named{id}, *value.type, *phi.type);
    s.require(
        !value.is(kStorageOnly) && (!value.is(kCombined) || s.options.before_hlsl_legalization),
        "{} cannot pass through a phi", Named{id});
    if (value.block == Definition::kGlobalVariable) {
      s.variable_uses.push_back({id, s.at});
      return limit_stages_of_storage(s, value.type->storage);
    }
    if (value.block == 0) return;
    s.require(value.block >= s.entry_block, "{} belongs to another function", Named{id});
    check_dominance({id, value.block - s.entry_block, parent, s.at});
  }

  State& s;
  ControlFlow& flow_;
  const uint32_t size_;
  std::unique_ptr<core::Dominators> dominators_;
  SmallVector<Node, 32> leads_to_;
  SmallVector<uint32_t, 32> listed_by_;
};

}  // namespace

void check_control_flow(State& s) {
  ControlFlow& flow = s.flow;
  if (flow.blocks.size() > 1 || !flow.targets.empty()) FlowCheck(s).run();
  flow.blocks.clear();
  flow.targets.clear();
  flow.uses.clear();
  flow.phis.clear();
}

}  // namespace whittle::spirv::validation
