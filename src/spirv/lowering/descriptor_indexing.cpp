#include "spirv/lowering/descriptor_indexing.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/traversal.h"
#include "spirv/lowering/resource_types.h"

namespace whittle::spirv {
namespace {

using spv::Capability;

struct IndexingCapabilities {
  Capability dynamic;
  Capability non_uniform;
};

/// None for acceleration structures, which may always be indexed.
std::optional<IndexingCapabilities> indexing_capabilities(const Module& module, Id array) {
  using enum Capability;

  Id type = innermost_element(module, value_type(module, array));
  if (storage_of(module, array) != spv::StorageClass::UniformConstant) {
    if (is_read_only(module, array)) {
      return {{UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing}};
    }
    return {{StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing}};
  }
  constexpr IndexingCapabilities kSampledImages{SampledImageArrayDynamicIndexing,
                                                SampledImageArrayNonUniformIndexing};
  if (module.op(type) == Op::TypeSampler) return kSampledImages;
  if (module.op(type) == Op::TypeSampledImage) type = SampledImageType(module[type]).image();
  if (module.op(type) != Op::TypeImage) return std::nullopt;
  const ImageType image(module[type]);
  switch (image.dim()) {
    case spv::Dim::SubpassData:
      return {{InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing}};
    case spv::Dim::Buffer:
      if (image.is_storage()) {
        return {
            {StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing}};
      }
      return {{UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing}};
    default:
      if (!image.is_storage()) return kSampledImages;
      return {{StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing}};
  }
}

void add_indexing_capability(Module& module, Capability capability) {
  add_capability(module, capability);
  // The capabilities from this one on came with the extension.
  if (capability >= Capability::ShaderNonUniform && module.version < kVersion15) {
    add_extension(module, "SPV_EXT_descriptor_indexing");
  }
}

/// Whether one of the indices that pick a descriptor from `array` is NonUniform.
bool has_non_uniform_index(const Module& module, Id pointer, Id array) {
  Id type = value_type(module, array);
  for (Id index : path_of(module, pointer)) {
    if (!is_array_type(module, type)) break;
    if (has_trait(module, module[index], kNonUniform)) return true;
    type = element_type(module, type);
  }
  return false;
}

}  // namespace

void allow_dynamic_index(Module& module, Id array) {
  if (const auto needed = indexing_capabilities(module, array)) {
    add_indexing_capability(module, needed->dynamic);
  }
}

void spread_non_uniform(Module& module) {
  const ResourceTypes types(module);
  // Only what comes from an array of descriptors matters; a front end may decorate much else.
  SparseSet divergent(module);
  for_each_in_bodies(module, [&](Id id, const Inst& inst) {
    if (!types.is_resource(result_type(inst))) return;
    const bool is_decorated = has_trait(module, inst, kNonUniform);
    const Id root = root_of(module, inst.op == Op::Load ? inst.pointer() : id);
    const bool picks_descriptor =
        is_descriptor_array(module, root) &&
        (is_decorated || (is_access_chain(inst.op) && has_non_uniform_index(module, id, root)));
    if (!picks_descriptor &&
        !inst.any_id([&](Id operand) { return divergent.contains(operand); })) {
      return;
    }
    divergent.insert(id);
    if (!is_decorated) decorate(module, id, spv::Decoration::NonUniform);
    if (!picks_descriptor) return;
    add_indexing_capability(module, Capability::ShaderNonUniform);
    if (const auto needed = indexing_capabilities(module, root)) {
      add_indexing_capability(module, needed->non_uniform);
    }
  });
}

}  // namespace whittle::spirv
