#pragma once

// Reading, inlining and unrolling make exits that may lead to any label around them. These edits
// turn them into the exits that SPIR-V has, which inst.h lists.

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Makes exits that cross a loop, switch or scope on the way to the End of `scope` set a flag and
/// leave step by step. The End must have no phis, and no value may escape from `outermost`, which
/// is `scope` or a region around it. A kernel needs none of this, and is left as it is.
void flag_crossing_exits(Module& module, Function& function, Id scope, Id outermost);

/// Does all that it takes for each exit of the function, provided that none leaves a loop but for
/// that loop's own labels.
///
/// An exit to an If's End or to the next Case, from inside another region, first leaves a new Scope
/// around its arm. Exits that cross a switch or a scope then get flags.
///
///   if a { if b { exit outer }  c }   =>   if a { scope { if b { exit scope }  c } }
void make_exits_writable(Module& module, Function& function);

}  // namespace whittle::spirv
