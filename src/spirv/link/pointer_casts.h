#pragma once

// LLVM's pointers have no pointee, so its SPIR-V translators guess one for each parameter of a
// function that they see only declared. The guess may differ from the definition.

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Whether two function types differ only in parameters and results that are pointers, and a cast
/// can turn each that a call of `declared` has into the one that `defined` has, or back.
bool differ_in_castable_pointers(const Module& module, Id declared, Id defined);

/// Casts the arguments and results of the calls whose function has given way to one of another
/// type.
///
///   call f, p   =>   call f, (bitcast p)
void cast_at_calls(Module& module);

}  // namespace whittle::spirv
