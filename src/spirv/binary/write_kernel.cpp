#include "spirv/binary/write_kernel.h"

#include "spirv/binary/kernel_blocks.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

class KernelWriter {
 public:
  KernelWriter(const Module& module, Encoder& encoder, const Function& function, uint32_t entry)
      : module_(module), out_(encoder), blocks_(module, function), labels_(blocks_.size()) {
    labels_.front() = entry;
  }

  void write() {
    for (core::Node node = 0; node < blocks_.size(); ++node) {
      if (blocks_[node].head == node) write_run(node);
    }
  }

 private:
  using Block = KernelBlocks::Block;

  uint32_t label_of(core::Node node) {
    uint32_t& label = labels_[blocks_[blocks_.resolve(node)].head];
    if (label == 0) label = out_.fresh_id();
    return label;
  }

  void write_run(core::Node head) {
    if (head != core::Graph::kEntry) {
      out_.write(Op::Label, {label_of(head)});
      out_.forget_location();
      if (blocks_[head].label) write_phis(blocks_[head]);
    }
    const Block* block = &blocks_[head];
    for (write_code(*block); block->continued_by != core::kNone; write_code(*block)) {
      block = &blocks_[block->continued_by];
    }
    const Id location = module_[block->terminator].location;
    if (location) out_.locate(location, /*in_code=*/true);
    if (blocks_[head].has_loop_hint) write_loop_hint(head);
    write_terminator(*block);
  }

  void write_phis(const Block& block) {
    size_t index = 0;
    for (Id phi : phis(module_, block.label)) {
      words_ = {out_.number(module_.type_of(phi)), out_.number(phi)};
      for (const KernelBlocks::Incoming& edge : block.incoming) {
        if (edge.from == core::kNone) continue;
        words_.push_back(out_.number(edge.values[index]));
        words_.push_back(label_of(edge.from));
      }
      out_.define(phi);
      write_words(Op::Phi);
      ++index;
    }
  }

  void write_code(const Block& block) {
    if (block.is_loop_header) return;
    for (Id id : module_.between(block.before_code, block.terminator)) {
      out_.locate(module_[id].location, /*in_code=*/true);
      out_.write(id);
    }
  }

  void write_loop_hint(core::Node node) {
    const Block& header = blocks_[node];
    if (blocks_.needs_loop_merges()) {
      const auto back_edge = std::ranges::find_if(header.incoming, [&](const auto& edge) {
        return edge.from != core::kNone && edge.from >= node;
      });
      words_ = {label_of(blocks_.merge_of(header.label)), label_of(back_edge->from)};
    }
    add_literals(module_[header.label].args());
    write_words(blocks_.needs_loop_merges() ? Op::LoopMerge : Op::LoopControlINTEL);
  }

  void write_terminator(const Block& block) {
    if (block.successors == 0) return out_.write(block.terminator);
    if (block.successors == 1) return out_.write(Op::Branch, {label_of(block.targets.front())});
    const Inst& inst = module_[block.terminator];
    if (blocks_.has_selection_hint(block)) {
      out_.write(Op::SelectionMerge,
                 {label_of(blocks_.merge_of(block.terminator)), inst.control()});
    }
    if (inst.op == Op::Cases) return write_switch(block);
    words_ = {out_.number(inst.condition()), label_of(block.targets.front()),
              label_of(block.targets.back())};
    if (inst.op == Op::If) add_literals(IfRegion(module_, block.terminator).weights());
    write_words(Op::BranchConditional);
  }

  void write_switch(const Block& block) {
    const CasesRegion cases(module_, block.terminator);
    const uint32_t size = cases.words_per_literal();
    const auto is_default = [&](core::Node arm) { return module_[blocks_[arm].label].is_default; };
    const uint32_t otherwise = label_of(*std::ranges::find_if(block.targets, is_default));
    words_ = {out_.number(cases.selector()), otherwise};
    for (core::Node arm : block.targets) {
      if (label_of(arm) == otherwise) continue;
      const std::span<const Id> literals = module_[blocks_[arm].label].args();
      for (size_t at = 0; at < literals.size(); at += size) {
        add_literals(literals.subspan(at, size));
        words_.push_back(label_of(arm));
      }
    }
    write_words(Op::Switch);
  }

  void add_literals(std::span<const Id> literals) {
    for (Id word : literals) words_.push_back(word.index);
  }

  void write_words(Op op) {
    std::ranges::copy(words_, out_.begin(op, words_.size()));
    words_.clear();
  }

  const Module& module_;
  Encoder& out_;
  const KernelBlocks blocks_;
  std::vector<uint32_t> labels_;
  /// The operands of the instruction in hand.
  std::vector<uint32_t> words_;
};

}  // namespace

void write_kernel_body(const Module& module, Encoder& encoder, const Function& function,
                       uint32_t entry) {
  KernelWriter(module, encoder, function, entry).write();
}

}  // namespace whittle::spirv
