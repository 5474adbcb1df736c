#pragma once

#include "core/value_table.h"
#include "spirv/context.h"
#include "spirv/ir/slots.h"

namespace whittle::spirv {

/// Finds the leader of an instruction during a forward walk: an earlier one that computes the same.
/// It hoists a leader that stands in another branch.
///
///   if c { a = x * y } else { b = x * y }   =>   a = x * y;  if c { } else { }
///
/// A leader serves if its arm is still open. One in a closed arm moves to just before the region,
/// provided that running it there is harmless or was going to happen anyway, and that the region
/// does not come to hold too many registers for such values.
///
/// The walk numbers the straight runs of code, the blocks, in their order. Two loads are equal only
/// in the same state of memory, and two phis only at the same label.
class ValueNumbering {
 public:
  explicit ValueNumbering(const Context& context) : context_(context), module_(context.module) {}

  void reset(size_t expected_values);

  uint32_t block() const { return static_cast<uint32_t>(arm_of_block_.size()) - 1; }
  uint32_t block_of(Id value) const {
    return module_[value].is_global ? 0 : module_[value].get(slot::kBlock);
  }

  using ArmIndex = uint32_t;
  /// Enters an arm of the region that `opener` begins at the end of `opener_block`.
  ArmIndex open_arm(Id opener, uint32_t opener_block);
  void close_arm();
  /// The closed arm's code now stands directly in the current one.
  void adopt(ArmIndex arm) { arms_[arm].host = current_; }
  /// Notes that control may not get from the code so far to the code that follows.
  void note_escape() { last_escape_ = block() + 1; }

  /// The leader that replaces `id`, or else `id`.
  Id number(Id id);
  /// An instruction equal to `wanted` that has run on every path to here, or none.
  Id find_available(const Inst& wanted);

  /// For a value that goes into a variable that nothing reads, and so is probably dead. As a leader
  /// it would come to life, and hold registers from an earlier point than in the input.
  void discard(Id value);
  /// Whether a discarded value had a twin. If it proves to be live, the next walk merges the two.
  bool has_passed_over_leader() const { return has_passed_over_leader_; }

 private:
  struct Arm {
    Id opener;
    uint32_t opener_block = 0;
    ArmIndex parent = 0;
    ArmIndex host = 0;   ///< Itself, until another arm adopts it.
    uint32_t loops = 0;  ///< How many stand around its code.
    bool is_open = true;
    /// What was hoisted out of this arm, and so is held through the whole region.
    uint32_t hoisted_registers = 0;
  };

  ArmIndex host_of(ArmIndex arm);
  bool hoist(Id leader, ArmIndex arm);
  bool reserve_registers(const Inst& leader, Arm& place) const;

  const Context& context_;
  Module& module_;
  core::ValueTable<Id> table_;
  SmallVector<Arm, 24> arms_;
  SmallVector<ArmIndex, 48> arm_of_block_;
  ArmIndex current_ = 0;
  uint32_t last_escape_ = 0;
  bool stays_in_block_ = false;
  bool has_passed_over_leader_ = false;
};

}  // namespace whittle::spirv
