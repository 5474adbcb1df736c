#pragma once

#include <cstdint>

namespace whittle::spirv {

struct ReadOptions {
  /// Accept what HLSL front ends leave for legalization: pointers whose storage classes disagree,
  /// and stores between structs that only look alike.
  bool relaxed_types = false;
  /// The validator has passed the binary by all its rules, so the types and the dominance of the
  /// operands need no second check.
  bool is_validated = false;
  /// For instructions; see `with_enough_room`.
  uint32_t least_room = 0;
};

}  // namespace whittle::spirv
