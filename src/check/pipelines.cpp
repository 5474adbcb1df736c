#include "check/pipelines.h"

#include "check/harness_shaders.h"
#include "check/inputs.h"
#include "support/error.h"

namespace whittle::check {
namespace {

/// One more than the highest location that a fragment shader writes.
uint32_t color_locations(const Interface& interface) {
  return interface.color_targets.empty() ? 0 : interface.color_targets.rbegin()->first + 1;
}

uint32_t set_count(const Interface& interface) {
  return interface.descriptors.empty() ? 0 : interface.descriptors.rbegin()->first.set + 1;
}

/// A driver that is given an extension that it lacks tends to crash rather than refuse.
void require_extensions(const Device& device, const Module& module) {
  constexpr std::string_view kNamedAlike[] = {
      "_KHR_cooperative_matrix", "_KHR_fragment_shader_barycentric", "_KHR_fragment_shading_rate",
      "_KHR_shader_clock",       "_EXT_fragment_shader_interlock",   "_NV_cooperative_matrix2"};
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.op != spv::Op::OpExtension) continue;
    for (const std::string_view suffix : kNamedAlike) {
      const std::string needed = "VK" + std::string(suffix);
      if (instruction.text(0).ends_with(suffix) && !device.has(needed)) {
        throw Error("it needs " + needed + ", which is not available");
      }
    }
  }
}

void require_within(uint64_t wanted, uint32_t limit, const char* what) {
  if (wanted > limit) {
    throw Error("the shader needs " + std::to_string(wanted) + " " + what + " and the device has " +
                std::to_string(limit));
  }
}

}  // namespace

Pipelines::Pipelines(const Device& device, const Interface& interface)
    : device_(device), interface_(interface), objects_(device) {
  check_limits();
  create_layout();
  if (interface.stage != VK_SHADER_STAGE_COMPUTE_BIT) create_render_pass();
}

void Pipelines::check_limits() const {
  const VkPhysicalDeviceLimits& limits = device_.properties.limits;
  require_within(color_locations(interface_), limits.maxColorAttachments, "color attachments");
  for (const auto& [binding, descriptor] : interface_.descriptors) {
    require_within(binding.set + uint64_t{1}, limits.maxBoundDescriptorSets, "descriptor sets");
    if (descriptor.type != VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) continue;
    require_within(uint64_t{descriptor.input_attachment} + descriptor.count,
                   limits.maxPerStageDescriptorInputAttachments, "input attachments");
  }
  for (const Attribute& attribute : interface_.attributes) {
    require_within(attribute.location + 1, limits.maxVertexInputAttributes, "vertex attributes");
  }
  if (interface_.push_constants) {
    require_within(interface_.blocks[*interface_.push_constants].size, limits.maxPushConstantsSize,
                   "bytes of push constants");
  }
  if (interface_.capture.stride != 0 && !device_.has(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME)) {
    throw Error("vertex outputs are read with VK_EXT_transform_feedback, which the device lacks");
  }
}

void Pipelines::create_layout() {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets(set_count(interface_));
  for (const auto& [binding, descriptor] : interface_.descriptors) {
    sets[binding.set].push_back({.binding = binding.binding,
                                 .descriptorType = descriptor.type,
                                 .descriptorCount = descriptor.count,
                                 .stageFlags = interface_.stage});
  }
  for (const auto& bindings : sets) {
    const VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count_of(bindings),
        .pBindings = bindings.data()};
    set_layouts_.push_back(objects_.create(device_.CreateDescriptorSetLayout,
                                           device_.DestroyDescriptorSetLayout, info,
                                           "lay out a descriptor set"));
  }
  const auto& push = interface_.push_constants;
  const VkPushConstantRange range = {.stageFlags = interface_.stage,
                                     .size = push ? interface_.blocks[*push].size : 0};
  const VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                           .setLayoutCount = count_of(set_layouts_),
                                           .pSetLayouts = set_layouts_.data(),
                                           .pushConstantRangeCount = push ? 1U : 0U,
                                           .pPushConstantRanges = &range};
  layout_ = objects_.create(device_.CreatePipelineLayout, device_.DestroyPipelineLayout, info,
                            "lay out the pipeline");
}

void Pipelines::create_render_pass() {
  constexpr VkAttachmentReference kUnused = {VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL};
  const auto attach = [&](const ImageShape& image, BlockIndex block) {
    attachments_.push_back({image.texel.format, block});
    return VkAttachmentReference{count_of(attachments_) - 1, VK_IMAGE_LAYOUT_GENERAL};
  };
  std::vector<VkAttachmentReference> colors(color_locations(interface_), kUnused);
  for (const auto& [location, target] : interface_.color_targets) {
    colors[location] = attach(target.image, target.block);
  }
  const auto& depth_target = interface_.depth_target;
  const auto depth = depth_target ? attach(depth_target->image, depth_target->block) : kUnused;
  std::vector<VkAttachmentReference> inputs;
  for (const auto& [binding, descriptor] : interface_.descriptors) {
    if (descriptor.type != VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) continue;
    for (uint32_t element = 0; element < descriptor.count; ++element) {
      const size_t index = descriptor.input_attachment + element;
      if (index >= inputs.size()) inputs.resize(index + 1, kUnused);
      inputs[index] = attach(descriptor.image, descriptor.first_block + element);
    }
  }

  std::vector<VkAttachmentDescription> descriptions;
  descriptions.reserve(attachments_.size());
  for (const Attachment& attachment : attachments_) {
    descriptions.push_back({.format = attachment.format,
                            .samples = VK_SAMPLE_COUNT_1_BIT,
                            .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                            .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                            .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                            .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
  }
  const VkSubpassDescription subpass = {.pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS,
                                        .inputAttachmentCount = count_of(inputs),
                                        .pInputAttachments = inputs.data(),
                                        .colorAttachmentCount = count_of(colors),
                                        .pColorAttachments = colors.data(),
                                        .pDepthStencilAttachment = &depth};
  const VkRenderPassCreateInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                       .attachmentCount = count_of(descriptions),
                                       .pAttachments = descriptions.data(),
                                       .subpassCount = 1,
                                       .pSubpasses = &subpass};
  render_pass_ = objects_.create(device_.CreateRenderPass, device_.DestroyRenderPass, info,
                                 "create the render pass");
}

VkPipelineShaderStageCreateInfo Pipelines::create_stage(VkShaderStageFlagBits stage,
                                                        const Words& code, const char* name) {
  const VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                         .codeSize = code.size() * sizeof(uint32_t),
                                         .pCode = code.data()};
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          .stage = stage,
          .module = objects_.create(device_.CreateShaderModule, device_.DestroyShaderModule, info,
                                    "load the module"),
          .pName = name};
}

