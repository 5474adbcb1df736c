#pragma once

#include <array>

#include "check/pipelines.h"
#include "check/resources.h"

namespace whittle::check {

using Workgroups = std::array<uint32_t, 3>;

/// Runs the pipelines of one interface, all on the same resources.
class Runner {
 public:
  Runner(const Device& device, const Interface& interface, const Pipelines& pipelines,
         Workgroups workgroups);

  /// Returns the blocks that are compared, as the shader left them. Throws Error.
  Memory run(const Program& program, const Memory& inputs);

 private:
  void create_framebuffer();
  void record_bindings(VkPipeline pipeline) const;
  /// `feedback` has the block for each buffer of transform feedback.
  void record_run(VkPipeline pipeline, const std::map<uint32_t, BlockIndex>& feedback) const;
  void record_draw(const std::map<uint32_t, BlockIndex>& feedback) const;

  const Device& device_;
  const Interface& interface_;
  const Pipelines& pipelines_;
  Workgroups workgroups_;
  Resources resources_;
  Objects objects_;
  VkFramebuffer framebuffer_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
};

}  // namespace whittle::check
