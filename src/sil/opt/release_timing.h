#pragma once

#include "sil/ir/function.h"

/// When may a release move? Swift lets an optimizer free a temporary early, but programs see that
/// in the order of their `deinit`s. Whittle moves a release only where no program can tell.
namespace whittle::sil {

/// Whether freeing the value runs no user code and clears no weak reference, as with `[String]`.
bool is_released_silently(const Value* value);
/// The same for an object type as `function` spells it.
bool is_released_silently(Type type, const Function& function);

/// Whether the instruction could notice that a release has moved across it.
bool observes_releases(const Instruction& instruction);

/// The value that `value` is a copy, move or borrow of.
Value* underlying_value(Value* value);

}  // namespace whittle::sil
