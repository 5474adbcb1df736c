#pragma once

#include "spirv/stages/varyings.h"

namespace whittle::spirv {

/// Which output feeds which input, lane by lane. A lane without a counterpart has `kNoIndex`.
struct LaneMatch {
  std::vector<uint32_t> source_of_input;
  std::vector<uint32_t> reader_of_output;
  /// False if variables of one side overlap, so that the two lists say nothing.
  bool is_understood = true;
};

/// Pairs lanes by location and component, as drivers do. So an output may be a longer vector than
/// its input, and one side may have a block where the other has loose variables.
///
/// Throws an Error that names the location and both types if an input and an output disagree, or if
/// an input that is read has no output. A variable that shares locations with one whose size is
/// unknown becomes opaque.
LaneMatch match_lanes(Varyings& outputs, Varyings& inputs);

}  // namespace whittle::spirv
