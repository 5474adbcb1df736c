#pragma once

#include "sil/autodiff/editing.h"

/// The SIMD types of Float and Double. swiftc inlines their arithmetic as loops over the lanes, so
/// differentiation mostly sees lanes being moved.
namespace whittle::sil::autodiff {

/// `SIMD3<T>` and the like, of any scalar; or the address of one.
bool is_simd(Type type);
/// `SIMD3<Double>`, the `Double.SIMD4Storage` inside it, or the builtin inside that; the same for
/// other sizes and for Float; or the address of one of these.
bool is_vector(Type type);

/// Takes a vector apart into Floats or Doubles, without the padding of a `SIMD3`.
Values extract_lanes(Builder& builder, Value* vector);
/// Lanes past the given ones are zero.
Value* make_vector(Builder& builder, Type type, const Values& lanes);

}  // namespace whittle::sil::autodiff
