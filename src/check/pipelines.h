#pragma once

#include <deque>

#include "check/device.h"
#include "check/interface.h"

namespace whittle::check {

/// An image that the render pass uses.
struct Attachment {
  VkFormat format;
  BlockIndex block;
  VkSampleCountFlagBits samples;
};

/// What one side of a comparison runs, in this order. Either may be null.
struct Program {
  /// Only fills `Interface::capture`.
  VkPipeline capturing = VK_NULL_HANDLE;
  /// Dispatches or draws.
  VkPipeline main = VK_NULL_HANDLE;
};

/// Compiles shaders that have one interface, and owns the results.
class Pipelines {
 public:
  /// Throws Error if the interface exceeds the device's limits.
  Pipelines(const Device& device, const Interface& interface);

  /// Compiles with the specialization constants of `variant`. Throws Error.
  VkPipeline compile(const Shader& shader, uint32_t variant, VkPipelineCreateFlags flags = 0);
  /// The same for one shader, or for the stages of a whole pipeline in their order. For
  /// `rounding`, see `with_positions_on_target`.
  Program compile_program(std::span<const Shader> stages, uint32_t variant, uint32_t rounding = 0);
  /// Compiles the fragment stage, or all stages before it, unchanged and with no sight of the rest.
  VkPipeline compile_library(std::span<const Shader> stages, VkPipelineCreateFlags flags);

  const std::vector<VkDescriptorSetLayout>& set_layouts() const { return set_layouts_; }
  VkPipelineLayout layout() const { return layout_; }
  /// Null for the compute stage.
  VkRenderPass render_pass() const { return render_pass_; }
  const std::vector<Attachment>& attachments() const { return attachments_; }

 private:
  using Stages = std::vector<VkPipelineShaderStageCreateInfo>;

  struct Specialization {
    std::vector<VkSpecializationMapEntry> entries;
    std::vector<uint64_t> values;
    VkSpecializationInfo info;
  };

  void check_limits() const;
  void create_layout();
  void create_render_pass();
  VkPipelineShaderStageCreateInfo create_stage(VkShaderStageFlagBits stage, const Words& code,
                                               const char* name);
  /// The shader's stage, with `code` in place of its own.
  VkPipelineShaderStageCreateInfo create_stage(const Shader& shader, const Words& code,
                                               uint32_t variant);
  const VkSpecializationInfo& specialize(VkShaderStageFlagBits stage, uint32_t variant);
  VkPipeline create_graphics_pipeline(const Stages& stages, bool draws,
                                      VkPipelineCreateFlags flags = 0, const void* next = nullptr);

  const Device& device_;
  const Interface& interface_;
  Objects objects_;
  std::vector<VkDescriptorSetLayout> set_layouts_;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkRenderPass render_pass_ = VK_NULL_HANDLE;
  std::vector<Attachment> attachments_;
  /// Stages point to these.
  std::deque<Specialization> specializations_;
};

}  // namespace whittle::check
