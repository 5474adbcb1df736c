#pragma once

#include "sil/ir/module.h"

namespace whittle::sil::autodiff {

/// Whether each pullback that the function can return is linear in its weights, and stores nothing.
///
///   { $0 * s * (1 - s) }   { x < y ? (.zero, $0) : ($0, .zero) }      yes
///   { min($0, 1) }         { _ in 1 }                                 no
///
/// One call of such a pullback, with the weight 1, tells all that it does. Any doubt means no.
bool has_linear_pullback(Function& hand_written);

}  // namespace whittle::sil::autodiff
