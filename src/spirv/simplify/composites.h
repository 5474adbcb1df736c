#pragma once

#include "spirv/simplify/builder.h"

namespace whittle::spirv {

/// Shortens chains of instructions that only move data. Returns the replacement, or none after
/// perhaps rewriting `inst` in place.
///
///   extract (insert x, v, 1), 1                   =>   x
///   construct (extract s, 0), (extract s, 1)      =>   s
///   a matrix built from the rows of another       =>   transpose
///
/// Bits are never changed, so this holds under all float controls.
Id simplify_composite(Builder& builder, Inst& inst);

/// Moves the part of `source` that the literals of `path` lead to one instruction further back, if
/// that instruction only copies it. The path is not empty, unless `source` is an extract.
bool look_through(Module& module, Id& source, IdList& path);

/// Whether an OpCopyLogical between these types is right in its outermost level.
bool match_logically(const Module& module, Id type, Id other);

}  // namespace whittle::spirv
