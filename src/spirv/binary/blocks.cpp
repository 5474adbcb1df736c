#include "spirv/binary/blocks.h"

#include "spirv/ir/types.h"

namespace whittle::spirv {

void Blocks::begin(const Function& function) {
  body_ = function.body;
  first_serial_ = ++current_serial_;
  blocks_.clear();
  uses_.clear();
}

void Blocks::add_label(Id label) {
  if (is_open_) decoder_.fail("the block before has no terminator");
  is_open_ = true;
  blocks_.push_back({.label = module_.append(body_, label)});
  current_serial_ = first_serial_ + size() - 1;
  module_[label].set(slot::kBlockSerial, current_serial_);
}

void Blocks::add(Id id) {
  Inst& inst = module_[id];
  if (!is_open_) {
    // Debug information may stand among the parameters; it describes nothing there.
    if (inst.op == Op::DebugInst) return;
    decoder_.fail("it stands outside a block");
  }
  Block& block = blocks_.back();
  // LLVM's translator may put a loop's test between the merge instruction and the branch.
  const bool is_late = module_.is_kernel && module_.op(block.merge) == Op::LoopMerge &&
                       !is_terminator(inst.op) && !Merge::matches(inst.op);
  if (block.merge && !is_late) {
    const Op branch = module_.op(block.merge) == Op::LoopMerge ? Op::Branch : Op::Switch;
    if (inst.op != branch && inst.op != Op::BranchConditional) {
      decoder_.fail("a merge instruction must be followed by its branch");
    }
  }
  if (inst.op == Op::Phi) {
    // OpenCL's debug information may stand among phis, where nothing can in the IR.
    while (module_.op(module_.prev(body_)) == Op::DebugInst) module_.unlink(module_.prev(body_));
    const Op before = module_.op(module_.prev(body_));
    if ((before != Op::Label && before != Op::Phi) || size() == 1) {
      decoder_.fail("a phi must open a block other than the first");
    }
  } else if (inst.op == Op::SelectionMerge || inst.op == Op::LoopMerge) {
    block.merge = id;
  } else if (is_terminator(inst.op)) {
    block.terminator = id;
    is_open_ = false;
  }
  inst.set(slot::kBlockSerial, current_serial_);
  module_.insert_before(is_late ? block.merge : body_, id);
}

void Blocks::use_from_other_block(Id value, const Id* operands) {
  if (serial_of(value) < first_serial_) {
    decoder_.fail(decoder_.spell(value) + " belongs to another function");
  }
  uses_.push_back({value, size() - 1, operands});
}

core::Node Blocks::target(Id label, const Inst& user) const {
  if (module_.op(label) != Op::Label || serial_of(label) < first_serial_) {
    decoder_.fail_at(user.operands, decoder_.spell(label) + " is no block of this function");
  }
  if (node_of(label) == core::Graph::kEntry && user.op != Op::Phi) {
    decoder_.fail_at(user.operands, "a function's first block cannot be a target");
  }
  return node_of(label);
}

void Blocks::finish() {
  if (is_open_) decoder_.fail("the last block has no terminator");
  if (size() == 1 && terminator(core::Graph::kEntry).targets().empty()) return;

  graph_.reset(size());
  for (core::Node node = 0; node < size(); ++node) {
    for (Id id : {blocks_[node].merge, blocks_[node].terminator}) {
      const Inst& inst = module_[id];
      for (uint32_t i = first_label_operand(inst); i < inst.count && !inst.is_literal(i); ++i) {
        const core::Node successor = target(inst[i], inst);
        if (is_terminator(inst.op)) graph_.add_edge(node, successor);
      }
    }
  }
  graph_.finish();
  dominators_.compute(graph_);
  if (!trusts_dominance_) {
    for (const Use& use : uses_) check_dominance(use);
  }
  listed_by_.assign(size(), {});
  for (core::Node node = 0; node < size(); ++node) {
    for (Id phi : phis(module_, blocks_[node].label)) check_phi(phi, node);
  }
}

bool Blocks::has_several_ways_in(core::Node block) const {
  if (graph_.predecessors(block).size() < 2) return false;
  core::Node first = core::kNone;
  for (core::Node from : graph_.predecessors(block)) {
    // This also passes over unreachable blocks, which everything dominates.
    if (dominators_.dominates(block, from) || from == first) continue;
    if (std::exchange(first, from) != core::kNone) return true;
  }
  return false;
}

void Blocks::check_dominance(const Use& use) const {
  if (dominators_.dominates(node_of(use.value), use.node)) return;
  decoder_.fail_at(use.operands, "the definition of " + decoder_.spell(use.value) +
                                     " does not dominate this use");
}

void Blocks::check_phi(Id id, core::Node node) {
  Inst& phi = module_[id];
  const auto fail = [&](const std::string& cause) { decoder_.fail_at(phi.operands, cause); };
  if (phi.count % 2 != 0) fail("operands are missing");
  if (module_.op(phi.type) == Op::TypeVoid) fail("a phi cannot be void");
  for (uint32_t i = 0; i < phi.count; i += 2) {
    const Id value = phi.operand(i) = module_.resolve(phi[i]);
    const core::Node parent = target(phi[i + 1], phi);
    listed_by_[parent] = id;
    if (module_.op(value) == Op::Nop) fail(decoder_.spell(value) + " is not defined");
    if (module_.type_of(value) != phi.type || module_.op(value) == Op::Function) {
      fail(decoder_.spell(value) + " has another type than the phi");
    }
    if (module_[value].is_global) continue;
    if (serial_of(value) < first_serial_) {
      fail(decoder_.spell(value) + " belongs to another function");
    }
    check_dominance({value, parent, phi.operands});
  }
  for (core::Node predecessor : graph_.predecessors(node)) {
    if (listed_by_[predecessor] != id) {
      fail("no value is given for block " + decoder_.spell(blocks_[predecessor].label));
    }
  }
}

}  // namespace whittle::spirv
