#pragma once

#include <optional>

#include "core/disjoint_sets.h"
#include "spirv/stages/accesses.h"
#include "spirv/stages/matching.h"

namespace whittle::spirv {

/// What the next stage takes in place of one lane of its inputs, if anything.
struct Substitute {
  std::optional<uint64_t> constant;
  uint32_t equal_input = kNoIndex;

  explicit operator bool() const { return constant || equal_input != kNoIndex; }
};

/// What passes between two stages, and what can become of it. Making one edits no code.
///
/// Variables that feed each other form a group. Vulkan wants the same types on both sides, so a
/// group is either left as it is declared, or *dissolved*: replaced on both sides by new variables
/// for its needed lanes, and for its needed parts that stay whole.
class Boundary {
 public:
  /// Throws an Error if the stages do not match. With `dissolves_all` it also dissolves the groups
  /// that lose nothing.
  Boundary(ShaderStage& producer, ShaderStage& consumer, bool dissolves_all);

  /// The part of the inputs that equals a part of the outputs, or `kNoIndex`.
  uint32_t input_part_for(uint32_t output_part) const;
  bool needs_any(const VaryingPart& output) const {
    return std::ranges::any_of(output.lanes(), [&](uint32_t lane) { return is_needed[lane]; });
  }
  /// Whether the next stage still has to load this lane of the outputs.
  bool is_passed_on(uint32_t output) const;
  /// Whether dissolving its variable would remove this lane of the outputs.
  bool can_go(uint32_t output) const;

  Varyings outputs;
  Varyings inputs;
  VaryingUses output_uses;
  VaryingUses input_uses;
  /// If it is not understood, the members below are empty.
  LaneMatch match;

  std::vector<Substitute> substitutes;  ///< By lane of the inputs.
  std::vector<bool> is_needed;          ///< By lane of the outputs.
  std::vector<bool> dissolves_output;   ///< By variable.
  std::vector<bool> dissolves_input;

 private:
  void pair_whole_parts();
  void find_substitutes();
  bool may_substitute(uint32_t input) const;
  void find_needed_lanes();
  bool would_nest_arrays(const Varying& output) const;
  bool must_keep_output(const Varying& varying) const;
  bool must_keep_input(const Varying& varying) const;
  bool loses_lanes(const Varying& output) const;
  void join_interleaved(core::DisjointSets& groups);
  void choose_groups(bool dissolves_all);

  /// By variable of the outputs: new variables for its parts would not fit the ones around them.
  std::vector<bool> is_entangled_;
};

}  // namespace whittle::spirv
