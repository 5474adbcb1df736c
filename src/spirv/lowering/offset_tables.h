#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Turns the run-time lookups in arrays and vectors of constants that a texel offset is made from
/// into choices among those constants, which `lower_choices` then takes.
///
///   sample t, at, table[i]   =>   sample t, at, (i == 1 ? table[1] : table[0])
///
/// An index that is out of range had no defined result, and gets the first element.
bool spell_out_offset_tables(Context& context, Function& function);

}  // namespace whittle::spirv
