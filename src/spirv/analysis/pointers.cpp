#include "spirv/analysis/pointers.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/traversal.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

using spv::StorageClass;

/// Whether two paths part at constant indices, and each stays within the part that it has chosen.
bool are_apart(const Module& module, Id type, const IdList& path, const IdList& other_path) {
  const auto [fork, other_fork] = std::ranges::mismatch(path, other_path);
  if (fork == path.end() || other_fork == other_path.end()) return false;
  for (Id index : std::span(path.begin(), fork)) type = indexed_type(module, type, index);
  const std::optional<uint64_t> index = integer_value(module, *fork);
  const std::optional<uint64_t> other_index = integer_value(module, *other_fork);
  return index && other_index && index != other_index &&
         leads_within(module, member_type(module, type, *index), {fork + 1, path.end()}) &&
         leads_within(module, member_type(module, type, *other_index),
                      {other_fork + 1, other_path.end()});
}

/// Whether the variable holds images that are sampled or fetched, and yet may change meanwhile.
bool holds_changing_textures(const Module& module, const Inst& variable) {
  const StorageClass storage = storage_class(module, variable.type);
  if (storage == StorageClass::TileAttachmentQCOM) return true;
  if (storage != StorageClass::UniformConstant || !has_trait(module, variable, kVolatile))
    return false;
  return !is_storage_image(module, innermost_element(module, pointee(module, variable.type)));
}

bool is_changing_built_in(const Module& module, Id variable) {
  using enum spv::BuiltIn;
  const auto built_in = static_cast<spv::BuiltIn>(
      decoration_value(module, variable, spv::Decoration::BuiltIn).value_or(~0U));
  if (built_in == HelperInvocation)
    return module.declares(spv::Capability::DemoteToHelperInvocation);
  // Tracing a ray may move an invocation to another subgroup.
  return built_in == RayTmaxKHR || (describes_subgroup(built_in) && traces_rays(module));
}

bool may_have_changing_inputs(const Module& module) {
  using enum spv::Capability;
  return module.declares(DemoteToHelperInvocation) || traces_rays(module) ||
         module.declares(TileShadingQCOM);
}

class VolatileFinder {
 public:
  explicit VolatileFinder(Module& module) : module_(module) {
    for (Id id : module.list(Section::Globals)) {
      Inst& inst = module[id];
      if (inst.op != Op::Variable) continue;
      inst.is_pinned = has_trait(module, inst, kBuiltIn) && is_changing_built_in(module, id);
      has_changing_built_in_ |= inst.is_pinned;
      has_changing_texture_ |= holds_changing_textures(module, inst);
      has_volatile_local_ |= is_invocations_own(module, id) && has_trait(module, inst, kVolatile);
    }
    if (!module.has_volatile_memory) return;
    for (const Function& function : module.functions) {
      for (Id id : module.list(function.variables)) {
        has_volatile_local_ |= has_trait(module, module[id], kVolatile);
      }
    }
  }

  bool finds_any() const {
    return module_.has_volatile_memory || has_changing_built_in_ || has_changing_texture_;
  }

  bool must_pin(const Inst& inst) const {
    if (MemoryAccess::matches(inst.op)) return is_volatile(inst.pointer());
    if (inst.op == Op::CopyMemory)
      return is_volatile(MemoryCopy(inst).target()) || is_volatile(MemoryCopy(inst).source());
    if (inst.op == Op::ImageRead || inst.op == Op::ImageSparseRead)
      return module_.has_volatile_memory;
    return reads_texels(inst.op) && has_changing_texture_;
  }

 private:
  bool is_volatile(Id pointer) const {
    const Id root = root_of(module_, pointer);
    const Inst& inst = module_[root];
    if (!is_pointer(module_, inst.type)) return false;
    // Loading an image's handle is no access to the image.
    if (holds_handles(storage_class(module_, inst.type))) return false;
    if (has_trait(module_, inst, kVolatile) || has_trait(module_, module_[pointer], kVolatile))
      return true;
    const bool is_local = is_invocations_own(module_, root);
    if (inst.op != Op::Variable)
      return is_local ? has_volatile_local_ : module_.has_volatile_memory;
    return (inst.is_global && inst.is_pinned) ||
           (!is_local && shape(module_, pointee(module_, inst.type)).has_volatile_member);
  }

