#pragma once

#include <vector>

#include "sil/lint/loops.h"

/// The rule `buffer-copy-in-loop`: which of the copies on a walk make a loop slow.
namespace whittle::sil::lint {

/// How the buffers that one mutation copies on successive trips are related.
enum class Recurrence : uint8_t {
  Carried,    ///< Each comes from the copy of an earlier trip.
  Replaced,   ///< Each is another one, for which its copy is then stored back.
  Invariant,  ///< It is always the same one, and the copy is thrown away.
};

struct SlowCopy {
  PlaceInLoop where;
  Recurrence recurrence = Recurrence::Carried;
  Size size = Size::Unknown;
  const Container* container = nullptr;
  Stack shared_at;
  uint32_t loop_depth = 1;
};

/// Appends those of one loop of optimized SIL.
void find_slow_copies(Program& program, const Goal& loop, std::vector<SlowCopy>& found);

/// Leaves one for each line, and none that only calls a loop which has its own.
void merge_slow_copies(std::vector<SlowCopy>& copies);

}  // namespace whittle::sil::lint
