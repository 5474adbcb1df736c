#pragma once

#include <optional>

#include "spirv/stages/accesses.h"

namespace whittle::spirv {

/// What the next stage finds in one lane of an output.
struct OutputValue {
  /// Its bits, if nothing else is ever stored. A lane that is never written is undefined, and
  /// counts as zero.
  std::optional<uint64_t> constant;
  /// Lanes with the same number always hold the same bits. `kNoIndex` if nothing is known.
  uint32_t number = kNoIndex;
};

/// For each lane. Two are equal if they get the same values at the same vertices in each stretch of
/// code, so it does not matter which paths run, or where vertices are emitted.
std::vector<OutputValue> find_output_values(const Varyings& outputs, const VaryingUses& uses);

}  // namespace whittle::spirv
