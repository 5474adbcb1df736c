#pragma once

namespace whittle::spirv {

struct ReadOptions {
  /// Accept what HLSL front ends leave for legalization: pointers whose storage classes disagree,
  /// and stores between structs that only look alike.
  bool relaxed_types = false;
};

}  // namespace whittle::spirv
