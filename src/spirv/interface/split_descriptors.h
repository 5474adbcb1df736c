#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

struct DescriptorKinds {
  bool arrays = true;
  bool structs = true;  ///< And arrays of them. A buffer's struct is one descriptor.
};

/// Gives each used element of an array or struct of descriptors a variable and binding of its own.
///
///   binding 4: t[3];  chain t, 2   =>   binding 6: "t[2]"
///
/// A variable with an index that is not constant stays as it is.
void split_descriptors(const Context& context, DescriptorKinds kinds);

}  // namespace whittle::spirv
