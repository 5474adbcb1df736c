#pragma once

#include "spirv/analysis/census.h"
#include "spirv/context.h"
#include "support/flat_map.h"

namespace whittle::spirv {

/// Removes what no effect depends on: values, vector lanes, stores to local variables that are
/// never read, and whole branches and loops.
///
///   v = insert x, u, 2;  out = extract v, 0   =>   out = extract u, 0
///
/// Everything starts dead. An instruction with an effect is live, and so are its operands, the
/// region around it, and the exits to a live region. Loops are taken to end, unless they plainly
/// cannot, or wait on memory that another invocation may write.
class DeadCodeRemover {
 public:
  explicit DeadCodeRemover(const Context& context) : context_(context), module_(context.module) {}

  /// Returns what is left, unless nothing was dead and so no sweep was needed.
  std::optional<Census> run(Function& function);
  /// Whether the last run changed lanes, which may let the next simplification do more.
  bool changed_lanes() const { return changed_lanes_; }

  /// A bit a lane. What is not a vector is live with any bit.
  using Demand = uint16_t;
  /// Finds what is live, and removes nothing. After it only `demand_of`, and `mark` for another
  /// function, may be called.
  void mark(const Function& function);
  Demand demand_of(Id id) const { return static_cast<Demand>(states_[id.index]); }

 private:
  static constexpr Demand kAll = 0xFFFF;

  /// In a state, above the demand: the backward walk has come by.
  static constexpr uint32_t kPassed = 1U << 16;
  /// Above that: it has been demanded more than once.
  static constexpr uint32_t kShared = 1U << 17;

  void walk_backward(const Function& function);
  void drain_worklist();
  void keep_waiting_loops();
  void keep_all_but_lanes(const Function& function);
  Id joined_region(const Inst& phi) const;
  Id enter_region(const Inst& end, Id outer);
  bool is_root(Id id, const Inst& inst, Id region);
  void demand(Id id, Demand lanes) {
    const uint32_t before = states_[id.index];
    states_[id.index] = before | lanes | ((before & kAll) != 0 ? kShared : 0);
    if ((before & kPassed) != 0 && (before | lanes) != before) worklist_.push_back(id);
  }
  void propagate(const Inst& inst, Demand lanes);
  bool propagate_lanes(const Inst& inst, Demand lanes);
  bool is_live_with(Id owner, Id id);
  Census sweep(Function& function);
  void drop_dead_lanes(Id id, Inst& inst);
  void note_dead_lanes(Id id, const Inst& inst);
  void note_altered(Id id);
  void forget_altered_vectors(const Function& function);
  bool is_live(Id id) const {
    return id.index >= states_.size() || demand_of(id) != 0 || module_[id].is_global;
  }

  const Context& context_;
  Module& module_;
  /// Between runs, zero for every instruction in a function.
  SmallVector<uint32_t, 512> states_;
  SmallVector<Id, 64> worklist_;
  IdList loops_;  ///< By the place of their End, from last to first.
  /// With debug information: the vectors that have dead lanes, and whether one of those changed.
  FlatMap<uint32_t, bool> partly_live_;
  /// How many values, stores, variables and regions the backward walk has passed that are not live.
  /// It is exact only where lanes are not tracked, since each then enters the worklist once.
  uint32_t dead_count_ = 0;
  bool tracks_lanes_ = false;
  bool changed_lanes_ = false;
};

}  // namespace whittle::spirv
