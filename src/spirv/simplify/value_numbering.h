#pragma once

#include "core/value_table.h"
#include "spirv/context.h"

namespace whittle::spirv {

/// Finds the earlier twin of an instruction during a forward walk, and hoists a twin that stands
/// in another branch.
///
///   if c { a = x * y } else { b = x * y }   =>   a = x * y;  if c { } else { }
///
/// A twin serves if its arm is still open. One in a closed arm moves to just before the region,
/// provided that running it there is harmless or was going to happen anyway, and that the region
/// does not come to hold too many registers for such values.
///
/// The walk numbers the straight runs of code, the blocks, and keeps each value's in its `scratch`.
/// Loads and phis are twins only with equal `cache`: their state of memory, or their label.
class ValueNumbering {
 public:
  explicit ValueNumbering(const Context& context) : context_(context), module_(context.module) {}

  void reset(size_t expected_values);

  uint32_t block() const { return static_cast<uint32_t>(arm_of_block_.size()) - 1; }
  uint32_t block_of(Id value) const {
    return module_[value].is_global ? 0 : module_[value].scratch;
  }

  using ArmIndex = uint32_t;
  /// Enters an arm of the region that `opener` begins at the end of `opener_block`.
  ArmIndex open_arm(Id opener, uint32_t opener_block);
  void close_arm();
  /// The closed arm's code now stands directly in the current one.
  void adopt(ArmIndex arm) { arms_[arm].host = current_; }
  /// Notes that control may not get from the code so far to the code that follows.
  void note_escape() { last_escape_ = block() + 1; }

  /// The twin that replaces `id`, or else `id`.
  Id number(Id id);
  /// An instruction equal to `wanted` that has run on every path to here, or none.
  Id find_available(const Inst& wanted);

 private:
  struct Arm {
    Id opener;
    uint32_t opener_block = 0;
    ArmIndex parent = 0;
    ArmIndex host = 0;  ///< Itself, until another arm adopts it.
    bool is_open = true;
    /// What was hoisted out of this arm, and so is held through the whole region.
    uint32_t hoisted_registers = 0;
  };

  ArmIndex host_of(ArmIndex arm);
  bool hoist(Id twin, ArmIndex arm);
  bool reserve_registers(const Inst& twin, Arm& place) const;

  const Context& context_;
  Module& module_;
  core::ValueTable<Id> table_;
  SmallVector<Arm, 24> arms_;
  SmallVector<ArmIndex, 48> arm_of_block_;
  ArmIndex current_ = 0;
  uint32_t last_escape_ = 0;
};

}  // namespace whittle::spirv
