#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace whittle::check {

// The entry points that are looked up at run time, without their "vk".
// clang-format off
#define WHITTLE_VULKAN_FUNCTIONS(X) \
  X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer) \
  X(BindBufferMemory) X(BindImageMemory) X(CmdBeginRenderPass) X(CmdBeginTransformFeedbackEXT) \
  X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdBindTransformFeedbackBuffersEXT) \
  X(CmdBindVertexBuffers) X(CmdClearColorImage) X(CmdCopyBufferToImage) X(CmdCopyImageToBuffer) \
  X(CmdDispatch) X(CmdDraw) X(CmdDrawMeshTasksEXT) X(CmdEndRenderPass) X(CmdEndTransformFeedbackEXT) \
  X(CmdPipelineBarrier) X(CmdPushConstants) X(CreateBuffer) X(CreateBufferView) \
  X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool) \
  X(CreateDescriptorSetLayout) X(CreateDevice) X(CreateFramebuffer) X(CreateGraphicsPipelines) \
  X(CreateImage) X(CreateImageView) X(CreatePipelineLayout) X(CreateRenderPass) X(CreateSampler) \
  X(CreateShaderModule) X(DestroyBuffer) X(DestroyBufferView) X(DestroyCommandPool) \
  X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) X(DestroyFramebuffer) X(DestroyImage) \
  X(DestroyImageView) X(DestroyPipeline) X(DestroyPipelineLayout) X(DestroyRenderPass) \
  X(DestroySampler) X(DestroyShaderModule) X(EndCommandBuffer) \
  X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDevices) X(FreeMemory) \
  X(GetBufferDeviceAddress) X(GetBufferMemoryRequirements) X(GetDeviceQueue) \
  X(GetImageMemoryRequirements) X(GetPhysicalDeviceFeatures2) \
  X(GetPhysicalDeviceImageFormatProperties) X(GetPhysicalDeviceMemoryProperties) \
  X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceQueueFamilyProperties) \
  X(GetPipelineExecutableStatisticsKHR) X(GetPipelineExecutablePropertiesKHR) X(MapMemory) \
  X(QueueSubmit) X(QueueWaitIdle) X(UpdateDescriptorSets)
// clang-format on

/// Throws Error, naming the action, unless the result is a success.
void require(VkResult result, const char* action);

/// A Vulkan device with every feature enabled that a shader may need. It lives until the process
/// ends.
class Device {
 public:
  /// Loads Vulkan and opens the best device whose name contains `name_part`: a GPU before a
  /// software driver. Throws Error.
  explicit Device(const std::string& name_part);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

#define WHITTLE_DECLARE(name) PFN_vk##name name = nullptr;
  WHITTLE_VULKAN_FUNCTIONS(WHITTLE_DECLARE)
#undef WHITTLE_DECLARE

  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties = {};
  bool has_16_bit_varyings = false;
  VkDevice handle = VK_NULL_HANDLE;
  uint32_t queue_family = 0;
  VkQueue queue = VK_NULL_HANDLE;

  bool has(std::string_view extension) const;

 private:
  void choose_physical_device(VkInstance instance, const std::string& name_part);
  void open();

  std::vector<const char*> extensions_;
};

/// Creates Vulkan objects, and destroys them in reverse order when it goes.
class Objects {
 public:
  explicit Objects(const Device& device) : device_(device) {}
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;
  ~Objects();

  template <typename Handle>
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  template <typename Info, typename Handle>
  Handle create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                Destroy<Handle> destroy, const Info& info, const char* action) {
    Handle handle = VK_NULL_HANDLE;
    require(make(device_.handle, &info, nullptr, &handle), action);
    return adopt(handle, destroy);
  }

  template <typename Handle>
  Handle adopt(Handle handle, Destroy<Handle> destroy) {
    destructors_.emplace_back([=, this] { destroy(device_.handle, handle, nullptr); });
    return handle;
  }

 private:
  const Device& device_;
  std::vector<std::function<void()>> destructors_;
};

/// The items of a Vulkan query that is called once for the count and once for the contents.
template <typename Item, typename Query, typename... Arguments>
std::vector<Item> enumerate(const Item& blank, Query query, Arguments... arguments) {
  uint32_t count = 0;
  query(arguments..., &count, nullptr);
  std::vector<Item> items(count, blank);
  query(arguments..., &count, items.data());
  items.resize(count);
  return items;
}

template <typename Container>
uint32_t count_of(const Container& items) {
  return static_cast<uint32_t>(items.size());
}

}  // namespace whittle::check
