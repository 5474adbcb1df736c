#pragma once

#include "check/interface.h"

namespace whittle::check {

/// A field whose value differs between two runs.
struct Mismatch {
  BlockIndex block;
  Field field;
};

/// Whether two values of a field agree. Integers have to be equal. Floats may be apart by
/// `tolerance` times the larger of them and 1; 16-bit floats by 100 times that. Unless the
/// tolerance is zero, anything agrees with an `expected` that is NaN or infinite.
bool agree_at(const Mismatch& place, const Memory& expected, const Memory& actual,
              double tolerance);

/// Every compared field that does not agree, in order.
std::vector<Mismatch> find_mismatches(const Interface& interface, const Memory& expected,
                                      const Memory& actual, double tolerance);

/// Whether rounding can account for a mismatch, given what the reference computes from `nearby`
/// inputs: it has to move by a part of the tolerance, and by a part of the mismatch.
bool is_within_rounding(const Mismatch& place, const Memory& expected, const Memory& actual,
                        const Memory& nearby, double tolerance);

/// Whether a run has changed any field to a value that another could disagree with.
bool has_written(const Interface& interface, const Memory& inputs, const Memory& outputs);

/// Whether a run has changed any pixel of a color or depth target.
bool has_drawn(const Interface& interface, const Memory& inputs, const Memory& outputs);

/// The place and both values, such as "set 0, binding 1, offset 8: 3 against 4".
std::string describe(const Interface& interface, const Mismatch& mismatch, const Memory& expected,
                     const Memory& actual);

}  // namespace whittle::check
