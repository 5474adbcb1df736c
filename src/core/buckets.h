#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/small_vector.h"

namespace whittle::core {

/// Lists of items under dense keys, in two flat arrays. Add every pair, call `finish`, then read.
/// A list keeps the order in which its items were added.
template <typename Item>
class BucketsOf {
 public:
  void clear() { pairs_.clear(); }
  void add(uint32_t key, Item item) { pairs_.push_back({key, item}); }

  /// Every key that was added is below `key_count`.
  void finish(size_t key_count) {
    starts_.assign(key_count + 1, 0);
    for (const Pair& pair : pairs_) ++starts_[pair.key];
    for (size_t key = 1; key <= key_count; ++key) starts_[key] += starts_[key - 1];
    items_.resize(pairs_.size());
    for (size_t i = pairs_.size(); i-- > 0;) items_[--starts_[pairs_[i].key]] = pairs_[i].item;
  }

  size_t key_count() const { return starts_.size() - 1; }
  std::span<const Item> operator[](uint32_t key) const {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }

 private:
  struct Pair {
    uint32_t key;
    Item item;
  };

  SmallVector<Pair, 32> pairs_;
  SmallVector<uint32_t, 32> starts_;
  SmallVector<Item, 32> items_;
};

using Buckets = BucketsOf<uint32_t>;

}  // namespace whittle::core
