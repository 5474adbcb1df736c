#include "check/descriptors.h"

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace whittle::check {
namespace {

using spv::Decoration;
using spv::Op;
using spv::StorageClass;

/// An array of descriptors gets at least this many, which is above every index of the tame rounds:
/// an index past the end crashes the driver.
constexpr uint32_t kMinArrayDescriptors = 8;

bool compares_depth(Op op) {
  switch (op) {
    case Op::OpImageSampleDrefImplicitLod:
    case Op::OpImageSampleDrefExplicitLod:
    case Op::OpImageSampleProjDrefImplicitLod:
    case Op::OpImageSampleProjDrefExplicitLod:
    case Op::OpImageDrefGather:
    case Op::OpImageSparseSampleDrefImplicitLod:
    case Op::OpImageSparseSampleDrefExplicitLod:
    case Op::OpImageSparseDrefGather: return true;
    default: return false;
  }
}

bool writes_through_first_operand(Op op) {
  return op == Op::OpStore || op == Op::OpCopyMemory || op == Op::OpCooperativeMatrixStoreKHR ||
         (op > Op::OpAtomicLoad && op <= Op::OpAtomicXor) || op == Op::OpAtomicFAddEXT;
}

class DescriptorReflector {
 public:
  DescriptorReflector(const Shader& shader, Interface& interface)
      : module_(shader.module), interface_(interface) {
    for (const Instruction* instruction : module_.reachable_code(shader.entry.function)) {
      // A literal that is mistaken for an id only provides a resource too many.
      mentioned_.insert(instruction->operands.begin(), instruction->operands.end());
      if (compares_depth(instruction->op)) mark_sources(instruction->operand(0), depth_sources_);
      if (writes_through_first_operand(instruction->op))
        mark_sources(instruction->operand(0), written_);
    }
  }

  void run() {
    std::vector<const Instruction*> variables;
    for (const Instruction& instruction : module_.instructions()) {
      if (!mentioned_.contains(instruction.result)) continue;
      const bool is_untyped = instruction.op == Op::OpUntypedVariableKHR;
      if (is_untyped && module_.decoration(instruction.result, Decoration::BuiltIn)) {
        throw Error("descriptor heaps are not supported");
      }
      if (instruction.op == Op::OpVariable || is_untyped) variables.push_back(&instruction);
    }
    for (const Instruction* variable : variables) add_variable(*variable);
    lay_out_addressed_blocks();
  }

 private:
  /// Follows a pointer or a sampled image back to the variables that it comes from.
  void mark_sources(Id start, std::set<Id>& sources) const {
    std::vector<Id> pending = {start};
    while (!pending.empty()) {
      const Instruction& value = module_.definition(pending.back());
      pending.pop_back();
      if (!sources.insert(value.result).second) continue;
      switch (value.op) {
        case Op::OpUntypedAccessChainKHR:
        case Op::OpUntypedInBoundsAccessChainKHR: pending.push_back(value.operand(1)); break;
        case Op::OpSampledImage: pending.push_back(value.operand(1)); [[fallthrough]];
        case Op::OpLoad:
        case Op::OpAccessChain:
        case Op::OpInBoundsAccessChain:
        case Op::OpCopyObject: pending.push_back(value.operand(0)); break;
        default: break;
      }
    }
  }

  void add_variable(const Instruction& variable) {
    const auto storage = static_cast<StorageClass>(variable.operand(0));
    if (storage == StorageClass::PushConstant) add_push_constants(variable);
    if (storage != StorageClass::Uniform && storage != StorageClass::UniformConstant &&
        storage != StorageClass::StorageBuffer) {
      return;
    }
    const Binding binding = {
        .set = module_.decoration(variable.result, Decoration::DescriptorSet).value_or(0),
        .binding = module_.decoration(variable.result, Decoration::Binding).value_or(0)};
    Descriptor descriptor = {};
    const Instruction* type = &module_.pointee(variable);
    if (is_array(*type)) {
      if (type->op == Op::OpTypeArray) descriptor.count = module_.constant(type->operand(1));
      if (!module_.decoration(variable.result, Decoration::InputAttachmentIndex)) {
        descriptor.count = std::max(descriptor.count, kMinArrayDescriptors);
      }
      type = &element_type(module_, *type);
    }
    const Block block = storage == StorageClass::UniformConstant
                            ? describe_opaque(variable, *type, descriptor)
                            : describe_buffer(storage, *type, descriptor);
    if (written_.contains(variable.result)) {
      const auto is_float = [](const Field& field) { return field.scalar.kind == Kind::kFloat; };
      descriptor.rank = std::ranges::any_of(block.fields, is_float)
                            ? ViewRank::kWrittenWithFloats
                            : ViewRank::kWrittenWithIntegers;
    }
    add_descriptor(binding, descriptor, block);
  }

  /// Each stage of a pipeline may declare another part of the push constants.
  void add_push_constants(const Instruction& variable) {
    if (interface_.push_constants && !interface_.is_whole_pipeline) return;
    Block block = buffer_block(module_.pointee(variable).result, "push constants", false);
    if (!interface_.push_constants) {
      interface_.push_constants = interface_.add_block(std::move(block));
      return;
    }
    Block& shared = interface_.blocks[*interface_.push_constants];
    const uint32_t size = std::max(shared.size, block.size);
    std::vector<Field> fields = std::exchange(shared.fields, {});
    fields.insert(fields.end(), block.fields.begin(), block.fields.end());
    std::erase_if(fields, [](const Field& field) { return field.scalar == kPadding; });
    shared.size = 0;
    shared.append_at_offsets(std::move(fields));
    shared.append(kPadding, size - shared.size);
  }

  void add_descriptor(Binding binding, Descriptor descriptor, Block block) {
    if (const auto known = interface_.descriptors.find(binding);
        known != interface_.descriptors.end()) {
      merge_alias(known->second, descriptor, block);
      return;
    }
    descriptor.first_block = static_cast<BlockIndex>(interface_.blocks.size());
    for (uint32_t element = 0; element < descriptor.count; ++element) {
      block.name = "set " + std::to_string(binding.set) + ", binding " +
                   std::to_string(binding.binding) +
                   (descriptor.count > 1 ? ", element " + std::to_string(element) : "");
      interface_.add_block(block);
    }
    interface_.descriptors.emplace(binding, descriptor);
  }

  /// Several variables may share a binding: views of one buffer, or an image and its sampler.
  void merge_alias(Descriptor& known, const Descriptor& alias, const Block& block) {
    const auto has_sampler = [](VkDescriptorType type) {
      return type == VK_DESCRIPTOR_TYPE_SAMPLER ||
             type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    };
    const auto has_image = [](VkDescriptorType type) {
      return type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE ||
             type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    };
    const bool is_buffer = known.type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER ||
                           known.type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    const bool gains_image = known.type == VK_DESCRIPTOR_TYPE_SAMPLER && has_image(alias.type);
    if (known.type != alias.type) {
      if (!(has_sampler(known.type) || has_image(known.type)) ||
          !(has_sampler(alias.type) || has_image(alias.type))) {
        throw Error(interface_.blocks[known.first_block].name +
                    " is used as two kinds of resource");
      }
      known.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    }
    if (gains_image) known.image = alias.image;
    for (uint32_t element = 0; element < known.count; ++element) {
      Block& shared = interface_.blocks[known.first_block + element];
      if (!is_buffer && !gains_image) continue;
      Block lesser = block;
      if (alias.rank > known.rank) {
        std::swap(shared.fields, lesser.fields);
        std::swap(shared.size, lesser.size);
      }
      // A lesser view that is longer says what the rest of the bytes mean.
      for (const Field& field : lesser.fields) {
        if (field.offset >= shared.size) shared.fields.push_back(field);
      }
      shared.size = std::max(shared.size, lesser.size);
    }
    known.rank = std::max(known.rank, alias.rank);
  }

  Block describe_buffer(StorageClass storage, const Instruction& type, Descriptor& descriptor) {
    const bool writable = storage == StorageClass::StorageBuffer ||
                          module_.decoration(type.result, Decoration::BufferBlock);
    descriptor.type =
        writable ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    return buffer_block(type.result, "", writable);
  }

  Block describe_opaque(const Instruction& variable, const Instruction& type,
                        Descriptor& descriptor) {
    descriptor.compares_depth = depth_sources_.contains(variable.result);
    Block block;
    if (type.op == Op::OpTypeSampler) {
      descriptor.type = VK_DESCRIPTOR_TYPE_SAMPLER;
      return block;
    }
    const bool combined = type.op == Op::OpTypeSampledImage;
    if (!combined && type.op != Op::OpTypeImage) {
      throw Error("acceleration structures, and uniforms outside a block, are not supported");
    }
    ImageType image(module_, combined ? module_.definition(type.operand(0)) : type);
    descriptor.compares_depth |= combined && image.depth;
    image.depth |= descriptor.compares_depth;
    descriptor.type = image.descriptor_type();
    if (combined && descriptor.type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE) {
      descriptor.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    }
    descriptor.image = image.shape();
    descriptor.input_attachment =
        module_.decoration(variable.result, Decoration::InputAttachmentIndex).value_or(0);
    interface_.samples_integers |= !image.storage && image.sampled_type.kind != Kind::kFloat;
    block.compared = image.storage && image.dim != spv::Dim::SubpassData;
    if (block.compared && image.multisampled) {
      throw Error("multisampled storage images are not supported");
    }
    descriptor.image.lay_out(block);
    return block;
  }

  Block buffer_block(Id type, std::string name, bool writable) {
    Block block = {.name = std::move(name),
                   .fill = writable ? Fill::kData : Fill::kParameters,
                   .compared = writable};
    lay_out(module_, type, [this](Id pointee) { return addressed_block(pointee); }, block);
    return block;
  }

  /// All addresses of one type lead to one block, which is laid out later.
  uint16_t addressed_block(Id pointee) {
    const auto [entry, is_new] = addressed_.try_emplace(pointee);
    if (is_new) {
      entry->second = interface_.add_block({});
      awaiting_layout_.push_back(pointee);
    }
    return static_cast<uint16_t>(entry->second);
  }

  void lay_out_addressed_blocks() {
    for (size_t i = 0; i < awaiting_layout_.size(); ++i) {
      const Id pointee = awaiting_layout_[i];
      Block block = buffer_block(pointee, "addressed buffer " + std::to_string(i), true);
      interface_.blocks[addressed_.at(pointee)] = std::move(block);
    }
  }

  const Module& module_;
  Interface& interface_;
  std::set<Id> mentioned_;
  std::set<Id> depth_sources_;
  std::set<Id> written_;
  std::map<Id, BlockIndex> addressed_;
  std::vector<Id> awaiting_layout_;
};

}  // namespace

void reflect_descriptors(const Shader& shader, Interface& interface) {
  DescriptorReflector(shader, interface).run();
}

}  // namespace whittle::check
