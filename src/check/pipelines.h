#pragma once

#include "check/device.h"
#include "check/interface.h"

namespace whittle::check {

/// An image that the render pass uses.
struct Attachment {
  VkFormat format;
  BlockIndex block;
};

/// Compiles shaders that have one interface, and owns the results.
class Pipelines {
 public:
  /// Throws Error if the interface exceeds the device's limits.
  Pipelines(const Device& device, const Interface& interface);

  /// Compiles with the specialization constants of `variant`. Throws Error.
  VkPipeline compile(const Shader& shader, uint32_t variant, VkPipelineCreateFlags flags = 0);

  const std::vector<VkDescriptorSetLayout>& set_layouts() const { return set_layouts_; }
  VkPipelineLayout layout() const { return layout_; }
  /// Null for the compute stage.
  VkRenderPass render_pass() const { return render_pass_; }
  const std::vector<Attachment>& attachments() const { return attachments_; }

 private:
  void check_limits() const;
  void create_layout();
  void create_render_pass();
  VkPipelineShaderStageCreateInfo create_stage(VkShaderStageFlagBits stage, const Words& code,
                                               const char* name);
  VkResult create_graphics_pipeline(const VkPipelineShaderStageCreateInfo& stage,
                                    VkPipelineCreateFlags flags, VkPipeline& pipeline);

  const Device& device_;
  const Interface& interface_;
  Objects objects_;
  std::vector<VkDescriptorSetLayout> set_layouts_;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkRenderPass render_pass_ = VK_NULL_HANDLE;
  std::vector<Attachment> attachments_;
};

}  // namespace whittle::check
