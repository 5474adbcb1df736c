#pragma once

// Some operands have to become constants: texel offsets, and if possible the indices into local
// arrays of resources. These functions remove what stands in the way of folding them.

#include "spirv/context.h"
#include "spirv/lowering/resource_types.h"

namespace whittle::spirv {

/// Marks Unroll each loop with a known trip count whose counter such an operand depends on. For an
/// offset this overrides DontUnroll. Returns whether it marked any.
bool mark_loops_to_unroll(const Context& context, const ResourceTypes& types,
                          const Function& function);

/// The functions whose results the texel offsets in `function` depend on.
std::vector<Id> callees_behind_offsets(const Module& module, const Function& function);

/// Makes a specialization constant of each offset that is built from such constants alone.
void specialize_offsets(Module& module, const Function& function);

/// Turns the run-time lookups in arrays and vectors of constants that a texel offset is made from
/// into choices among those constants, which `lower_choices` then takes.
///
///   sample t, at, table[i]   =>   sample t, at, (i == 1 ? table[1] : table[0])
///
/// An index that is out of range had no defined result, and gets the first element.
bool spell_out_offset_tables(Context& context, Function& function);

}  // namespace whittle::spirv
