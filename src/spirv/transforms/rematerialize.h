#pragma once

#include "spirv/analysis/register_pressure.h"
#include "spirv/context.h"

namespace whittle::spirv {

/// Whether the hoisted value is the same wherever it is computed later.
bool can_rematerialize(const Context& context, Id value);

/// Computes hoisted values anew just before their uses: once in each arm that has no earlier copy.
/// Their hoisted operands follow them, unless those are held until then anyway. A copy enters a
/// loop only if the value came out of one, so nothing runs more often than it did in the input.
///
/// The originals stay for dead-code removal, and copies may use the handles of other blocks; see
/// `localize_handles`. `pressure` must be the meter's last of the function, as that stands.
void rematerialize(const Context& context, const Function& function, const PressureMeter& meter,
                   const RegisterPressure& pressure, const IdList& values);

}  // namespace whittle::spirv
