#pragma once

// The part of composites.h that follows single lanes.

#include "spirv/ir/lanes.h"
#include "spirv/simplify/builder.h"

namespace whittle::spirv {

/// Makes an insert, construct or shuffle take its lanes straight from their sources, with the one
/// instruction that leaves most of the chain dead.
Id rebuild_vector(Builder& builder, Inst& inst);

/// Makes a plain extract or insert of a dynamic one whose index is a constant.
Id fix_dynamic_lane(Builder& builder, const Inst& inst);

/// Multiplies by the scalar that one factor repeats.
///
///   v * construct(s, s, s)   =>   VectorTimesScalar v, s
Id multiply_by_scalar(Builder& builder, const Inst& inst);

/// A dot product with an axis is one lane, and one with zero is zero.
Id dot_with_axis(Builder& builder, const Inst& inst);

/// A constant condition makes a shuffle; one that is the same in all lanes needs no vector.
Id simplify_vector_select(Builder& builder, Inst& inst);

}  // namespace whittle::spirv
