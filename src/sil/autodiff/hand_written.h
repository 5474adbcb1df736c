#pragma once

#include <optional>
#include <vector>

#include "sil/autodiff/bridges.h"
#include "sil/autodiff/primitives.h"

namespace whittle::sil::autodiff {

/// A function marked `@derivative(of:)`, as swiftc wraps it: it takes the original's arguments, and
/// returns the original's results and then a pullback between tangent vectors.
struct HandWritten {
  Function* function = nullptr;
  std::vector<size_t> parameters;  ///< Those of `wrt:`, among the original's SIL parameters.
  bool is_linear = false;
};

/// With the generic parameters replaced. A type that cannot be spelled is unknown.
FunctionType concrete_signature(const Function& function, const std::vector<Type>& substitutions,
                                Conformances& conformances);

/// For the calls that only stand-ins make.
std::optional<CallInfo> classify_stand_in_call(const Instruction& call);

[[noreturn]] void refuse_hand_written(const Function& original, const SourceLocation& place);

/// A function of the type of `stub` that calls the hand-written one, and that the analysis can
/// follow:
///
///   point = (arguments of wrt:)
///   custom = run(arguments)          // A constant: the value, and the pullback behind bridges.
///   results = custom_value(point, custom)
///
/// An `inout` argument is part of both the point and the value. A linear pullback between scalars
/// needs none of that, and costs no more than a maths function:
///
///   (result, partials…) = run(arguments)
///   result = attach(result, argument, partial)    // For each argument of wrt:.
Function& make_stand_in(const HandWritten& written, const Function& stub,
                        const std::vector<Type>& substitutions, Leaves& leaves, Bridges& bridges,
                        const SourceLocation& place);

}  // namespace whittle::sil::autodiff
