#pragma once

#include <map>
#include <utility>
#include <vector>

#include "sil/autodiff/activity.h"
#include "sil/autodiff/scalar_rules.h"

namespace whittle::sil::autodiff {

/// Generates derivatives. A derivative is a copy of its function in which each active value has
/// shadows of its own type, and each active variable has shadow variables.
///
///   %p = struct $P (%x, %y)   =>   the same, and   %dp = struct $P (%dx, %dy)
///   %r = fmul %x, %y          =>   the same, and   %dr = %dx * %y + %dy * %x
///
/// Whatever only moves numbers is repeated on the shadows, and control flow is shared, so a leaf's
/// shadow always sits where the leaf does. Only arithmetic looks at what a shadow holds: see Mode.
class Derivatives {
 public:
  Derivatives(Module& module, Leaves& leaves) : module_(module), leaves_(leaves) {}

  /// Declares the derivative. The activity's varied arguments must be final.
  Function* request(Activity& activity, Mode mode);
  /// Gives the derivative a body, unless it has one, and then all those that it calls.
  void generate(Activity& activity, Mode mode);

 private:
  Module& module_;
  Leaves& leaves_;
  std::map<std::pair<Activity*, Mode>, Function*> declared_;
  std::vector<std::pair<Activity*, Mode>> pending_;
};

}  // namespace whittle::sil::autodiff
