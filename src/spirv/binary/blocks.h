#pragma once

#include "core/dominators.h"
#include "spirv/binary/branches.h"
#include "spirv/binary/decoder.h"
#include "support/compiler.h"

namespace whittle::spirv {

/// Collects a function's blocks as they are read, and checks its branches, phis and dominance.
/// The body that it leaves is still SPIR-V's own blocks.
class Blocks {
 public:
  struct Block {
    Id label;
    Id merge;  ///< Its OpSelectionMerge or OpLoopMerge, if any.
    Id terminator;
  };

  Blocks(Decoder& decoder, bool trusts_dominance)
      : decoder_(decoder), module_(decoder.module()), trusts_dominance_(trusts_dominance) {}

  void begin(const Function& function);
  void add_label(Id label);
  void add(Id id);
  /// The same, for what is no phi, merge instruction, terminator or debug information.
  WHITTLE_ALWAYS_INLINE void add_code(Id id) {
    if (!is_open_ || blocks_.back().merge) [[unlikely]] {
      return add(id);
    }
    module_[id].set(slot::kBlockSerial, current_serial_);
    module_.append(body_, id);
  }
  /// A parameter or variable, which all blocks may use.
  void add_declaration(Id id) { module_[id].set(slot::kBlockSerial, first_serial_); }
  void use(Id value, const Id* operands) {
    const uint32_t serial = serial_of(value);
    if (serial != current_serial_ && serial != first_serial_) use_from_other_block(value, operands);
  }
  void finish();

  bool empty() const { return blocks_.empty(); }
  bool in_entry() const { return blocks_.size() == 1 && is_open_; }
  uint32_t size() const { return static_cast<uint32_t>(blocks_.size()); }
  const Block& operator[](core::Node node) const { return blocks_[node]; }
  Terminator terminator(core::Node node) const {
    return Terminator(module_[blocks_[node].terminator]);
  }
  /// The block that holds an instruction or label.
  core::Node node_of(Id id) const { return serial_of(id) - first_serial_; }

  /// Whether `holds(Id)` for some value that is used outside its own block, other than by a phi.
  template <typename Predicate>
  bool any_value_across_blocks(const Predicate& holds) const {
    return std::ranges::any_of(uses_, [&](const Use& use) { return holds(use.value); });
  }

  // Valid after `finish`, for a function of several blocks.
  const core::Graph& graph() const { return graph_; }
  const core::Dominators& dominators() const { return dominators_; }
  /// Whether two reachable blocks lead there, other than by back edges.
  bool has_several_ways_in(core::Node block) const;

 private:
  struct Use {
    Id value;
    core::Node node;
    const Id* operands;
  };

  uint32_t serial_of(Id id) const { return module_[id].get(slot::kBlockSerial); }
  void use_from_other_block(Id value, const Id* operands);
  core::Node target(Id label, const Inst& user) const;
  void check_dominance(const Use& use) const;
  void check_phi(Id phi, core::Node node);

  Decoder& decoder_;
  Module& module_;
  const bool trusts_dominance_;
  Id body_;
  bool is_open_ = false;
  /// Blocks are numbered through the whole module, so that a value of another function shows.
  uint32_t first_serial_ = 1;
  uint32_t current_serial_ = 1;
  SmallVector<Block, 24> blocks_;
  SmallVector<Use, 32> uses_;
  SmallVector<Id, 24> listed_by_;
  core::Graph graph_;
  core::Dominators dominators_;
};

}  // namespace whittle::spirv
