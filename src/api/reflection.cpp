#include "api/reflection.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "spirv/binary/header.h"
#include "spirv/grammar/enumerants.h"
#include "spirv/interface/reflection_sizes.h"
#include "spirv/ir/inst.h"

namespace whittle::api {
namespace {

using spirv::Op;
using spirv::reflection::Amount;
using spirv::reflection::Instruction;
using spv::Decoration;
using spv::StorageClass;

constexpr std::string_view kUnknownDescriptor = "unknown";
constexpr std::string_view kSamplerDescriptor = "sampler";
constexpr std::string_view kImageDescriptor = "sampled_image";
constexpr std::string_view kCombinedDescriptor = "combined_image_sampler";

std::string_view image_descriptor(const Instruction& image, bool has_sampler) {
  const spv::Dim dim = image.dim();
  const bool is_storage = image.is_used_without_sampler();
  if (dim == spv::Dim::SubpassData) return "input_attachment";
  if (dim == spv::Dim::Buffer) return is_storage ? "storage_texel_buffer" : "uniform_texel_buffer";
  if (has_sampler) return kCombinedDescriptor;
  return is_storage ? "storage_image" : kImageDescriptor;
}

/// An image and a sampler at one binding are the two halves of one descriptor.
void combine_samplers(std::vector<LiveBinding>& aliases) {
  const auto has = [&](std::string_view type) {
    return std::ranges::count(aliases, type, &LiveBinding::type) > 0;
  };
  if (!has(kCombinedDescriptor) && !(has(kSamplerDescriptor) && has(kImageDescriptor))) return;
  for (LiveBinding& alias : aliases) {
    if (alias.type == kSamplerDescriptor || alias.type == kImageDescriptor) {
      alias.type = kCombinedDescriptor;
    }
  }
}

void widen_for_alias(LiveBinding& binding, const LiveBinding& alias) {
  const auto usual_count = [](const LiveBinding& each) {
    return each.count ? each.count : each.default_count;
  };
  const std::optional<uint32_t> most = usual_count(binding) && usual_count(alias)
                                           ? std::max(usual_count(binding), usual_count(alias))
                                           : std::nullopt;
  const bool is_fixed = binding.count && alias.count;
  binding.count = is_fixed ? most : std::nullopt;
  binding.default_count = is_fixed ? std::nullopt : most;
  if (binding.name.empty()) binding.name = alias.name;
}

class Reflector {
 public:
  explicit Reflector(std::span<const uint32_t> words) : index_(words), sizes_(index_) {}

  Reflection run() && {
    result_.is_exact = !index_.has_unknown_instructions();
    find_stages();
    find_bindings();
    result_.inputs = locations_in(StorageClass::Input);
    result_.outputs = locations_in(StorageClass::Output);
    find_push_constants();
    find_open_constants();
    return std::move(result_);
  }

 private:
  /// A pointer into a block of push constants, and the bytes that it can reach.
  struct PushPointer {
    uint32_t variable;
    uint32_t structure;  ///< What it points to, or zero once that is no struct.
    Amount offset;
    Amount size;
  };

  uint64_t relied_on(Amount amount) {
    result_.is_exact &= amount.kind == Amount::kFixed;
    return amount.value;
  }

  bool has(uint32_t id, Decoration kind) const { return index_.decoration(id, kind).has_value(); }

  bool is_used_variable(const Instruction& inst, StorageClass storage) const {
    return is_variable(inst) && storage_of(inst) == storage && index_.is_used(inst.result);
  }

  void find_stages() {
    std::set<spv::ExecutionModel> stages;
    for (const auto& entry : index_.entry_points()) stages.insert(entry.stage);
    for (const spv::ExecutionModel stage : stages) {
      const spirv::Enumerant* known =
          spirv::find_enumerant(spirv::OperandKind::ExecutionModel, static_cast<uint32_t>(stage));
      result_.is_exact &= known != nullptr;
      result_.stages.emplace_back(known != nullptr ? known->name() : "unknown");
    }
  }

  // Bindings.

  std::string_view descriptor_type(const Instruction& variable) const {
    if (!is_variable(variable)) return kUnknownDescriptor;
    const Instruction& held = index_.declaration(sizes_.innermost(index_.data_type(variable)));
    switch (storage_of(variable)) {
      case StorageClass::StorageBuffer: return "storage_buffer";
      case StorageClass::Uniform:
        return has(held.result, Decoration::BufferBlock) ? "storage_buffer" : "uniform_buffer";
      case StorageClass::AtomicCounter: return "atomic_counter";
      default: break;
    }
    if (has(variable.result, Decoration::WeightTextureQCOM)) return "sample_weight_image";
    if (has(variable.result, Decoration::BlockMatchTextureQCOM)) return "block_match_image";
    switch (held.op) {
      case Op::TypeSampler: return kSamplerDescriptor;
      case Op::TypeImage: return image_descriptor(held, /*has_sampler=*/false);
      case Op::TypeSampledImage:
        return image_descriptor(index_.declaration(held.element()), /*has_sampler=*/true);
      case Op::TypeAccelerationStructureKHR: return "acceleration_structure";
      case Op::TypeTensorARM: return "tensor";
      default: return kUnknownDescriptor;
    }
  }

