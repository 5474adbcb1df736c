#pragma once

#include <string_view>
#include "spirv/context.h"
#include "spirv/flag_values.h"

namespace whittle::spirv {

/// Ids that the module lacks are passed over. Throws an Error if a value does not fit its type.
void set_spec_defaults(Module& module, const SpecValues& values);

/// Makes each scalar specialization constant an ordinary one, of its default value. This and the
/// next two throw an Error if the values are unusable; see `check_fixed_sizes`.
void freeze_spec_constants(Module& module);

/// Computes the specialization operations and composites whose operands are all known.
///
///   SpecConstantOp IAdd 1, 2   =>   3
void fold_spec_constants(const Context& context);

/// Freezes the constants that have `key` as their SpecId or name, at `value`, and folds what
/// follows from that. The others can still be specialized. Throws an Error if there is none.
void specialize(const Context& context, std::string_view key, std::string_view value);

}  // namespace whittle::spirv
