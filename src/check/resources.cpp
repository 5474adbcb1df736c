#include "check/resources.h"

#include <algorithm>
#include <cstring>

#include "support/error.h"

namespace whittle::check {
namespace {

VkImageAspectFlags aspect_of(const ImageShape& shape) {
  return shape.is_depth() ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

VkImageSubresourceRange whole_range(const ImageShape& shape) {
  return {.aspectMask = aspect_of(shape), .levelCount = shape.levels, .layerCount = shape.layers};
}

VkImageType image_type(VkImageViewType view) {
  switch (view) {
    case VK_IMAGE_VIEW_TYPE_1D:
    case VK_IMAGE_VIEW_TYPE_1D_ARRAY: return VK_IMAGE_TYPE_1D;
    case VK_IMAGE_VIEW_TYPE_3D: return VK_IMAGE_TYPE_3D;
    default: return VK_IMAGE_TYPE_2D;
  }
}

std::vector<VkBufferImageCopy> copy_regions(const ImageShape& shape) {
  std::vector<VkBufferImageCopy> regions;
  VkDeviceSize offset = 0;
  for (uint32_t level = 0; level < shape.levels; ++level) {
    regions.push_back({.bufferOffset = offset,
                       .imageSubresource = {aspect_of(shape), level, 0, shape.layers},
                       .imageExtent = shape.level_extent(level)});
    offset += shape.level_texels(level) * shape.texel.bytes();
  }
  return regions;
}

}  // namespace

Resources::Resources(const Device& device, const Interface& interface,
                     const std::vector<VkDescriptorSetLayout>& set_layouts)
    : device_(device), interface_(interface), objects_(device) {
  for (const Block& block : interface.blocks) {
    buffers_.push_back(block.size == 0 ? Buffer{} : create_buffer(block.size));
  }
  for (const auto& [location, target] : interface.color_targets) {
    create_image(target.block, target.image, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    if (!target.unresolved) continue;
    ImageShape multisampled = target.image;
    multisampled.samples = interface.samples;
    create_image(*target.unresolved, multisampled, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
  }
  if (const auto& target = interface.depth_target) {
    create_image(target->block, target->image, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
  }
  if (!set_layouts.empty()) allocate_sets(set_layouts);
  for (const auto& [binding, descriptor] : interface.descriptors) {
    for (uint32_t element = 0; element < descriptor.count; ++element) {
      bind(binding, descriptor, element);
    }
  }
}

VkDeviceMemory Resources::allocate(const VkMemoryRequirements& needs,
                                   VkMemoryPropertyFlags properties) {
  VkPhysicalDeviceMemoryProperties memory;
  device_.GetPhysicalDeviceMemoryProperties(device_.physical, &memory);
  const VkMemoryAllocateFlagsInfo addressable = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
      .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    const bool allowed = (needs.memoryTypeBits >> type & 1) != 0;
    if (!allowed || (memory.memoryTypes[type].propertyFlags & properties) != properties) continue;
    const VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       .pNext = &addressable,
                                       .allocationSize = needs.size,
                                       .memoryTypeIndex = type};
    return objects_.create(device_.AllocateMemory, device_.FreeMemory, info, "allocate memory");
  }
  throw Error("the device has no suitable memory");
}

Resources::Buffer Resources::create_buffer(uint32_t size) {
  VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size,
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
               VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
               VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  if (device_.has(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME)) {
    info.usage |= VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT;
  }
  VkBuffer handle =
      objects_.create(device_.CreateBuffer, device_.DestroyBuffer, info, "create a buffer");
  VkMemoryRequirements needs;
  device_.GetBufferMemoryRequirements(device_.handle, handle, &needs);
  VkDeviceMemory memory =
      allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  require(device_.BindBufferMemory(device_.handle, handle, memory, 0), "bind a buffer");
  void* mapped = nullptr;
  require(device_.MapMemory(device_.handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "map a buffer");
  const VkBufferDeviceAddressInfo query = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                           .buffer = handle};
  return {handle, static_cast<uint8_t*>(mapped),
          device_.GetBufferDeviceAddress(device_.handle, &query)};
}

VkImageView Resources::create_image(BlockIndex block, const ImageShape& shape,
                                    VkImageUsageFlags usage) {
  const bool is_cube =
      shape.view == VK_IMAGE_VIEW_TYPE_CUBE || shape.view == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
  const VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = is_cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
      .imageType = image_type(shape.view),
      .format = shape.texel.format,
      .extent = shape.extent,
      .mipLevels = shape.levels,
      .arrayLayers = shape.layers,
      .samples = shape.samples,
      .tiling = VK_IMAGE_TILING_OPTIMAL,
      .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  VkImageFormatProperties supported;
  require(device_.GetPhysicalDeviceImageFormatProperties(device_.physical, info.format,
                                                         info.imageType, info.tiling, info.usage,
                                                         info.flags, &supported),
          "use the format of an image");
  VkImage image =
      objects_.create(device_.CreateImage, device_.DestroyImage, info, "create an image");
  VkMemoryRequirements needs;
  device_.GetImageMemoryRequirements(device_.handle, image, &needs);
  require(device_.BindImageMemory(device_.handle, image, allocate(needs, 0), 0), "bind an image");
  const VkImageViewCreateInfo view_info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                           .image = image,
                                           .viewType = shape.view,
                                           .format = shape.texel.format,
                                           .subresourceRange = whole_range(shape)};
  VkImageView view = objects_.create(device_.CreateImageView, device_.DestroyImageView, view_info,
                                     "view an image");
  images_.emplace(block, Image{shape, image, view});
  return view;
}

VkBufferView Resources::create_texel_view(BlockIndex block, VkFormat format) {
  const VkBufferViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                       .buffer = buffer(block),
                                       .format = format,
                                       .range = VK_WHOLE_SIZE};
  return objects_.create(device_.CreateBufferView, device_.DestroyBufferView, info,
                         "view a texel buffer");
}

VkSampler Resources::create_sampler(bool compares_depth) {
  // Filtering keeps results continuous in the coordinates, but integers cannot be filtered.
  const bool linear = !interface_.samples_integers;
  const VkSamplerCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .magFilter = linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
      .minFilter = linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
      .mipmapMode = linear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
      .compareEnable = compares_depth,
      .compareOp = VK_COMPARE_OP_LESS,
      .maxLod = VK_LOD_CLAMP_NONE};
  return objects_.create(device_.CreateSampler, device_.DestroySampler, info, "create a sampler");
}

