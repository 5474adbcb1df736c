// The capabilities whose rules the validator knows in full. With any other, it checks what it
// knows, and says that its verdict is partial. docs/validator.md names the groups.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {

bool is_covered(Capability capability) {
  using enum Capability;
  // All of the core specification is covered, but for kernels.
  if (capability <= UniformDecoration) {
    return !is_any(capability, Addresses, Kernel, Vector16, Float16Buffer, ImageBasic,
                   ImageReadWrite, ImageMipmap, Pipes, DeviceEnqueue, LiteralSampler,
                   GenericPointer, SubgroupDispatch, NamedBarrier, PipeStorage);
  }
  static constexpr Capability kCovered[] = {
      // Numbers and arithmetic.
      BFloat16TypeKHR, BFloat16DotProductKHR, BFloat16CooperativeMatrixKHR, Float8EXT,
      Float8CooperativeMatrixEXT, DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve,
      RoundingModeRTE, RoundingModeRTZ, FloatControls2, FMAKHR, DotProduct, DotProductInputAll,
      DotProductInput4x8Bit, DotProductInput4x8BitPacked, BitInstructions, ExpectAssumeKHR,
      ReplicatedCompositesEXT,
      // Memory.
      StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess, StoragePushConstant16,
      StorageInputOutput16, StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess,
      StoragePushConstant8, WorkgroupMemoryExplicitLayoutKHR,
      WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR,
      VariablePointers, VariablePointersStorageBuffer, PhysicalStorageBufferAddresses,
      UntypedPointersKHR, VulkanMemoryModel, VulkanMemoryModelDeviceScope, AtomicStorageOps,
      AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT, AtomicFloat16MinMaxEXT,
      AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT,
      // Descriptors and images.
      ShaderNonUniform, RuntimeDescriptorArray, InputAttachmentArrayDynamicIndexing,
      UniformTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayDynamicIndexing,
      UniformBufferArrayNonUniformIndexing, SampledImageArrayNonUniformIndexing,
      StorageBufferArrayNonUniformIndexing, StorageImageArrayNonUniformIndexing,
      InputAttachmentArrayNonUniformIndexing, UniformTexelBufferArrayNonUniformIndexing,
      StorageTexelBufferArrayNonUniformIndexing, DescriptorHeapEXT, Int64ImageEXT,
      ImageGatherBiasLodAMD, ImageReadWriteLodAMD,
      // Subgroups and cooperative matrices.
      SubgroupBallotKHR, SubgroupVoteKHR, GroupNonUniformRotateKHR, GroupNonUniformPartitionedEXT,
      QuadControlKHR, CooperativeMatrixKHR, CooperativeMatrixNV, CooperativeMatrixReductionsNV,
      CooperativeMatrixConversionsNV, CooperativeMatrixPerElementOperationsNV,
      CooperativeMatrixTensorAddressingNV, CooperativeMatrixBlockLoadsNV, TensorAddressingNV,
      // Graphics stages.
      DrawParameters, DeviceGroup, MultiView, ShaderViewportIndexLayerEXT, FragmentShadingRateKHR,
      SampleMaskPostDepthCoverage, StencilExportEXT, FragmentFullyCoveredEXT,
      FragmentBarycentricKHR, FragmentDensityEXT, FragmentShaderSampleInterlockEXT,
      FragmentShaderPixelInterlockEXT, FragmentShaderShadingRateInterlockEXT,
      DemoteToHelperInvocation, MeshShadingEXT, ComputeDerivativeGroupQuadsKHR,
      ComputeDerivativeGroupLinearKHR, ShaderClockKHR, ShaderSMBuiltinsNV, CoreBuiltinsARM,
      // Rays.
      RayTracingKHR, RayTracingNV, RayQueryKHR, RayTraversalPrimitiveCullingKHR, RayCullMaskKHR,
      RayTracingPositionFetchKHR, RayQueryPositionFetchKHR};
  return std::ranges::find(kCovered, capability) != std::end(kCovered);
}

}  // namespace whittle::spirv::validation
