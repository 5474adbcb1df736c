#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/small_vector.h"

namespace whittle::core {

/// Lists of ids under dense keys, in two flat arrays. Add every pair, call `finish`, then read.
/// A list keeps the order in which its items were added.
class Buckets {
 public:
  void clear() { pairs_.clear(); }
  void add(uint32_t key, uint32_t item) { pairs_.push_back({key, item}); }

  /// Every key that was added is below `key_count`.
  void finish(size_t key_count) {
    starts_.assign(key_count + 1, 0);
    for (const Pair& pair : pairs_) ++starts_[pair.key];
    for (size_t key = 1; key <= key_count; ++key) starts_[key] += starts_[key - 1];
    items_.resize(pairs_.size());
    for (size_t i = pairs_.size(); i-- > 0;) items_[--starts_[pairs_[i].key]] = pairs_[i].item;
  }

  std::span<const uint32_t> operator[](uint32_t key) const {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }

 private:
  struct Pair {
    uint32_t key;
    uint32_t item;
  };

  SmallVector<Pair, 32> pairs_;
  SmallVector<uint32_t, 32> starts_;
  SmallVector<uint32_t, 32> items_;
};

}  // namespace whittle::core
