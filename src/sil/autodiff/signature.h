#pragma once

#include <span>

#include "sil/autodiff/activity.h"
#include "sil/autodiff/scalar_rules.h"

/// How a derivative takes and returns shadows.
///
/// The shadows of indirect results come before all arguments, and those of parameters before the
/// parameters, after the tape if there is one. Those of direct results come after the results.
namespace whittle::sil::autodiff {

bool has_shadow(const Activity& activity, size_t argument);
/// Where the parameters begin among a function's arguments.
size_t first_parameter(const FunctionType& signature);
FunctionType derivative_signature(const Activity& activity, Mode mode);

/// Begins the derivative's body and returns the arguments that stand for the original's. Their
/// shadows go to `shadows`, by argument and lane.
Values arguments_for(Function& derivative, const Activity& activity, Mode mode,
                     std::vector<Values>& shadows, Value*& tape);

/// A function returns one direct result as it is, and any other number as a tuple.
Values unpack(Builder& builder, Value* results, size_t count);
Value* pack(Builder& builder, std::span<Value* const> results);

}  // namespace whittle::sil::autodiff
