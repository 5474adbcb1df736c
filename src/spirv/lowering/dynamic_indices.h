#pragma once

// A local variable can be promoted only once all indices into it are constants.

#include <functional>
#include <optional>

#include "spirv/context.h"

namespace whittle::spirv {

struct DynamicStep {
  uint32_t position;  ///< In the path.
  uint32_t length;    ///< Of the array.
};

/// The first index on the way to `pointer` that is not a constant within its array. The search
/// ends at a type for which `matters` is false.
std::optional<DynamicStep> find_dynamic_step(const Module& module, Id pointer,
                                             const std::function<bool(Id)>& matters);

/// Repeats a load or store for each value of the index. Returns false if that takes too much code.
///
///   x = a[i]   =>   x = a[0];  if i == 1 { x = a[1] }
bool spell_out_index(Context& context, Function& function, Id id, DynamicStep step);

}  // namespace whittle::spirv
