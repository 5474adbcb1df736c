#pragma once

#include "sil/ir/function.h"

namespace whittle::sil {

/// Removes phis that always equal another value, twin induction variables included.
///
///   bb1(%i, %j): br bb1(%i + 1, %j + 1), entered with (%0, %0)   =>   bb1(%i): br bb1(%i + 1)
///
/// An owned twin becomes a copy of the other, and what came in for it is destroyed on the edge,
/// where the other still holds the same object. A twin without ownership needs no copy.
void remove_redundant_phis(Function& function);

}  // namespace whittle::sil
