#pragma once

#include "check/device.h"
#include "check/interface.h"

namespace whittle::check {

/// The device's side of an interface: a mapped buffer for each block, the images that some of them
/// are copied to and from, and the descriptor sets. Images stay in the general layout.
class Resources {
 public:
  Resources(const Device& device, const Interface& interface,
            const std::vector<VkDescriptorSetLayout>& set_layouts);

  /// Copies the inputs into the buffers, with real addresses in their address fields.
  void write(const Memory& inputs);
  /// The contents of the blocks that are compared. The others are left empty.
  Memory read() const;

  void record_uploads(VkCommandBuffer commands) const;
  void record_downloads(VkCommandBuffer commands) const;

  VkBuffer buffer(BlockIndex block) const { return buffers_[block].handle; }
  const uint8_t* contents(BlockIndex block) const { return buffers_[block].mapped; }
  VkImageView view(BlockIndex block) const { return images_.at(block).view; }
  const std::vector<VkDescriptorSet>& sets() const { return sets_; }

 private:
  struct Buffer {
    VkBuffer handle = VK_NULL_HANDLE;
    uint8_t* mapped = nullptr;
    VkDeviceAddress address = 0;
  };

  struct Image {
    ImageShape shape;
    VkImage handle;
    VkImageView view;
  };

  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties);
  Buffer create_buffer(uint32_t size);
  VkImageView create_image(BlockIndex block, const ImageShape& shape, VkImageUsageFlags usage);
  VkBufferView create_texel_view(BlockIndex block, VkFormat format);
  VkSampler create_sampler(bool compares_depth);
  void allocate_sets(const std::vector<VkDescriptorSetLayout>& set_layouts);
  void bind(Binding binding, const Descriptor& descriptor, uint32_t element);

  const Device& device_;
  const Interface& interface_;
  Objects objects_;
  std::vector<Buffer> buffers_;
  std::map<BlockIndex, Image> images_;
  std::vector<VkDescriptorSet> sets_;
};

/// Makes all that was written before visible to all that follows, the host included.
void record_barrier(const Device& device, VkCommandBuffer commands);

}  // namespace whittle::check
