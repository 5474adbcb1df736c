#pragma once

// The options of spirv-val, with the field that each sets.

#include <string_view>

#include "spirv/validate/validate.h"

namespace whittle::api {

template <typename Member>
struct OptionFor {
  std::string_view flag;
  Member member;
  std::string_view summary;
};

inline constexpr OptionFor<bool spirv::ValidationOptions::*> kValidatorSwitches[] = {
    {"--before-hlsl-legalization", &spirv::ValidationOptions::before_hlsl_legalization,
     "Accept what HLSL compilers leave for legalization"},
    {"--relax-logical-pointer", &spirv::ValidationOptions::relax_logical_pointer,
     "Accept variables that hold pointers"},
    {"--relax-struct-store", &spirv::ValidationOptions::relax_struct_store,
     "Accept stores between structs of the same layout"},
    {"--relax-block-layout", &spirv::ValidationOptions::relax_block_layout,
     "Validate with relaxed block layout, as from Vulkan 1.1 on"},
    {"--uniform-buffer-standard-layout", &spirv::ValidationOptions::uniform_buffer_standard_layout,
     "Validate uniform buffers like storage buffers"},
    {"--scalar-block-layout", &spirv::ValidationOptions::scalar_block_layout,
     "Validate with scalar block layout"},
    {"--workgroup-scalar-block-layout", &spirv::ValidationOptions::workgroup_scalar_block_layout,
     "Validate workgroup blocks with scalar layout"},
    {"--skip-block-layout", &spirv::ValidationOptions::skip_block_layout,
     "Do not validate block layout"},
    {"--allow-localsizeid", &spirv::ValidationOptions::allow_localsizeid,
     "Accept LocalSizeId before Vulkan 1.3"},
    {"--allow-offset-texture-operand", &spirv::ValidationOptions::allow_offset_texture_operand,
     "Accept the image operand Offset outside gathers"},
    {"--allow-vulkan-32-bit-bitwise", &spirv::ValidationOptions::allow_vulkan_32_bit_bitwise,
     "Accept bit-field instructions on integers of any width"},
};

/// In the order of Khronos's spv_validator_limit, whose last is --max-id-bound.
inline constexpr OptionFor<uint32_t spirv::ValidationLimits::*> kValidatorLimits[] = {
    {"--max-struct-members", &spirv::ValidationLimits::struct_members,
     "Accept N members in a struct"},
    {"--max-struct-depth", &spirv::ValidationLimits::struct_depth,
     "Accept structs that nest N deep"},
    {"--max-local-variables", &spirv::ValidationLimits::local_variables,
     "Accept N variables in functions"},
    {"--max-global-variables", &spirv::ValidationLimits::global_variables,
     "Accept N global variables"},
    {"--max-switch-branches", &spirv::ValidationLimits::switch_branches,
     "Accept N cases in a switch"},
    {"--max-function-args", &spirv::ValidationLimits::function_arguments,
     "Accept N parameters of a function"},
    {"--max-control-flow-nesting-depth", &spirv::ValidationLimits::control_flow_nesting,
     "Accept control flow that nests N deep"},
    {"--max-access-chain-indexes", &spirv::ValidationLimits::access_chain_indexes,
     "Accept N indexes in an access chain"},
};

inline constexpr OptionFor<spirv::DescriptorLayout spirv::ValidationOptions::*>
    kDescriptorLayouts[] = {
        {"--buffer-descriptor-layout", &spirv::ValidationOptions::buffer_descriptor,
         "Validate heaps with buffer descriptors of these bytes"},
        {"--image-descriptor-layout", &spirv::ValidationOptions::image_descriptor,
         "The same for image descriptors"},
        {"--sampler-descriptor-layout", &spirv::ValidationOptions::sampler_descriptor,
         "The same for sampler descriptors"},
        {"--tensor-descriptor-layout", &spirv::ValidationOptions::tensor_descriptor,
         "The same for tensor descriptors"},
};

}  // namespace whittle::api
