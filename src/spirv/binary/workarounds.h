#pragma once

// Valid forms that a translator gets wrong, and that a local edit avoids. `prepare_for_writing`
// calls each of these from its forward walk. pasting.h has the larger family of such faults.

#include "spirv/binary/pasting.h"

namespace whittle::spirv {

/// Lets the cases that cannot happen lead to the default. SPIRV-Cross declares a phi in the wrong
/// scope where such cases leave only one arm that reaches the End. `cases` may become a Scope.
void drop_unreachable_cases(Module& module, Id cases);

/// For an exit to a Continuing from inside the regions in `openers`, innermost last. SPIRV-Cross
/// writes a switch without cases as `do { } while (false)`, which would catch that `continue`.
void give_scopes_a_case(Module& module, std::span<const Id> openers);

/// Copies each operand of an atomic that was made inside a region which has ended. wgpu carries
/// such a value out of its region for every user but an atomic.
class EscapedOperands {
 public:
  EscapedOperands(Module& module, const Positions& positions)
      : module_(module), positions_(positions) {}

  void close_region(Id end);
  void copy_for(Id atomic);

 private:
  /// The positions of an opener and its End.
  struct Extent {
    uint32_t start;
    uint32_t end;
  };

  Module& module_;
  const Positions& positions_;
  /// The outermost of the regions that have ended, in order.
  SmallVector<Extent, 16> closed_;
};

}  // namespace whittle::spirv
