#pragma once

#include <vector>

#include "sil/autodiff/bridges.h"

namespace whittle::sil::autodiff {

/// A function marked `@derivative(of:)`, as swiftc wraps it: it takes the original's arguments, and
/// returns the original's results and then a pullback between tangent vectors.
struct HandWritten {
  Function* function = nullptr;
  std::vector<size_t> parameters;  ///< Those of `wrt:`, among the original's SIL parameters.
};

/// With the generic parameters replaced. A type that cannot be spelled is unknown.
FunctionType concrete_signature(const Function& function, const std::vector<Type>& substitutions,
                                Conformances& conformances);

[[noreturn]] void refuse_hand_written(const Function& original, const SourceLocation& place);

/// A function of the type of `stub` that calls the hand-written one, and that the analysis can follow:
///
///   point = (arguments of wrt:)
///   custom = run(arguments)          // A constant: the value, and the pullback behind bridges.
///   results = custom_value(point, custom)
///
/// An `inout` argument is part of both the point and the value.
Function& make_stand_in(const HandWritten& written, const Function& stub,
                        const std::vector<Type>& substitutions, Leaves& leaves, Bridges& bridges,
                        const SourceLocation& place);

}  // namespace whittle::sil::autodiff
