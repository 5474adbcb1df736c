#pragma once

#include <memory>

#include "spirv/context.h"

namespace whittle::spirv {

/// The forward walk. In one pass over a function it promotes variables, folds, applies the rules,
/// numbers values, forwards loads, and prunes branches and phis.
///
///   store v, 1;  if (load v) == 1 { a } else { b }   =>   a
///
/// Definitions come before uses and forward edges before their labels, so each instruction is met
/// once, with all that is known about its operands. Loop phis are assumed to vary.
class Simplifier {
 public:
  explicit Simplifier(Context& context);
  ~Simplifier();

  /// Returns whether the walk found something that only another walk can use.
  /// With `is_only_for_variables`, the caller knows that all but promotion would find nothing.
  bool run(Function& function, bool is_only_for_variables);

 private:
  class Walk;
  std::unique_ptr<Walk> walk_;
};

}  // namespace whittle::spirv
