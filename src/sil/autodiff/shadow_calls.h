#pragma once

#include "sil/autodiff/derivative.h"
#include "sil/autodiff/shadowed_body.h"

namespace whittle::sil::autodiff {

/// Gives shadows to the results of an `apply`, a `try_apply` or a builtin, and to the memory that
/// it writes: by a rule, by repeating it on the shadows, or by calling the callee's derivative.
void shadow_call(const Instruction& call, ShadowedBody& body, Derivatives& derivatives);

}  // namespace whittle::sil::autodiff
