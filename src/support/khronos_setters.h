#pragma once

#include <dlfcn.h>

#include <string>
#include <string_view>

namespace whittle {

/// The function of the loaded libSPIRV-Tools.so that sets one of spirv-val's options, other than a
/// limit. It is looked up by name, and may be null, because older releases lack some.
inline void* find_khronos_setter(std::string_view flag) {
  constexpr std::pair<std::string_view, std::string_view> kSetters[] = {
      {"--before-hlsl-legalization", "BeforeHlslLegalization"},
      {"--relax-logical-pointer", "RelaxLogicalPointer"},
      {"--relax-struct-store", "RelaxStoreStruct"},
      {"--relax-block-layout", "RelaxBlockLayout"},
      {"--uniform-buffer-standard-layout", "UniformBufferStandardLayout"},
      {"--scalar-block-layout", "ScalarBlockLayout"},
      {"--workgroup-scalar-block-layout", "WorkgroupScalarBlockLayout"},
      {"--skip-block-layout", "SkipBlockLayout"},
      {"--allow-localsizeid", "AllowLocalSizeId"},
      {"--allow-offset-texture-operand", "AllowOffsetTextureOperand"},
      {"--allow-vulkan-32-bit-bitwise", "AllowVulkan32BitBitwise"},
      {"--buffer-descriptor-layout", "BufferDescriptorLayout"},
      {"--image-descriptor-layout", "ImageDescriptorLayout"},
      {"--sampler-descriptor-layout", "SamplerDescriptorLayout"},
      {"--tensor-descriptor-layout", "TensorDescriptorLayout"},
  };
  for (const auto& [each, name] : kSetters) {
    if (each == flag)
      return dlsym(RTLD_DEFAULT, std::string("spvValidatorOptionsSet").append(name).c_str());
  }
  return nullptr;
}

}  // namespace whittle
