#pragma once

#include <array>
#include <compare>
#include <map>
#include <memory>
#include <vector>

#include "cli/outcome.h"

namespace whittle::cli {

/// Keeps the modules of a run that a reader most wants to look into: the largest, the slowest and
/// those that gained least. Its memory is bounded, however many it sees.
class Shortlist {
 public:
  /// Equal for modules with the same input and the same output, which share one place.
  struct Key {
    std::array<size_t, 4> hashes_and_sizes;
    auto operator<=>(const Key&) const = default;
  };
  struct Entry {
    Key key;
    std::shared_ptr<const Binaries> binaries;
    std::vector<spirv::Remark> remarks;
  };

  /// The outcome must have its binaries.
  Key add(const Outcome& outcome);
  /// The first of each ranking, then the second of each, and so on, without repeats.
  std::vector<const Entry*> best_first() const;

 private:
  /// A higher score comes first, and among equal ones the earlier module.
  using Rank = std::pair<double, size_t>;
  struct Ranking {
    std::map<Rank, std::shared_ptr<const Entry>> entries;
    std::map<Key, Rank> ranks;
    uint64_t bytes = 0;

    void add(Rank rank, const std::shared_ptr<const Entry>& entry);
    void remove(Rank rank);
  };

  std::array<Ranking, 3> rankings_;
  size_t count_ = 0;
};

}  // namespace whittle::cli
