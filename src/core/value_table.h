#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/compiler.h"
#include "support/small_vector.h"

namespace whittle::core {

/// Folds one word into a running hash.
constexpr uint32_t hash_word(uint32_t hash, uint32_t word) {
  constexpr uint32_t kGoldenRatio = 0x9E3779B1;
  return (std::rotl(hash, 13) ^ word) * kGoldenRatio;
}

/// Value numbering: the leader of each class of equal expressions.
///
/// The table stores only handles and hashes; the client compares its own instructions. Entries are
/// never removed. A client that finds a leader which does not dominate either moves that leader or
/// overwrites it, which in dominator-tree order loses nothing. `Value{}` means "no value".
template <typename Value>
class ValueTable {
 public:
  /// Forgets everything and makes room for about `expected` entries.
  void reset(size_t expected) {
    slots_.assign(std::bit_ceil(std::max(2 * expected, kMinSlots)), Slot{});
    shift_ = 32 - std::countr_zero(slots_.size());
    size_ = 0;
  }

  /// The entry for which `equal(entry)` holds, or else a new one that holds `Value{}` and that the
  /// caller may fill. The reference lasts until the next call.
  template <typename Equal>
  Value& leader(uint32_t hash, const Equal& equal) {
    if (2 * size_ >= slots_.size()) grow();
    Slot& slot = slots_[probe(hash, equal)];
    if (slot.value == Value{}) {
      slot.hash = hash;
      ++size_;
    }
    return slot.value;
  }

  /// The entry for which `equal(entry)` holds, or `Value{}`.
  template <typename Equal>
  Value find(uint32_t hash, const Equal& equal) const {
    return slots_.empty() ? Value{} : slots_[probe(hash, equal)].value;
  }

 private:
  static constexpr size_t kMinSlots = 16;

  struct Slot {
    uint32_t hash = 0;
    Value value{};
  };

  template <typename Equal>
  size_t probe(uint32_t hash, const Equal& equal) const {
    const size_t mask = slots_.size() - 1;
    for (size_t index = hash >> shift_;; index = (index + 1) & mask) {
      const Slot& slot = slots_[index];
      if (slot.value == Value{} || (slot.hash == hash && equal(slot.value))) return index;
    }
  }

  WHITTLE_NOINLINE void grow() {
    const auto old = std::move(slots_);
    reset(old.size());
    for (const Slot& slot : old) {
      if (slot.value == Value{}) continue;
      slots_[probe(slot.hash, [](Value) { return false; })] = slot;
      ++size_;
    }
  }

  SmallVector<Slot, 256> slots_;
  size_t size_ = 0;
  int shift_ = 0;
};

}  // namespace whittle::core