  LiveBinding binding_of(uint32_t id) {
    const Instruction& variable = index_.declaration(id);
    const uint32_t type = index_.data_type(variable);
    LiveBinding binding{index_.decoration(id, Decoration::DescriptorSet).value_or(0),
                        index_.decoration(id, Decoration::Binding).value_or(0),
                        descriptor_type(variable)};
    result_.is_exact &= binding.type != kUnknownDescriptor;
    const Amount count = sizes_.elements(type);
    if (type != 0 && count.kind != Amount::kUnknown) {
      (count.kind == Amount::kFixed ? binding.count : binding.default_count) =
          static_cast<uint32_t>(count.value);
    }
    // A block need not have an instance name.
    binding.name = index_.name(index_.name(id).empty() ? sizes_.innermost(type) : id);
    return binding;
  }

  void find_bindings() {
    std::map<std::pair<uint32_t, uint32_t>, std::vector<LiveBinding>> by_place;
    for (const uint32_t id : index_.decorated_with(Decoration::Binding)) {
      if (!index_.is_used(id)) continue;
      const LiveBinding binding = binding_of(id);
      by_place[{binding.set, binding.binding}].push_back(binding);
    }
    for (auto& [place, aliases] : by_place) {
      combine_samplers(aliases);
      std::map<std::string_view, LiveBinding> by_type;
      for (const LiveBinding& alias : aliases) {
        widen_for_alias(by_type.try_emplace(alias.type, alias).first->second, alias);
      }
      for (auto& [type, binding] : by_type) result_.bindings.push_back(std::move(binding));
    }
  }

  // Locations.

  /// A block may have the decoration on its members instead.
  bool is_qualified(const Instruction& variable, Decoration kind) const {
    const uint32_t block = sizes_.innermost(index_.data_type(variable));
    return has(variable.result, kind) || index_.decoration(block, kind, /*member=*/0);
  }

  /// Whether the outermost array has an element for each vertex or primitive, which all share their
  /// locations.
  bool is_arrayed(const Instruction& variable, spv::ExecutionModel stage) const {
    using enum spv::ExecutionModel;
    const bool is_input = storage_of(variable) == StorageClass::Input;
    switch (stage) {
      case TessellationControl: return !is_qualified(variable, Decoration::Patch);
      case TessellationEvaluation: return is_input && !is_qualified(variable, Decoration::Patch);
      case Geometry: return is_input;
      case Fragment: return is_input && is_qualified(variable, Decoration::PerVertexKHR);
      case MeshNV:
      case MeshEXT: return !is_input && !is_qualified(variable, Decoration::PerTaskNV);
      default: return false;
    }
  }

  /// The type that takes up the variable's locations. If stages disagree, it is the larger one.
  uint32_t located_type(const Instruction& variable) const {
    const Instruction& type = index_.declaration(index_.data_type(variable));
    if (type.op != Op::TypeArray && type.op != Op::TypeRuntimeArray) return type.result;
    bool is_listed = false;
    for (const auto& entry : index_.entry_points()) {
      if (std::ranges::count(entry.interface, variable.result) == 0) continue;
      if (!is_arrayed(variable, entry.stage)) return type.result;
      is_listed = true;
    }
    return is_listed ? type.element() : type.result;
  }

  void add_locations(std::set<uint32_t>& locations, uint64_t first, Amount count) {
    // This is far more than any device has, and bounds the time.
    constexpr uint64_t kMostLocations = 4096;
    const uint64_t end = std::min(first + relied_on(count), Amount::kMost + 1);
    for (uint64_t location = first; location < end; ++location) {
      if (location == first + kMostLocations || locations.size() == kMostLocations) {
        result_.is_exact = false;
        return;
      }
      locations.insert(static_cast<uint32_t>(location));
    }
  }

  /// A member follows the one before it, unless it has a location of its own. Built-ins have none.
  void add_member_locations(std::set<uint32_t>& locations, const Instruction& block,
                            std::optional<uint32_t> first) {
    bool is_located = first.has_value();
    uint64_t next = first.value_or(0);
    for (uint32_t member = 0; member < block.operands.size(); ++member) {
      if (const auto own = index_.decoration(block.result, Decoration::Location, member)) {
        is_located = true;
        next = *own;
      }
      if (!is_located) continue;
      add_locations(locations, next, sizes_.locations(block[member]));
      next += sizes_.locations(block[member]).value;
    }
  }

