#pragma once

// Regrouping of integer operations, whose wrapping arithmetic is associative. Floats keep their
// order.

#include "spirv/analysis/census.h"
#include "spirv/simplify/builder.h"

namespace whittle::spirv {

/// During the walk, regroups a commuting instruction around a value that exists already. Returns
/// what replaces it, or none if it stays, perhaps with other operands.
///
///   t = b + c;  (a + b) + c   =>   t + a          t = x * k;  (x + 1) * k   =>   t + k
Id reuse_partial_result(Builder& builder, Inst& inst);

/// Where nothing else uses the inner operations, gathers their constants or their common factor.
///
///   (x + 1) + (y + 2)   =>   (x + y) + 3          a * x + a * y   =>   a * (x + y)
bool gather_operands(Context& context, Function& function, const Census& census);

}  // namespace whittle::spirv
