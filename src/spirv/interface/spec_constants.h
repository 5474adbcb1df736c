#pragma once

#include <string_view>
#include "spirv/context.h"
#include "spirv/flag_values.h"

namespace whittle::spirv {

/// None unless it is a scalar specialization constant that has one.
std::optional<uint32_t> spec_id_of(const Module& module, Id id);

/// Ids that the module lacks are passed over. Throws an Error if a value does not fit its type.
void set_spec_defaults(Module& module, const SpecValues& values);

/// Makes each scalar specialization constant an ordinary one, of its default value. This and the
/// next two throw an Error if the values are unusable; see `check_fixed_sizes`.
void freeze_spec_constants(Module& module);

/// Computes the specialization operations and composites that their known operands decide; see
/// `fold_spec_operation`.
void fold_spec_constants(const Context& context);

bool has_spec_constant_named(const Module& module, std::string_view name);

/// Freezes the constants that have `key` as their SpecId or name, at `value`, and folds what
/// follows from that. The others can still be specialized. A SpecId that the module lacks is
/// passed over, as in Vulkan. A name that it lacks throws an Error, unless the settings allow that.
void specialize(const Context& context, std::string_view key, std::string_view value);

/// The same for many SpecIds at once.
void specialize_ids(const Context& context, const SpecValues& values);

}  // namespace whittle::spirv
