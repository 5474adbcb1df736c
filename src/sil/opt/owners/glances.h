#pragma once

#include "sil/ir/function.h"

/// A glance is a read of a container that takes constant time, cannot trap and has a trivial
/// result: `count`, `isEmpty`, `first` or `last`. So it may run as soon as the value exists.
namespace whittle::sil::owners {

/// Whether the use of a container's value is a glance, or lends the value to glances alone.
bool is_glance(Use use);

/// Replaces a glance by one at an equal value, before a position that dominates it.
void repeat_glance(Use use, Value* container, Instruction* position);

}  // namespace whittle::sil::owners