void Resources::allocate_sets(const std::vector<VkDescriptorSetLayout>& set_layouts) {
  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(interface_.descriptors.size());
  for (const auto& [binding, descriptor] : interface_.descriptors) {
    sizes.push_back({descriptor.type, descriptor.count});
  }
  const VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                           .maxSets = count_of(set_layouts),
                                           .poolSizeCount = count_of(sizes),
                                           .pPoolSizes = sizes.data()};
  const VkDescriptorSetAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = objects_.create(device_.CreateDescriptorPool, device_.DestroyDescriptorPool,
                                        pool, "create a descriptor pool"),
      .descriptorSetCount = count_of(set_layouts),
      .pSetLayouts = set_layouts.data()};
  sets_.resize(set_layouts.size());
  require(device_.AllocateDescriptorSets(device_.handle, &info, sets_.data()),
          "allocate descriptor sets");
}

void Resources::bind(Binding binding, const Descriptor& descriptor, uint32_t element) {
  const BlockIndex block = descriptor.first_block + element;
  const VkDescriptorBufferInfo whole_buffer = {.buffer = buffer(block), .range = VK_WHOLE_SIZE};
  VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  VkBufferView texels = VK_NULL_HANDLE;
  switch (descriptor.type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER:
      image.sampler = create_sampler(descriptor.compares_depth);
      break;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
      image.sampler = create_sampler(descriptor.compares_depth);
      [[fallthrough]];
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
      image.imageView = create_image(block, descriptor.image, VK_IMAGE_USAGE_SAMPLED_BIT);
      break;
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
      image.imageView = create_image(block, descriptor.image, VK_IMAGE_USAGE_STORAGE_BIT);
      break;
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
      image.imageView = create_image(block, descriptor.image, VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT);
      break;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      texels = create_texel_view(block, descriptor.image.texel.format);
      break;
    default: break;
  }
  const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = sets_[binding.set],
                                      .dstBinding = binding.binding,
                                      .dstArrayElement = element,
                                      .descriptorCount = 1,
                                      .descriptorType = descriptor.type,
                                      .pImageInfo = &image,
                                      .pBufferInfo = &whole_buffer,
                                      .pTexelBufferView = &texels};
  device_.UpdateDescriptorSets(device_.handle, 1, &write, 0, nullptr);
}

void Resources::write(const Memory& inputs) {
  for (BlockIndex block = 0; block < inputs.size(); ++block) {
    uint8_t* const mapped = buffers_[block].mapped;
    std::ranges::copy(inputs[block], mapped);
    for (const Field& field : interface_.blocks[block].fields) {
      if (field.scalar.kind != Kind::kAddress) continue;
      std::memcpy(mapped + field.offset, &buffers_[field.target].address, sizeof(VkDeviceAddress));
    }
  }
}

Memory Resources::read() const {
  Memory outputs(buffers_.size());
  for (BlockIndex block = 0; block < outputs.size(); ++block) {
    if (!interface_.blocks[block].compared) continue;
    outputs[block].assign(contents(block), contents(block) + interface_.blocks[block].size);
  }
  return outputs;
}

void Resources::record_uploads(VkCommandBuffer commands) const {
  for (const auto& [block, image] : images_) {
    const VkImageMemoryBarrier to_general = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                             .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                             .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                             .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                             .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                             .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                             .image = image.handle,
                                             .subresourceRange = whole_range(image.shape)};
    device_.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                               VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1,
                               &to_general);
    if (image.shape.samples == VK_SAMPLE_COUNT_1_BIT) {
      const auto regions = copy_regions(image.shape);
      device_.CmdCopyBufferToImage(commands, buffer(block), image.handle, VK_IMAGE_LAYOUT_GENERAL,
                                   count_of(regions), regions.data());
      continue;
    }
    // Nothing can be copied to a multisampled image, so it is cleared to its first texel.
    VkClearColorValue color;
    std::memcpy(&color, contents(block), sizeof(color));
    device_.CmdClearColorImage(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, &color, 1,
                               &to_general.subresourceRange);
  }
}

void Resources::record_downloads(VkCommandBuffer commands) const {
  for (const auto& [block, image] : images_) {
    if (!interface_.blocks[block].compared) continue;
    const auto regions = copy_regions(image.shape);
    device_.CmdCopyImageToBuffer(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, buffer(block),
                                 count_of(regions), regions.data());
  }
}

void record_barrier(const Device& device, VkCommandBuffer commands) {
  const VkMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  device.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                            VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                            &barrier, 0, nullptr, 0, nullptr);
}

}  // namespace whittle::check
