#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace whittle::core {

/// Union-find over the numbers below a count, each of which starts in a set of its own.
class DisjointSets {
 public:
  explicit DisjointSets(size_t count = 0) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  /// The member that stands for the whole set.
  size_t leader(size_t member) {
    while (parents_[member] != member) {
      parents_[member] = parents_[parents_[member]];
      member = parents_[member];
    }
    return member;
  }

  void join(size_t a, size_t b) {
    const size_t kept = leader(a);
    parents_[leader(b)] = kept;
  }

 private:
  std::vector<size_t> parents_;
};

}  // namespace whittle::core
