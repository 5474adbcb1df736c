#include "check/device.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <ranges>

#include "support/error.h"

namespace whittle::check {
namespace {

constexpr uint32_t kOldestVersion = VK_API_VERSION_1_3;

/// An extension is enabled, with all its features, where the device has it.
struct Extension {
  const char* name;
  std::optional<VkStructureType> features;
};

constexpr Extension kExtensions[] = {
    {"VK_EXT_transform_feedback",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT},
    {"VK_EXT_mesh_shader", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT},
    {"VK_KHR_pipeline_library", std::nullopt},
    {"VK_EXT_graphics_pipeline_library",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT},
    {"VK_EXT_robustness2", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT},
    {"VK_EXT_shader_atomic_float",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT},
    {"VK_EXT_shader_image_atomic_int64",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT},
    {"VK_EXT_fragment_shader_interlock",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT},
    {"VK_KHR_fragment_shader_barycentric",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR},
    {"VK_KHR_fragment_shading_rate",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR},
    {"VK_KHR_shader_clock", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR},
    {"VK_KHR_pipeline_executable_properties",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR},
    {"VK_KHR_workgroup_memory_explicit_layout",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR},
#ifdef VK_KHR_cooperative_matrix
    {"VK_KHR_cooperative_matrix",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR},
#endif
#ifdef VK_KHR_shader_float_controls2
    {"VK_KHR_shader_float_controls2",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT_CONTROLS_2_FEATURES_KHR},
#endif
#ifdef VK_KHR_shader_untyped_pointers
    {"VK_KHR_shader_untyped_pointers",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_UNTYPED_POINTERS_FEATURES_KHR},
#endif
};

/// Room for any of the extensions' feature structs: each is this header and a few flags.
struct AnyFeatures {
  VkStructureType type;
  void* next;
  VkBool32 flags[16];
};

/// The build may have found a loader and lavapipe outside the system's search paths.
PFN_vkGetInstanceProcAddr load_vulkan() {
  if (access(WHITTLE_LAVAPIPE_MANIFEST, R_OK) == 0) {
    setenv("VK_ADD_DRIVER_FILES", WHITTLE_LAVAPIPE_MANIFEST, /*overwrite=*/0);
  }
  for (const char* path : {WHITTLE_VULKAN_LOADER, "libvulkan.so.1"}) {
    if (void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
      return reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(library, "vkGetInstanceProcAddr"));
    }
  }
  throw Error(std::string("cannot load Vulkan: ") + dlerror());
}

int preference(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 2;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 0;
    default: return 1;
  }
}

std::string result_name(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of memory";
    case VK_ERROR_DEVICE_LOST: return "the device was lost";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no Vulkan driver is installed";
    case VK_ERROR_FEATURE_NOT_PRESENT:
    case VK_ERROR_FORMAT_NOT_SUPPORTED: return "the device does not support it";
    default: return "the driver refused with VkResult " + std::to_string(result);
  }
}

}  // namespace

void require(VkResult result, const char* action) {
  if (result != VK_SUCCESS)
    throw Error("cannot " + std::string(action) + ": " + result_name(result));
}

Device::Device(const std::string& name_part) {
  const PFN_vkGetInstanceProcAddr look_up = load_vulkan();
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .pApplicationName = "whittle-check",
                                         .apiVersion = kOldestVersion};
  const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(look_up(nullptr, "vkCreateInstance"));
  VkInstance instance = VK_NULL_HANDLE;
  require(create(&info, nullptr, &instance), "start Vulkan");
#define WHITTLE_LOAD(name) name = reinterpret_cast<PFN_vk##name>(look_up(instance, "vk" #name));
  WHITTLE_VULKAN_FUNCTIONS(WHITTLE_LOAD)
#undef WHITTLE_LOAD
  choose_physical_device(instance, name_part);
  open();
}

void Device::choose_physical_device(VkInstance instance, const std::string& name_part) {
  const auto rank = [](const VkPhysicalDeviceProperties& device) {
    return std::pair(preference(device.deviceType), device.apiVersion);
  };
  std::string names;
  for (VkPhysicalDevice device : enumerate(physical, EnumeratePhysicalDevices, instance)) {
    VkPhysicalDeviceProperties offered;
    GetPhysicalDeviceProperties(device, &offered);
    const std::string name = offered.deviceName;
    names += (names.empty() ? "" : ", ") + name;
    if (offered.apiVersion < kOldestVersion || name.find(name_part) == std::string::npos) continue;
    if (physical == VK_NULL_HANDLE || rank(offered) > rank(properties)) {
      physical = device;
      properties = offered;
    }
  }
  if (physical == VK_NULL_HANDLE) {
    throw Error("there is no Vulkan 1.3 device" +
                (name_part.empty() ? "" : " named '" + name_part + "'") +
                (names.empty() ? "" : " among " + names));
  }
}

void Device::open() {
  const auto families =
      enumerate(VkQueueFamilyProperties{}, GetPhysicalDeviceQueueFamilyProperties, physical);
  const auto family = std::ranges::find_if(families, [](const VkQueueFamilyProperties& offered) {
    return (offered.queueFlags & VK_QUEUE_GRAPHICS_BIT) &&
           (offered.queueFlags & VK_QUEUE_COMPUTE_BIT);
  });
  if (family == families.end()) throw Error("the device has no queue for graphics and compute");
  queue_family = static_cast<uint32_t>(family - families.begin());

  VkPhysicalDeviceVulkan13Features features13 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceVulkan12Features features12 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &features13};
  VkPhysicalDeviceVulkan11Features features11 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &features12};
  VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features11};

  const auto offered =
      enumerate(VkExtensionProperties{}, EnumerateDeviceExtensionProperties, physical, nullptr);
  AnyFeatures extension_features[std::size(kExtensions)] = {};
  for (const Extension& extension : kExtensions) {
    const std::string_view name = extension.name;
    if (std::ranges::count(offered, name, &VkExtensionProperties::extensionName) == 0) continue;
    if (extension.features) {
      AnyFeatures& link = extension_features[extensions_.size()];
      link = {.type = *extension.features, .next = features.pNext};
      features.pNext = &link;
    }
    extensions_.push_back(extension.name);
  }
  GetPhysicalDeviceFeatures2(physical, &features);
  has_16_bit_varyings = features11.storageInputOutput16 == VK_TRUE;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                              .queueFamilyIndex = queue_family,
                                              .queueCount = 1,
                                              .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .pNext = &features,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue_info,
                                   .enabledExtensionCount = count_of(extensions_),
                                   .ppEnabledExtensionNames = extensions_.data()};
  require(CreateDevice(physical, &info, nullptr, &handle), "open the device");
  GetDeviceQueue(handle, queue_family, 0, &queue);
}

bool Device::has(std::string_view extension) const {
  return std::ranges::count(extensions_, extension) != 0;
}

Objects::~Objects() {
  for (const auto& destroy : std::views::reverse(destructors_)) destroy();
}

}  // namespace whittle::check
