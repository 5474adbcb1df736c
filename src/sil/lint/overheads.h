#pragma once

#include <vector>

#include "sil/lint/loops.h"

/// The rules for work of constant cost that an innermost loop repeats: retains, exclusivity checks
/// and allocations.
namespace whittle::sil::lint {

class Overheads {
 public:
  explicit Overheads(Rules rules) : rules_(rules) {}

  /// Looks at one loop of optimized SIL.
  void search(Program& program, const Goal& loop);
  /// One for each line and rule.
  std::vector<Finding> findings() const;

 private:
  struct OnLine {
    PlaceInLoop where;
    Overhead::Kind kind;
    uint32_t count;
    uint32_t loop_depth;
  };

  Rules rules_;
  std::vector<OnLine> found_;
};

}  // namespace whittle::sil::lint
