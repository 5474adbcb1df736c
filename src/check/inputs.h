#pragma once

#include "check/interface.h"
#include "check/options.h"

namespace whittle::check {

/// The contents of every block before one round. The rounds go from tame to wild: a shader that
/// hangs on a huge count has by then been compared on small ones. Floats are always finite, since
/// Vulkan lets a compiler assume that they are. Addresses are left to the runner.
Memory make_inputs(const Interface& interface, const Options& options, uint32_t round);

/// The inputs with each float moved by a few units in the last place, as `variant` picks.
Memory nudge_floats(const Interface& interface, Memory inputs, uint64_t variant);

/// Gives a constant the value that the user wrote for it. Throws Error.
void set_spec_constant(SpecConstant& constant, const std::string& text);

/// What the user's values mean where they size an array.
SpecLengths as_lengths(const std::map<uint32_t, std::string>& spec_constants);

/// The value to pass for a specialization constant, if any. Variant 0 passes only what the user
/// has set, so that a changed default shows.
std::optional<uint64_t> specialized_bits(const SpecConstant& constant, uint32_t variant);

}  // namespace whittle::check
