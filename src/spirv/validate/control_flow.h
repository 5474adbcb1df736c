#pragma once

#include "core/dominators.h"
#include "support/small_vector.h"

namespace whittle::spirv::validation {

struct State;

/// The blocks of the function that is being checked. A block's node is its index here.
struct ControlFlow {
  struct Block {
    uint32_t label;
    uint32_t merge_word = 0;  ///< Of its OpSelectionMerge or OpLoopMerge; zero for none.
    uint32_t exit_word = 0;   ///< Of its terminator.
    uint32_t first_target = 0;
    uint32_t target_count = 0;
    core::Node merge = core::kNone;
    core::Node continue_target = core::kNone;  ///< Only loop headers have one.

    bool is_loop() const { return continue_target != core::kNone; }
  };

  /// A value that a block uses and another block defines.
  struct Use {
    uint32_t id;
    core::Node definer;
    core::Node user;
    uint32_t word;
  };

  struct Phi {
    uint32_t word;
    core::Node node;
  };

  Block& last() { return blocks.back(); }
  void add_use(uint32_t id, core::Node definer, uint32_t word) {
    uses.push_back({id, definer, static_cast<core::Node>(blocks.size() - 1), word});
  }
  /// Where a block's terminator may branch, in the order of its operands.
  std::span<const core::Node> successors(core::Node node) const {
    return {targets.data() + blocks[node].first_target, blocks[node].target_count};
  }

  SmallVector<Block, 24> blocks;
  /// Ids while the function is read, and nodes once it has ended.
  SmallVector<uint32_t, 32> targets;
  SmallVector<Use, 32> uses;
  SmallVector<Phi, 8> phis;

  /// The branches, and an edge from each header to its merge block and continue target.
  core::Graph structural_graph;
  core::Dominators structural_dominators;
};

/// Checks the branches, phis and dominance of the function that has just ended.
void check_control_flow(State& s);
/// The rules of "Structured Control Flow". The structural graph and its dominators are known.
void check_structure(State& s);

}  // namespace whittle::spirv::validation
