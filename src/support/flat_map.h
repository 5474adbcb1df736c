#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "support/compiler.h"

namespace whittle {

/// A hash map from numbers. Its entries stay in the order of their insertion, so unlike with
/// std::unordered_map, no result can depend on the hash or on the standard library.
///
/// An insertion may move the values.
template <std::unsigned_integral Key, typename Value>
class FlatMap {
 public:
  size_t size() const { return entries_.size(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

  void clear() {
    entries_.clear();
    slots_.clear();
  }

  /// Null if the key has no value.
  const Value* find(Key key) const {
    const uint32_t entry = entries_.empty() ? kFree : slots_[slot_of(key)];
    return entry == kFree ? nullptr : &entries_[entry].second;
  }

  bool contains(Key key) const { return find(key) != nullptr; }

  /// Returns false, and changes nothing, if the key has a value already.
  bool insert(Key key, Value value = {}) {
    const size_t old_size = size();
    find_or_insert(key, std::move(value));
    return size() != old_size;
  }

  Value& find_or_insert(Key key, Value value) {
    if (2 * entries_.size() >= slots_.size()) grow();
    uint32_t& entry = slots_[slot_of(key)];
    if (entry == kFree) {
      entries_.emplace_back(key, std::move(value));
      entry = static_cast<uint32_t>(entries_.size() - 1);
    }
    return entries_[entry].second;
  }

  Value& operator[](Key key) { return find_or_insert(key, {}); }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;
  static constexpr size_t kMinSlots = 16;

  /// The slot that holds the key, or else the free one where it belongs.
  size_t slot_of(Key key) const {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    auto slot = static_cast<size_t>(key * kGoldenRatio >> (64 - std::countr_zero(slots_.size())));
    while (slots_[slot] != kFree && entries_[slots_[slot]].first != key) {
      slot = (slot + 1) & (slots_.size() - 1);
    }
    return slot;
  }

  WHITTLE_NOINLINE void grow() {
    slots_.assign(std::max(2 * slots_.size(), kMinSlots), kFree);
    entries_.reserve(slots_.size() / 2);
    for (uint32_t entry = 0; entry < entries_.size(); ++entry) {
      slots_[slot_of(entries_[entry].first)] = entry;
    }
  }

  std::vector<std::pair<Key, Value>> entries_;
  std::vector<uint32_t> slots_;  ///< Places in `entries_`. At most half are taken.
};

template <typename Key>
using FlatSet = FlatMap<Key, std::monostate>;

}  // namespace whittle
