#pragma once

#include <span>
#include <string>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// What one input brought into a linked module: the ids from `first` on, up to the next part's.
struct LinkedPart {
  std::string name;
  Id first;
  Id workgroup_size;  ///< Its constant that is the built-in WorkgroupSize, if any.
};

/// The built-in WorkgroupSize overrides the execution modes of every entry point, so it would also
/// resize those of other parts. Unless all parts agree, this turns it into modes:
///
///   LocalSize of "a" is 1 1 1; WorkgroupSize is (8, 8, 1)   =>   LocalSize of "a" is 8 8 1
///
/// Runs after constants are shared. Throws Error if a size that must move is not yet known.
void confine_workgroup_sizes(Module& module, std::span<const LinkedPart> parts);

}  // namespace whittle::spirv
