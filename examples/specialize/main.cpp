// Makes a compute pipeline for each radius, and specializes the shader just before:
//
//   specialize optimized/blur.spv 0 4

#include <vulkan/vulkan.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <whittle/whittle.hpp>

namespace {

void require(bool holds, std::string_view fault) {
  if (holds) return;
  std::fprintf(stderr, "%.*s\n", static_cast<int>(fault.size()), fault.data());
  std::exit(1);
}

void check(VkResult result) { require(result >= VK_SUCCESS, "a Vulkan call failed"); }

VkPipeline create_pipeline(VkDevice device, VkPipelineLayout layout,
                           const std::vector<uint32_t>& shader, const char* radius) {
  const whittle::Result code = whittle::specialize(shader, {{"RADIUS", radius}});
  require(static_cast<bool>(code), code.error());
  std::printf("radius %s: %zu words became %zu\n", radius, shader.size(), code.size());

  const VkShaderModuleCreateInfo module_info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = code.size_bytes(),
                                             .pCode = code.data()};
  VkShaderModule module{};
  check(vkCreateShaderModule(device, &module_info, nullptr, &module));
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module,
                .pName = "main"},
      .layout = layout};
  VkPipeline pipeline{};
  check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  vkDestroyShaderModule(device, module, nullptr);
  return pipeline;
}

// The rest is what any Vulkan program does.

std::vector<uint32_t> read_words(const char* path) {
  std::ifstream file(path, std::ios::binary);
  require(file.is_open(), "cannot open the shader");
  std::vector<uint32_t> words(std::filesystem::file_size(path) / sizeof(uint32_t));
  file.read(reinterpret_cast<char*>(words.data()), std::ssize(words) * sizeof(uint32_t));
  return words;
}

VkDevice create_device(VkInstance instance) {
  uint32_t count = 1;
  VkPhysicalDevice physical{};
  check(vkEnumeratePhysicalDevices(instance, &count, &physical));
  require(count > 0, "there is no Vulkan device");
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue};
  VkDevice device{};
  check(vkCreateDevice(physical, &info, nullptr, &device));
  return device;
}

}  // namespace

int main(int argc, char** argv) {
  require(argc > 2, "usage: specialize SHADER RADIUS...");
  const std::vector<uint32_t> shader = read_words(argv[1]);

  const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  VkInstance instance{};
  check(vkCreateInstance(&instance_info, nullptr, &instance));
  VkDevice device = create_device(instance);

  const VkDescriptorSetLayoutBinding rows{.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                          .descriptorCount = 1,
                                          .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateInfo set_info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = 1,
      .pBindings = &rows};
  VkDescriptorSetLayout set{};
  check(vkCreateDescriptorSetLayout(device, &set_info, nullptr, &set));
  const VkPipelineLayoutCreateInfo layout_info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &set};
  VkPipelineLayout layout{};
  check(vkCreatePipelineLayout(device, &layout_info, nullptr, &layout));

  for (int i = 2; i < argc; ++i) {
    vkDestroyPipeline(device, create_pipeline(device, layout, shader, argv[i]), nullptr);
  }

  vkDestroyPipelineLayout(device, layout, nullptr);
  vkDestroyDescriptorSetLayout(device, set, nullptr);
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
}
