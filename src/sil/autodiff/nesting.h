#pragma once

#include <optional>
#include <string_view>

#include "sil/autodiff/primitives.h"

/// What an operator must know of the code that another operator, inside its function, has become.
///
/// The outer one differentiates that code like any other, with shadows of its own, so the two
/// cannot confuse their perturbations. A tangent is then a number like the rest. A tape's shadow is
/// a tape, which has the shadow of each partial derivative in its place; see
/// WhittleDiff/Sweeps.swift.
namespace whittle::sil::autodiff {

/// Whether the function is a derivative that is declared but not yet generated.
bool awaits_body(const Function& function);

/// For the functions that only operators and generated code call; nothing for others.
std::optional<CallInfo> classify_generated(const Function& callee);
/// Whether no derivative flows from this operand of an apply, although it may depend on the
/// arguments. Where the call is repeated on shadows, the operand stays as it is.
bool only_steers(const Instruction& call, size_t operand);

/// What a call of this function stands for, if it is a part of a derivative; or nothing.
std::string_view describe_nested_loss(const Function& callee);

}  // namespace whittle::sil::autodiff
