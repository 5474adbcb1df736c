#pragma once

#include "sil/ir/function.h"

/// Rewrites calls that borrow a container and mutate a copy of it, so that they take it over.
namespace whittle::sil::owners {

/// Gives the call a copy of the operand. The copy leaks until one of the functions below makes the
/// call consume it.
void pass_copy(Use use);

/// `a + b` becomes `a += b`, on the copy.
void join_in_place(Instruction& join);

/// Whether `make_consuming` can take the function.
bool can_make_consuming(const Function& function);

/// A private copy of the function that owns this argument, and releases it where it leaves.
Function* make_consuming(Function& function, uint32_t argument);

void set_callee(Instruction& call, const Function& callee);

/// The function of the closure that a `reduce(_:_:)` is given, if `reduce_in_place` can take it.
Function* reduced_function(const Instruction& reduce);

/// A private copy of that function for `reduce(into:_:)`, which takes the accumulator out of its
/// first argument and returns the result there.
Function* make_accumulating(Function& function);

void reduce_in_place(Instruction& reduce, const Function& accumulating);

/// The argument of a `reduced_function` that is the accumulator.
inline constexpr uint32_t kAccumulator = 1;

}  // namespace whittle::sil::owners
