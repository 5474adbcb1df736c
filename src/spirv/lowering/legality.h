#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Something that legalization should have removed.
struct Illegality {
  /// The function that has it; none where inlining could not help, as for most declarations.
  Id function;
  std::string message;
  std::string file;
  uint32_t line = 0;  ///< Zero where the module has no line information.
};

/// The first illegality of each function that has one, or else that of a declaration. Vulkan's
/// rules apply unless `environment` names another, which leaves only those of SPIR-V itself.
std::vector<Illegality> find_illegalities(const Module& module, std::string_view environment = {});

/// The message with its place.
std::string describe(const Illegality& illegality);

/// The functions that cannot be legal as long as they are called: those that take or return what
/// SPIR-V cannot pass, that get arguments of another type, or that use a static resource or
/// interpolate what they are given.
std::vector<Id> functions_to_inline(const Module& module);

}  // namespace whittle::spirv
