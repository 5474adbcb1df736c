#pragma once

#include <compare>
#include <vector>

#include "spirv/context.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {

/// A constant that a call passes as an argument, or as a part of one.
struct Binding {
  uint32_t position;
  std::vector<uint32_t> path;  ///< The indices that lead to the part.
  uint32_t constant;           ///< The index of its id.

  friend auto operator<=>(const Binding&, const Binding&) = default;
};
/// In ascending order.
using Bindings = std::vector<Binding>;

Bindings constant_arguments(Module& module, Call call);

/// What constants in the place of a function's parameters could do.
struct Influence {
  /// A bit for each of the first 64 in which one could decide a branch, here or in a callee.
  uint64_t deciding = 0;
  /// Roughly a bound on the instructions that would go. There is none if they reach a call, or an
  /// early exit.
  uint32_t removable = 0;
};
Influence influence_of_parameters(const Module& module, const Function& function);

/// Counts of instructions.
struct Residual {
  uint32_t size = 0;  ///< What is left of the function itself.
  /// The functions below it that the constants shrink: how large they are, and what is left of
  /// them.
  uint64_t callees_before = 0;
  uint64_t callees_after = 0;
};

/// Estimates what would be left of a function under these constants. It follows them forward once,
/// and a few calls deep, and changes no code. It takes what it looks at from `steps_left`, and
/// enters no callee once that is spent.
Residual residual_size(const Context& context, const Function& function, const Bindings& bindings,
                       int64_t& steps_left);

}  // namespace whittle::spirv
