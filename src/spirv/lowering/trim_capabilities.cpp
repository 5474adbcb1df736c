#include "spirv/lowering/trim_capabilities.h"

#include <set>
#include "spirv/ir/declarations.h"
#include "spirv/ir/traversal.h"
#include "spirv/lowering/resource_types.h"
#include "spirv/transforms/texel_offsets.h"

namespace whittle::spirv {
namespace {

using spv::Capability;
using spv::StorageClass;
using enum spv::Capability;

/// The capabilities that are trimmed. Each extension is listed with all that it brings.
struct Known {
  Capability capability;
  std::string_view extension = {};
};
constexpr Known kKnown[] = {
    {Float16},
    {Float64},
    {Int16},
    {Int64},
    {Geometry},
    {Groups},
    {MinLod},
    {ImageMSArray},
    {InterpolationFunction},
    {StorageImageReadWithoutFormat},
    {StorageImageWriteWithoutFormat},
    {GroupNonUniformVote},
    {GroupNonUniformArithmetic},
    {GroupNonUniformClustered},
    {GroupNonUniformPartitionedEXT},
    {GroupNonUniform},
    {VulkanMemoryModelDeviceScope},
    {RayTraversalPrimitiveCullingKHR},
    {RayQueryKHR, "SPV_KHR_ray_query"},
    {RayTracingKHR, "SPV_KHR_ray_tracing"},
    {ShaderClockKHR, "SPV_KHR_shader_clock"},
    {QuadControlKHR, "SPV_KHR_quad_control"},
    {PhysicalStorageBufferAddresses, "SPV_KHR_physical_storage_buffer"},
    {ComputeDerivativeGroupQuadsKHR, "SPV_KHR_compute_shader_derivatives"},
    {ComputeDerivativeGroupLinearKHR, "SPV_KHR_compute_shader_derivatives"},
    {FragmentShaderPixelInterlockEXT, "SPV_EXT_fragment_shader_interlock"},
    {FragmentShaderSampleInterlockEXT, "SPV_EXT_fragment_shader_interlock"},
    {FragmentShaderShadingRateInterlockEXT, "SPV_EXT_fragment_shader_interlock"},
    {StorageBuffer16BitAccess, "SPV_KHR_16bit_storage"},
    {UniformAndStorageBuffer16BitAccess, "SPV_KHR_16bit_storage"},
    {StoragePushConstant16, "SPV_KHR_16bit_storage"},
    {StorageInputOutput16, "SPV_KHR_16bit_storage"},
};

bool is_ray_storage(StorageClass storage) {
  return storage >= StorageClass::CallableDataKHR && storage <= StorageClass::ShaderRecordBufferKHR;
}

/// Whether the declared storage capabilities allow a pointer of this class to 16-bit numbers.
bool may_store_16_bits(const Module& module, StorageClass storage) {
  switch (storage) {
    case StorageClass::Input:
    case StorageClass::Output: return module.declares(StorageInputOutput16);
    case StorageClass::PushConstant: return module.declares(StoragePushConstant16);
    case StorageClass::Uniform: return module.declares(UniformAndStorageBuffer16BitAccess);
    case StorageClass::StorageBuffer:
    case StorageClass::PhysicalStorageBuffer: return module.declares(StorageBuffer16BitAccess);
    default: return false;
  }
}

/// Whether numbers of this 16-bit type lie in such storage, and are only loaded, stored and widened
/// or narrowed. The storage capabilities allow that much without the one for arithmetic.
bool is_only_stored(const Module& module, Id number) {
  SparseSet holders(module);
  SparseSet pointers(module);
  holders.insert(number);
  bool is_plain = !NumberType(module[number]).has_encoding();
  const auto is_holder = [&](Id type) { return holders.contains(type); };
  for_each_instruction(module, [&](Id id, const Inst& inst) {
    if (info(inst.op).category == Category::Type) {
      if (!inst.any_id(is_holder)) return;
      if (inst.op == Op::TypePointer) {
        is_plain &= may_store_16_bits(module, storage_class(module, id));
        pointers.insert(id);
      } else {
        is_plain &= is_one_of(inst.op, Op::TypeVector, Op::TypeMatrix, Op::TypeArray,
                              Op::TypeRuntimeArray, Op::TypeStruct);
        holders.insert(id);
      }
      return;
    }
    const auto has_type_in = [&](const SparseSet& types) {
      return inst.any_id([&](Id operand) { return types.contains(result_type(module[operand])); });
    };
    const bool converts =
        is_one_of(inst.op, Op::FConvert, Op::UConvert, Op::SConvert, Op::CopyObject);
    if (is_holder(result_type(inst)))
      is_plain &= (converts || inst.op == Op::Load) && !is_aggregate(module, inst.type);
    if (has_type_in(holders)) is_plain &= converts || inst.op == Op::Store;
    if (has_type_in(pointers)) {
      is_plain &= Chain::matches(inst.op) || MemoryAccess::matches(inst.op) ||
                  is_one_of(inst.op, Op::ArrayLength, Op::CopyObject, Op::DebugInst);
    }
  });
  return is_plain && !pointers.empty();
}

class Needs {
 public:
  explicit Needs(const Module& module) : module_(module), holds_16_bits_(module) {
    for_each_instruction(module, [&](Id id, const Inst& inst) {
      visit(inst);
      if (info(inst.op).category == Category::Type) visit_type(id, inst);
      for (Id node : annotation_nodes(module, inst.decorations))
        visit_decoration(DecorationNode(module[node]));
    });
  }