  std::vector<uint32_t> locations_in(StorageClass storage) {
    std::set<uint32_t> locations;
    for (const Instruction& variable : index_.declarations()) {
      if (!is_used_variable(variable, storage)) continue;
      const uint32_t type = located_type(variable);
      const Instruction& block = index_.declaration(sizes_.innermost(type));
      const auto first = index_.decoration(variable.result, Decoration::Location);
      const bool has_members = block.op == Op::TypeStruct;
      if (has_members) add_member_locations(locations, block, first);
      if (has_members && block.result == type) continue;
      if (first) add_locations(locations, *first, sizes_.locations(type));
      // Members with locations of their own leave open where an array's further elements lie.
      if (has_members && index_.decoration(block.result, Decoration::Location, /*member=*/0)) {
        result_.is_exact = false;
      }
    }
    return {locations.begin(), locations.end()};
  }

  // Push constants.

  /// Extends the range by what the pointer can reach. A struct begins with its first member.
  void cover(std::optional<ByteRange>& range, const PushPointer& pointer) {
    constexpr uint64_t kWord = sizeof(uint32_t);
    const size_t members = index_.declaration(pointer.structure).operands.size();
    uint64_t unused = members > 0 ? Amount::kMost : 0;
    for (uint32_t member = 0; member < members; ++member) {
      unused = std::min(unused, sizes_.member_offset(pointer.structure, member).value);
    }
    uint64_t begin = (pointer.offset.value + unused) / kWord * kWord;
    uint64_t end = (relied_on(pointer.offset + pointer.size) + kWord - 1) / kWord * kWord;
    if (end <= begin) return;
    if (range) {
      begin = std::min(begin, range->offset);
      end = std::max(end, range->offset + range->size);
    }
    range = {begin, end - begin};
  }

  uint32_t struct_or_none(uint32_t type) const {
    return index_.declaration(type).op == Op::TypeStruct ? type : 0;
  }

  /// An index into an array, matrix or vector keeps all of that within reach.
  PushPointer narrowed(PushPointer pointer, std::span<const uint32_t> indices) const {
    for (const uint32_t index : indices) {
      const uint32_t structure = std::exchange(pointer.structure, 0);
      if (structure == 0 || sizes_.value(index).kind != Amount::kFixed) break;
      const auto member = static_cast<uint32_t>(sizes_.value(index).value);
      pointer.structure = struct_or_none(index_.declaration(structure)[member]);
      pointer.offset = pointer.offset + sizes_.member_offset(structure, member);
      pointer.size = sizes_.member_bytes(structure, member);
    }
    return pointer;
  }

  /// Follows access chains to their loads. Any other use of a pointer may reach its whole block.
  void find_push_constant_reads(std::span<const Instruction> code,
                                FlatMap<uint32_t, PushPointer>& pointers) {
    for (const Instruction& inst : code) {
      const PushPointer* base =
          spirv::is_access_chain(inst.op) ? pointers.find(inst.base()) : nullptr;
      if (base != nullptr) pointers.insert(inst.result, narrowed(*base, inst.from(1)));
    }
    std::vector<uint32_t> ids;
    for (const Instruction& inst : code) {
      if (spirv::is_access_chain(inst.op)) continue;
      ids.clear();
      inst.append_ids(ids);
      for (const uint32_t id : ids) {
        const PushPointer* pointer = pointers.find(id);
        if (pointer == nullptr) continue;
        cover(result_.push_constants,
              inst.op == Op::Load ? *pointer : *pointers.find(pointer->variable));
      }
    }
  }

  void find_push_constants() {
    FlatMap<uint32_t, PushPointer> pointers;
    for (const Instruction& variable : index_.declarations()) {
      if (!is_used_variable(variable, StorageClass::PushConstant)) continue;
      const uint32_t type = index_.data_type(variable);
      const PushPointer whole{variable.result, struct_or_none(type), {}, sizes_.bytes(type)};
      cover(result_.push_constant_block, whole);
      // An unknown instruction may use the variable outside any function.
      if (index_.has_unknown_instructions()) cover(result_.push_constants, whole);
      pointers.insert(variable.result, whole);
    }
    if (pointers.size() == 0) return;
    for (const auto body : index_.used_bodies()) find_push_constant_reads(body, pointers);
    // A block that is named, but never loaded from, is statically used all the same.
    if (!result_.push_constants) result_.push_constants = result_.push_constant_block;
  }

  void find_open_constants() {
    // Several constants may have one SpecId, and only some of them a name.
    std::map<uint32_t, std::string_view> names;
    std::set<uint32_t> used;
    for (const uint32_t id : index_.decorated_with(Decoration::SpecId)) {
      const uint32_t spec_id = index_.decoration(id, Decoration::SpecId).value_or(0);
      if (names[spec_id].empty()) names[spec_id] = index_.name(id);
      if (index_.is_used(id)) used.insert(spec_id);
    }
    for (const uint32_t id : used) result_.open_constants.push_back({id, std::string(names[id])});
  }

  const spirv::reflection::Index index_;
  const spirv::reflection::Sizes sizes_;
  Reflection result_;
};

}  // namespace

Reflection reflect(std::string_view binary) {
  const std::vector<uint32_t> words = spirv::host_words(binary);
  return Reflector(words).run();
}

}  // namespace whittle::api
