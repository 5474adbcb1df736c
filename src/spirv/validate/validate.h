#pragma once

// The universal rules of SPIR-V and the standalone rules of Vulkan, checked on a binary's words.
// docs/validator.md says what is covered, and docs/validator-internals.md how it is built.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "spirv/target_env.h"

namespace whittle::spirv {

/// The defaults are the "Universal Limits" of the SPIR-V specification.
struct ValidationLimits {
  uint32_t struct_members = 16'383;
  uint32_t struct_depth = 255;
  uint32_t local_variables = 524'287;
  uint32_t global_variables = 65'535;
  uint32_t switch_branches = 16'383;
  uint32_t function_arguments = 255;
  uint32_t control_flow_nesting = 1023;
  uint32_t access_chain_indexes = 255;
  uint32_t id_bound = 0x3FFFFF;
};

/// Of one kind of descriptor in a descriptor heap, in bytes. Zero where the device is not known.
struct DescriptorLayout {
  uint32_t size = 0;
  uint32_t alignment = 0;
};

/// Each stands for the option of spirv-val that has the same name.
struct ValidationOptions {
  bool relax_block_layout = false;
  bool uniform_buffer_standard_layout = false;
  bool scalar_block_layout = false;
  bool workgroup_scalar_block_layout = false;
  bool skip_block_layout = false;
  bool relax_logical_pointer = false;
  bool relax_struct_store = false;
  bool before_hlsl_legalization = false;
  bool allow_localsizeid = false;
  bool allow_offset_texture_operand = false;
  bool allow_vulkan_32_bit_bitwise = false;
  ValidationLimits limits;
  DescriptorLayout buffer_descriptor;
  DescriptorLayout image_descriptor;
  DescriptorLayout sampler_descriptor;
  DescriptorLayout tensor_descriptor;
};

/// The first rule that a module breaks.
struct Violation {
  uint32_t word = 0;
  std::string cause;
  std::string vuid;         ///< Vulkan's name for the rule, if it is one of Vulkan's.
  std::string instruction;  ///< As assembly text. Empty for a fault of the file as a whole.
  std::string file;         ///< Empty where the module has no line information.
  uint32_t line = 0;
  std::string source;  ///< The text of that line, if the module holds it.
};

/// A message of up to three lines: the cause, the instruction and the source line.
std::string describe(const Violation& violation);

struct Verdict {
  std::optional<Violation> violation;
  /// If not empty, something that the module uses and whose rules are known only in part, such as
  /// "the capability Pipes".
  std::string uncovered;
};

/// Time and memory are linear in the binary's size, but for what each entry point adds. It keeps no
/// state between calls.
Verdict validate(std::string_view binary, const Environment& environment,
                 const ValidationOptions& options);

}  // namespace whittle::spirv