  bool has(Capability capability) const { return needed_.contains(capability); }

 private:
  void need(std::initializer_list<Capability> capabilities) { needed_.insert(capabilities); }
  void need_rays() { need({RayQueryKHR, RayTracingKHR, RayTraversalPrimitiveCullingKHR}); }
  void need_all_16_bit_storage() {
    need({StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess, StoragePushConstant16,
          StorageInputOutput16});
  }

  void visit_type(Id id, const Inst& type) {
    if (type.any_id([&](Id part) { return holds_16_bits_.contains(part); })) {
      holds_16_bits_.insert(id);
    }
    switch (type.op) {
      case Op::TypeInt:
      case Op::TypeFloat: {
        const bool is_int = type.op == Op::TypeInt;
        if (NumberType(type).width() == 64) need({is_int ? Int64 : Float64});
        if (NumberType(type).width() != 16) break;
        holds_16_bits_.insert(id);
        if (!is_only_stored(module_, id)) need({is_int ? Int16 : Float16});
        // Any of these also permits declaring the type.
        if (!module_.declares(is_int ? Int16 : Float16)) need_all_16_bit_storage();
        break;
      }
      case Op::TypePointer:
        if (storage_class(module_, id) == StorageClass::PhysicalStorageBuffer) {
          need({PhysicalStorageBufferAddresses});
        }
        if (is_ray_storage(storage_class(module_, id))) need_rays();
        if (holds_16_bits_.contains(id)) need_16_bit_storage(storage_class(module_, id));
        break;
      case Op::TypeUntypedPointerKHR:
        need_all_16_bit_storage();
        need({PhysicalStorageBufferAddresses});
        break;
      case Op::TypeImage:
        if (ImageType(type).is_arrayed() && ImageType(type).is_multisampled()) need({ImageMSArray});
        break;
      case Op::TypeAccelerationStructureKHR:
      case Op::TypeRayQueryKHR: need_rays(); break;
      default: break;
    }
  }

  void need_16_bit_storage(StorageClass storage) {
    switch (storage) {
      case StorageClass::Input:
      case StorageClass::Output: return need({StorageInputOutput16});
      case StorageClass::PushConstant: return need({StoragePushConstant16});
      case StorageClass::Function:
      case StorageClass::Private:
      case StorageClass::Workgroup: return;
      case StorageClass::Uniform:
        return need({StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess});
      default: return need({StorageBuffer16BitAccess});
    }
  }

  void visit_decoration(DecorationNode node) {
    using enum spv::BuiltIn;
    const spv::Decoration kind = node.kind();
    if (is_one_of(kind, spv::Decoration::RestrictPointer, spv::Decoration::AliasedPointer)) {
      need({PhysicalStorageBufferAddresses});
    }
    if (kind != spv::Decoration::BuiltIn) return;
    const auto built_in = static_cast<spv::BuiltIn>(node.value().value_or(0));
    if (built_in >= LaunchIdKHR && built_in <= RayGeometryIndexKHR) need_rays();
    if (is_one_of(built_in, PrimitiveId, InvocationId, Layer, ViewportIndex)) need({Geometry});
    if (is_one_of(built_in, SubgroupSize, NumSubgroups, SubgroupId, SubgroupLocalInvocationId)) {
      need({GroupNonUniform});
    }
  }

  void visit_mode(spv::ExecutionMode mode) {
    using enum spv::ExecutionMode;
    switch (mode) {
      case DerivativeGroupQuadsKHR: return need({ComputeDerivativeGroupQuadsKHR});
      case DerivativeGroupLinearKHR: return need({ComputeDerivativeGroupLinearKHR});
      case QuadDerivativesKHR:
      case RequireFullQuadsKHR: return need({QuadControlKHR});
      case PixelInterlockOrderedEXT:
      case PixelInterlockUnorderedEXT: return need({FragmentShaderPixelInterlockEXT});
      case SampleInterlockOrderedEXT:
      case SampleInterlockUnorderedEXT: return need({FragmentShaderSampleInterlockEXT});
      case ShadingRateInterlockOrderedEXT:
      case ShadingRateInterlockUnorderedEXT: return need({FragmentShaderShadingRateInterlockEXT});
      default: return;
    }
  }

