#pragma once

#include <cstdint>
#include <vector>

#include "core/operation.h"

namespace whittle::core {

// What can be said of an operation of up to 64 bits when its operand at `position` is unknown and
// the other one is `other`. Both functions append to `values`, and return false where they would
// need about `limit` values or more.

/// Values of the unknown operand that between them give every possible result:
/// for `x & 5` they are 0, 1, 4 and 5.
bool sample_operand(Operation operation, uint32_t position, uint64_t other, uint32_t limit,
                    std::vector<uint64_t>& values);

/// Every value of the unknown operand for which an ordering comparison gives `result`:
/// for `x < 3` and true they are 0, 1 and 2.
bool solve_comparison(Operation operation, uint32_t position, uint64_t other, bool result,
                      uint32_t limit, std::vector<uint64_t>& values);

}  // namespace whittle::core
