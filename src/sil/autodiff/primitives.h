#pragma once

#include <string_view>
#include <vector>

#include "sil/ir/function.h"

/// What differentiation knows of builtins and of library functions.
namespace whittle::sil::autodiff {

enum class CallKind : uint8_t {
  Constant,    ///< A comparison or `withoutDerivative`: no derivative flows through it.
  Rule,        ///< Scalar maths, with partial derivatives in WhittleDiff/Rules.swift.
  Structural,  ///< Only moves elements about, so that it does the same to their derivatives.
  Selection,   ///< Picks or orders numbers by size; `rule` does the same to their derivatives.
  Element,     ///< Yields the address of an array's element.
  Literal,     ///< Finishes an array literal.
  Partials,    ///< A derivative's call of `rule`, whose own derivative is that rule's curvature.
  Sweep,       ///< Reads a tape; `rule` tells how.
  Custom,      ///< Has a pullback written by hand.
  Direct,      ///< A function whose body can be analysed.
  Opaque,      ///< Any other builtin, C function or function of the standard library.
  Dynamic,     ///< The callee is not known, or may keep what it is given.
};

struct CallInfo {
  CallKind kind = CallKind::Opaque;
  std::string_view rule;
};

/// Whether the function is the standard library's or C's. A member that another module adds to a
/// standard type is neither, whatever its name.
bool is_standard(const Function& function);
/// Whether it is a C function that keeps nothing and depends on nothing but its arguments.
bool is_stateless_c_function(const Function& function);

/// For a builtin, `apply`, `try_apply` or `begin_apply`.
CallInfo classify(const Instruction& call);

/// Whether the cast makes a vector of a pair of its halves, as `init(lowHalf:highHalf:)` does.
bool joins_halves(const Instruction& cast);

/// A rule's operands, and its result, which may be addresses.
std::vector<Value*> rule_operands(const Instruction& call);
Value* rule_result(const Instruction& call);

/// The instructions from the allocation of an array literal to `storage`, the address of its first
/// element. Empty if `storage` is something else.
std::vector<const Instruction*> literal_prologue(const Value* storage);
/// Whether the call frees an unfinished literal, as when one of its elements throws.
bool abandons_literal(const Instruction& call);
/// The address of the first element of the literal that `finish` completes or abandons, or null.
Value* literal_storage(const Instruction& finish);

}  // namespace whittle::sil::autodiff