  void visit_group_operation(const Inst& inst) {
    need({GroupNonUniform});
    if (inst.op >= Op::GroupNonUniformAll && inst.op <= Op::GroupNonUniformAllEqual) {
      need({GroupNonUniformVote});
    } else if (inst.op >= Op::GroupNonUniformIAdd && inst.op <= Op::GroupNonUniformLogicalXor) {
      constexpr uint32_t kOperation = 1;
      const auto operation = inst.enumerant<spv::GroupOperation>(kOperation);
      need({operation < spv::GroupOperation::ClusteredReduce    ? GroupNonUniformArithmetic
            : operation == spv::GroupOperation::ClusteredReduce ? GroupNonUniformClustered
                                                                : GroupNonUniformPartitionedEXT});
      // Any of the three permits the instruction, but only this one its plain operations.
      if (operation != spv::GroupOperation::ClusteredReduce) need({GroupNonUniformArithmetic});
    } else if (is_one_of(inst.op, Op::GroupNonUniformQuadAllKHR, Op::GroupNonUniformQuadAnyKHR)) {
      need({QuadControlKHR});
    } else if (inst.op == Op::GroupNonUniformPartitionEXT) {
      need({GroupNonUniformPartitionedEXT});
    }
  }

  void visit_image_operation(const Inst& inst) {
    const uint32_t mask = image_mask_position(inst);
    if (mask != 0 && has_bit(inst.word(mask), spv::ImageOperandsMask::MinLod)) need({MinLod});
    const bool reads = inst.op == Op::ImageRead || inst.op == Op::ImageSparseRead;
    if (!reads && inst.op != Op::ImageWrite) return;
    const Inst& type = module_[module_.type_of(ImageAccess(inst).image())];
    if (type.op != Op::TypeImage || ImageType(type).format() != spv::ImageFormat::Unknown ||
        ImageType(type).dim() == spv::Dim::SubpassData) {
      return;
    }
    need({reads ? StorageImageReadWithoutFormat : StorageImageWriteWithoutFormat});
  }

  void visit(const Inst& inst) {
    const std::string_view opcode = name(inst.op);
    if (opcode.starts_with("GroupNonUniform")) return visit_group_operation(inst);
    if (opcode.starts_with("Group")) return need({Groups});
    if (opcode.starts_with("Image")) return visit_image_operation(inst);
    if (is_interpolation(inst.op)) return need({InterpolationFunction});
    if (EntryPoint::matches(inst.op)) {
      const spv::ExecutionModel stage = EntryPoint(inst).stage();
      if (stage == spv::ExecutionModel::Geometry) need({Geometry});
      if (stage >= spv::ExecutionModel::RayGenerationKHR &&
          stage <= spv::ExecutionModel::CallableKHR) {
        need_rays();
      }
    } else if (inst.op == Op::ExecutionMode) {
      visit_mode(ExecutionModeDecl(inst).mode());
    } else if (inst.op == Op::ReadClockKHR) {
      need({ShaderClockKHR});
    } else if (inst.op == Op::MemoryModel) {
      if (has_vulkan_memory_model(module_)) need({VulkanMemoryModelDeviceScope});
      if (MemoryModelDecl(inst).addressing() != spv::AddressingModel::Logical) {
        need({PhysicalStorageBufferAddresses});
      }
    }
  }

  const Module& module_;
  SparseSet holds_16_bits_;
  std::set<Capability> needed_;
};

}  // namespace

void trim_capabilities(Module& module) {
  if (module.declares(Linkage) || module.declares(Kernel)) return;
  const Needs needs(module);
  std::set<std::string_view> extensions;
  std::vector<Capability> kept;
  for (const auto& [capability, extension] : kKnown) {
    if (needs.has(capability) && module.declares(capability)) kept.push_back(capability);
  }
  for (const auto& [capability, extension] : kKnown) {
    if (needs.has(capability) || !module.declares(capability)) continue;
    remove_capability(module, capability);
    if (!extension.empty()) extensions.insert(extension);
    // What it implied must now be declared by itself.
    add_capability(module, Shader);
    for (Capability needed : kept) add_capability(module, needed);
  }
  for (const auto& [capability, extension] : kKnown) {
    if (module.declares(capability)) extensions.erase(extension);
  }
  // Numbers may have become such that later passes can only load, store and convert them.
  for (Id id : module.list(Section::Globals)) {
    if (defines_type(module.op(id))) derive_shape(module, id);
  }
  if (module.version >= kVersion13) extensions.insert("SPV_KHR_16bit_storage");
  for (std::string_view extension : extensions) remove_extension(module, extension);
}

}  // namespace whittle::spirv