VkPipeline Pipelines::compile(const Shader& shader, uint32_t variant, VkPipelineCreateFlags flags) {
  require_extensions(device_, shader.module);
  std::vector<VkSpecializationMapEntry> entries;
  std::vector<uint64_t> values;
  for (const SpecConstant& constant : interface_.spec_constants) {
    const std::optional<uint64_t> bits = specialized_bits(constant, variant);
    if (!bits) continue;
    entries.push_back({.constantID = constant.id,
                       .offset = count_of(values) * uint32_t{sizeof(uint64_t)},
                       .size = constant.scalar.bytes});
    values.push_back(*bits);
  }
  const VkSpecializationInfo specialization = {.mapEntryCount = count_of(entries),
                                               .pMapEntries = entries.data(),
                                               .dataSize = values.size() * sizeof(uint64_t),
                                               .pData = values.data()};
  VkPipelineShaderStageCreateInfo stage =
      create_stage(interface_.stage, with_captured_outputs(shader, interface_.capture),
                   shader.entry.name.c_str());
  stage.pSpecializationInfo = &specialization;

  VkPipeline pipeline = VK_NULL_HANDLE;
  const VkComputePipelineCreateInfo compute = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = flags,
      .stage = stage,
      .layout = layout_};
  require(interface_.stage == VK_SHADER_STAGE_COMPUTE_BIT
              ? device_.CreateComputePipelines(device_.handle, VK_NULL_HANDLE, 1, &compute, nullptr,
                                               &pipeline)
              : create_graphics_pipeline(stage, flags, pipeline),
          "compile the shader");
  return objects_.adopt(pipeline, device_.DestroyPipeline);
}

VkResult Pipelines::create_graphics_pipeline(const VkPipelineShaderStageCreateInfo& stage,
                                             VkPipelineCreateFlags flags, VkPipeline& pipeline) {
  const bool draws = interface_.stage == VK_SHADER_STAGE_FRAGMENT_BIT;
  std::vector<VkPipelineShaderStageCreateInfo> stages = {stage};
  if (draws) {
    stages.push_back(create_stage(VK_SHADER_STAGE_VERTEX_BIT,
                                  feeding_vertex_shader(interface_.varyings), "main"));
  }

  std::vector<VkVertexInputBindingDescription> buffers;
  std::vector<VkVertexInputAttributeDescription> attributes;
  for (const Attribute& attribute : interface_.attributes) {
    const TexelFormat format = widest_format(attribute.kind);
    attributes.push_back(
        {.location = attribute.location, .binding = count_of(buffers), .format = format.format});
    buffers.push_back({.binding = count_of(buffers), .stride = format.bytes()});
  }
  const VkPipelineVertexInputStateCreateInfo vertex_input = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = count_of(buffers),
      .pVertexBindingDescriptions = buffers.data(),
      .vertexAttributeDescriptionCount = count_of(attributes),
      .pVertexAttributeDescriptions = attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};

  const VkViewport viewport = {.width = kTargetSide, .height = kTargetSide, .maxDepth = 1};
  const VkRect2D scissor = {.extent = {kTargetSide, kTargetSide}};
  const VkPipelineViewportStateCreateInfo viewports = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1,
      .pViewports = &viewport,
      .scissorCount = 1,
      .pScissors = &scissor};
  const VkPipelineRasterizationStateCreateInfo rasterization = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .rasterizerDiscardEnable = !draws,
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineDepthStencilStateCreateInfo depth = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = VK_TRUE,
      .depthWriteEnable = VK_TRUE,
      .depthCompareOp = VK_COMPARE_OP_ALWAYS};
  std::vector<VkPipelineColorBlendAttachmentState> colors(color_locations(interface_));
  for (const auto& [location, target] : interface_.color_targets) {
    colors[location].colorWriteMask = target.written;
  }
  const VkPipelineColorBlendStateCreateInfo blend = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = count_of(colors),
      .pAttachments = colors.data()};

  const VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .flags = flags,
      .stageCount = count_of(stages),
      .pStages = stages.data(),
      .pVertexInputState = &vertex_input,
      .pInputAssemblyState = &assembly,
      .pViewportState = &viewports,
      .pRasterizationState = &rasterization,
      .pMultisampleState = &multisample,
      .pDepthStencilState = &depth,
      .pColorBlendState = &blend,
      .layout = layout_,
      .renderPass = render_pass_};
  return device_.CreateGraphicsPipelines(device_.handle, VK_NULL_HANDLE, 1, &info, nullptr,
                                         &pipeline);
}

}  // namespace whittle::check