  Module& module_;
  bool has_changing_built_in_ = false;
  bool has_changing_texture_ = false;
  bool has_volatile_local_ = false;
};

}  // namespace

IdList path_of(const Module& module, Id pointer) {
  IdList path;
  for (const Id root = root_of(module, pointer); pointer != root;
       pointer = module[pointer].pointer()) {
    const std::span<const Id> indices = module[pointer].indices();
    path.insert(path.begin(), indices.begin(), indices.end());
  }
  return path;
}

bool leads_within(const Module& module, Id type, std::span<const Id> indices) {
  for (Id index : indices) {
    const std::optional<uint64_t> value = integer_value(module, index);
    if (!value || *value >= member_count(module, type).value_or(0)) return false;
    type = member_type(module, type, *value);
  }
  return true;
}

bool is_descriptor_array(const Module& module, Id root) {
  if (module.op(root) != Op::Variable) return false;
  const StorageClass storage = storage_of(module, root);
  return (holds_handles(storage) || storage == StorageClass::Uniform ||
          storage == StorageClass::StorageBuffer) &&
         is_array_type(module, value_type(module, root));
}

Memory memory_of(const Context& context, Id pointer) {
  const Module& module = context.module;
  // Before legalization only the root's storage class is right.
  const Id root = root_of(module, pointer);
  const StorageClass storage = storage_of(module, root);
  if (is_read_only(module, root)) return Memory::ReadOnly;
  if (context.has_one_memory) return Memory::External;
  switch (storage) {
    case StorageClass::Function:
    case StorageClass::Private: return Memory::Local;
    case StorageClass::Output: return Memory::Output;
    case StorageClass::Workgroup:
    case StorageClass::TaskPayloadWorkgroupEXT: return Memory::Workgroup;
    default: return Memory::External;
  }
}

bool may_alias(const Context& context, Id a, Id b) {
  const Module& module = context.module;
  const Id root = root_of(module, a);
  const Id other_root = root_of(module, b);
  const StorageClass storage = storage_of(module, root);
  const bool is_own_storage = storage == StorageClass::Function ||
                              storage == StorageClass::Private || storage == StorageClass::Output ||
                              (storage == StorageClass::Workgroup && !context.has_workgroup_blocks);
  if (root != other_root) {
    return !is_own_storage || module.op(root) != Op::Variable ||
           module.op(other_root) != Op::Variable;
  }

  const IdList path = path_of(module, a);
  const IdList other_path = path_of(module, b);
  if (is_physical(context, root)) {
    return !are_apart(module, value_type(module, root), path, other_path);
  }
  // Two elements of an array of descriptors may be bound to overlapping ranges.
  const bool picks_binding = !is_own_storage && is_array_type(module, value_type(module, root));
  for (size_t i = 0; i < std::min(path.size(), other_path.size()); ++i) {
    if (path[i] == other_path[i]) continue;
    if (i == 0 && picks_binding) return true;
    const std::optional<uint64_t> index = integer_value(module, path[i]);
    const std::optional<uint64_t> other_index = integer_value(module, other_path[i]);
    if (index && other_index && *index != *other_index) return false;
  }
  return true;
}

void pin_volatile_accesses(const Context& context) {
  Module& module = context.module;
  if (!module.has_volatile_memory && !may_have_changing_inputs(module)) return;
  const VolatileFinder finder(module);
  if (!finder.finds_any()) return;
  for_each_in_bodies(module, [&](Id, Inst& inst) {
    if (finder.must_pin(inst)) inst.is_pinned = true;
  });
}

}  // namespace whittle::spirv
