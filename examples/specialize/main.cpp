// Prepares a shader once, and specializes it for each radius just before making a compute pipeline:
//
//   specialize optimized/blur.spv 0 4

#include <vulkan/vulkan.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <whittle/whittle.hpp>

namespace {

void require(bool holds, std::string_view fault) {
  if (holds) return;
  std::fprintf(stderr, "%.*s\n", static_cast<int>(fault.size()), fault.data());
  std::exit(1);
}

void check(VkResult result) { require(result >= VK_SUCCESS, "a Vulkan call failed"); }

/// Any number of threads may call this with one shader.
VkPipeline create_pipeline(VkDevice device, VkPipelineLayout layout,
                           const whittle::PreparedShader& shader, int32_t radius) {
  // What the driver would otherwise get as pSpecializationInfo.
  const VkSpecializationMapEntry entry{.constantID = 0, .offset = 0, .size = sizeof(radius)};
  const VkSpecializationInfo values{
      .mapEntryCount = 1, .pMapEntries = &entry, .dataSize = sizeof(radius), .pData = &radius};
  const whittle::Result code = shader.specialize(values);
  require(static_cast<bool>(code), code.error());
  std::printf("radius %d: %zu words became %zu\n", radius, shader.optimized().size(), code.size());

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
  const whittle::PreparedShader shader(read_words(argv[1]));
  require(static_cast<bool>(shader), shader.error());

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
    const int32_t radius = std::stoi(argv[i]);
    vkDestroyPipeline(device, create_pipeline(device, layout, shader, radius), nullptr);
  }

  vkDestroyPipelineLayout(device, layout, nullptr);
  vkDestroyDescriptorSetLayout(device, set, nullptr);
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
}
