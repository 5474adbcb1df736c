#pragma once

#include <array>

#include "spirv/analysis/pointers.h"
#include "spirv/simplify/builder.h"

namespace whittle::spirv {

/// A bit for each writable Memory.
using MemorySet = uint8_t;
inline constexpr MemorySet kAllMemory = (1U << kWritableMemories) - 1;

constexpr MemorySet memory_bit(Memory memory) {
  return (1U << static_cast<uint8_t>(memory)) & kAllMemory;
}

/// The memories that an instruction with effects may change.
MemorySet written_memories(const Context& context, const Inst& inst);

/// Forwards stores to loads, merges loads, and removes overwritten stores during a forward walk.
///
///   store p, a;  x = load p;  store p, b   =>   store p, b;  with x = a
///
/// The state of each memory is the last instruction or label that may have changed it. A store
/// keeps the state before it, so a load can look past stores to other places.
class MemoryTracker {
 public:
  using State = std::array<Id, kWritableMemories>;

  explicit MemoryTracker(Builder& builder) : builder_(builder), module_(builder.module) {}

  /// Forgets everything, before a walk.
  void reset() {
    state_ = {};
    lane_loads_.clear();
  }
  const State& state() const { return state_; }
  void set_state(const State& state) { state_ = state; }
  /// Keeps what holds on this edge into `label` too.
  void join(const State& edge, Id label);
  void clobber(MemorySet memories, Id cause);
  /// For an instruction that may read any memory, or end the invocation.
  void note_effect() {
    last_read_ = state_;
    lane_loads_.clear();
  }

  /// The value that replaces the load, or the load itself.
  Id visit_load(Id id);
  void visit_store(Id id);

 private:
  /// A load of one lane of read-only memory, and the pointer to its vector.
  struct LaneLoad {
    Id load;
    Id vector;
    uint32_t lane;
  };

  Id visit_read_only_load(Id id);
  Id stored_part(const Inst& store, Id pointer);
  Id load_through_vector(Id id);
  void widen_lane_loads(Id vector, Id reader);
  void remove_hidden_store(Id id);
  void remove_overwritten_store(const Inst& store, size_t memory);

  Builder& builder_;
  Module& module_;
  State state_{};
  /// The state in which each memory was last really read.
  State last_read_{};
  /// Those since the last effect, which a later load of the last lane may yet widen.
  SmallVector<LaneLoad, 16> lane_loads_;
};

}  // namespace whittle::spirv
