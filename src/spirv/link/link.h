#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace whittle::spirv {

struct LinkInput {
  std::string name;  ///< For messages.
  std::string binary;
};

struct LinkOptions {
  bool creates_library = false;          ///< Exports stay.
  bool allows_partial_linkage = false;   ///< Imports that nothing exports stay.
  bool allows_pointer_mismatch = false;  ///< A function's declarations may differ in pointees.
  bool uses_highest_version = false;     ///< The inputs' versions may differ.
};

/// Merges one module or more: ids become unique, equal types and constants become one, and each
/// import gives way to the export of its name. Throws Error.
std::vector<uint32_t> link(std::span<const LinkInput> inputs, const LinkOptions& options);

}  // namespace whittle::spirv
