#include "check/runner.h"

namespace whittle::check {

Runner::Runner(const Device& device, const Interface& interface, const Pipelines& pipelines,
               Workgroups workgroups)
    : device_(device),
      interface_(interface),
      pipelines_(pipelines),
      workgroups_(workgroups),
      resources_(device, interface, pipelines.set_layouts()),
      objects_(device) {
  if (pipelines.render_pass() != VK_NULL_HANDLE) create_framebuffer();
  const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                        .queueFamilyIndex = device.queue_family};
  const VkCommandBufferAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = objects_.create(device.CreateCommandPool, device.DestroyCommandPool, pool,
                                     "create a command pool"),
      .commandBufferCount = 1};
  require(device.AllocateCommandBuffers(device.handle, &info, &commands_),
          "allocate a command buffer");
}

void Runner::create_framebuffer() {
  std::vector<VkImageView> views;
  for (const Attachment& attachment : pipelines_.attachments()) {
    views.push_back(resources_.view(attachment.block));
  }
  const VkFramebufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                        .renderPass = pipelines_.render_pass(),
                                        .attachmentCount = count_of(views),
                                        .pAttachments = views.data(),
                                        .width = kTargetSide,
                                        .height = kTargetSide,
                                        .layers = 1};
  framebuffer_ = objects_.create(device_.CreateFramebuffer, device_.DestroyFramebuffer, info,
                                 "create the framebuffer");
}

Memory Runner::run(const Program& program, const Memory& inputs) {
  resources_.write(inputs);
  const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  require(device_.BeginCommandBuffer(commands_, &begin), "record commands");
  resources_.record_uploads(commands_);
  record_barrier(device_, commands_);
  if (program.capturing) record_run(program.capturing, {{0, interface_.capture.block}});
  if (program.main) record_run(program.main, interface_.feedback);
  resources_.record_downloads(commands_);
  record_barrier(device_, commands_);
  require(device_.EndCommandBuffer(commands_), "record commands");

  const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &commands_};
  require(device_.QueueSubmit(device_.queue, 1, &submit, VK_NULL_HANDLE), "start the shader");
  require(device_.QueueWaitIdle(device_.queue), "finish the shader");
  return resources_.read();
}

void Runner::record_run(VkPipeline pipeline, const std::map<uint32_t, BlockIndex>& feedback) const {
  record_bindings(pipeline);
  if (interface_.stages == VK_SHADER_STAGE_COMPUTE_BIT) {
    device_.CmdDispatch(commands_, workgroups_[0], workgroups_[1], workgroups_[2]);
  } else {
    record_draw(feedback);
  }
  record_barrier(device_, commands_);
}

void Runner::record_bindings(VkPipeline pipeline) const {
  const VkPipelineBindPoint point = interface_.stages == VK_SHADER_STAGE_COMPUTE_BIT
                                        ? VK_PIPELINE_BIND_POINT_COMPUTE
                                        : VK_PIPELINE_BIND_POINT_GRAPHICS;
  device_.CmdBindPipeline(commands_, point, pipeline);
  if (const auto& sets = resources_.sets(); !sets.empty()) {
    device_.CmdBindDescriptorSets(commands_, point, pipelines_.layout(), 0, count_of(sets),
                                  sets.data(), 0, nullptr);
  }
  if (const auto& block = interface_.push_constants) {
    device_.CmdPushConstants(commands_, pipelines_.layout(), interface_.stages, 0,
                             interface_.blocks[*block].size, resources_.contents(*block));
  }
}

void Runner::record_draw(const std::map<uint32_t, BlockIndex>& feedback) const {
  const VkDeviceSize start = 0;
  for (uint32_t i = 0; i < interface_.attributes.size(); ++i) {
    VkBuffer vertices = resources_.buffer(interface_.attributes[i].block);
    device_.CmdBindVertexBuffers(commands_, i, 1, &vertices, &start);
  }
  const VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                       .renderPass = pipelines_.render_pass(),
                                       .framebuffer = framebuffer_,
                                       .renderArea = {.extent = {kTargetSide, kTargetSide}}};
  device_.CmdBeginRenderPass(commands_, &begin, VK_SUBPASS_CONTENTS_INLINE);
  for (const auto& [number, block] : feedback) {
    VkBuffer outputs = resources_.buffer(block);
    device_.CmdBindTransformFeedbackBuffersEXT(commands_, number, 1, &outputs, &start, nullptr);
  }
  if (!feedback.empty()) device_.CmdBeginTransformFeedbackEXT(commands_, 0, 0, nullptr, nullptr);
  if (interface_.stages & VK_SHADER_STAGE_MESH_BIT_EXT) {
    device_.CmdDrawMeshTasksEXT(commands_, workgroups_[0], workgroups_[1], workgroups_[2]);
  } else {
    device_.CmdDraw(commands_, interface_.draw.vertices, interface_.draw.instances, 0,
                    kFirstInstance);
  }
  if (!feedback.empty()) device_.CmdEndTransformFeedbackEXT(commands_, 0, 0, nullptr, nullptr);
  device_.CmdEndRenderPass(commands_);
}

}  // namespace whittle::check
