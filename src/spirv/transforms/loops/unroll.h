#pragma once

#include "spirv/analysis/census.h"
#include "spirv/context.h"

namespace whittle::spirv {

/// Unrolls the loops that are marked Unroll and have a known trip count, and those that never
/// repeat. A loop that is marked DontUnroll stays.
///
///   loop { if i >= 2 { break }  a(i);  ++i }   =>   scope { a(0);  a(1) }
///
/// Each copy keeps the loop's other exits, and a continue leaves a Scope around its own copy, so
/// invocations meet again where they did before.
bool unroll_loops(Context& context, Function& function, const Census& census);

/// Says why each loop that is marked Unroll is still there.
void report_remaining_loops(const Context& context, const Function& function);

/// Makes each trip of a loop that is marked Unroll do the work of `factor` trips.
///
///   loop { test;  a }   =>   loop { test;  a;  test;  a }
///
/// Each copy keeps its exits, so the trip count need not be known. Where it is, only the one test
/// that can succeed stays, and the others become constants.
bool unroll_partially(Context& context, uint32_t factor);

}  // namespace whittle::spirv
