#include "check/pipelines.h"

#include "check/harness_shaders.h"
#include "check/inputs.h"
#include "check/placement.h"
#include "check/whole_pipeline.h"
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
      "_KHR_shader_clock",       "_EXT_fragment_shader_interlock",   "_NV_cooperative_matrix2",
      "_EXT_mesh_shader"};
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

/// Lavapipe lacks the feature, and aborts on such a varying.
void require_varying_widths(const Device& device, const Module& module) {
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.op == spv::Op::OpCapability && !device.has_16_bit_varyings &&
        spv::Capability{instruction.operand(0)} == spv::Capability::StorageInputOutput16) {
      throw Error("it needs the feature storageInputOutput16, which is not available");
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
  if (interface.stages != VK_SHADER_STAGE_COMPUTE_BIT) create_render_pass();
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
  constexpr uint32_t kFeedbackBuffers = 4;
  for (const auto& [buffer, block] : interface_.feedback) {
    require_within(buffer + uint64_t{1}, kFeedbackBuffers, "transform feedback buffers");
  }
  const bool has_feedback = interface_.capture.stride != 0 || !interface_.feedback.empty();
  if (has_feedback && !interface_.is_only_compiled &&
      !device_.has(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME)) {
    throw Error("vertex outputs are read with VK_EXT_transform_feedback, which the device lacks");
  }
}

void Pipelines::create_layout() {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets(set_count(interface_));
  for (const auto& [binding, descriptor] : interface_.descriptors) {
    sets[binding.set].push_back(
        {.binding = binding.binding,
         .descriptorType = descriptor.type,
         .descriptorCount = descriptor.count,
         .stageFlags = descriptor.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
                           ? VkShaderStageFlags{VK_SHADER_STAGE_FRAGMENT_BIT}
                           : interface_.stages});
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
  const VkPushConstantRange range = {.stageFlags = interface_.stages,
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
  const auto attach = [&](const ImageShape& image, BlockIndex block,
                          VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT) {
    attachments_.push_back({image.texel.format, block, samples});
    return VkAttachmentReference{count_of(attachments_) - 1, VK_IMAGE_LAYOUT_GENERAL};
  };
  std::vector<VkAttachmentReference> colors(color_locations(interface_), kUnused);
  std::vector<VkAttachmentReference> resolved = colors;
  for (const auto& [location, target] : interface_.color_targets) {
    colors[location] =
        attach(target.image, target.unresolved.value_or(target.block), interface_.samples);
    if (target.unresolved) resolved[location] = attach(target.image, target.block);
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
                            .samples = attachment.samples,
                            .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                            .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                            .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                            .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
  }
  const VkSubpassDescription subpass = {
      .pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS,
      .inputAttachmentCount = count_of(inputs),
      .pInputAttachments = inputs.data(),
      .colorAttachmentCount = count_of(colors),
      .pColorAttachments = colors.data(),
      .pResolveAttachments =
          interface_.samples == VK_SAMPLE_COUNT_1_BIT ? nullptr : resolved.data(),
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

VkPipelineShaderStageCreateInfo Pipelines::create_stage(const Shader& shader, const Words& code,
                                                        uint32_t variant) {
  require_extensions(device_, shader.module);
  auto stage = create_stage(shader.stage(), code, shader.entry.name.c_str());
  stage.pSpecializationInfo = &specialize(shader.stage(), variant);
  return stage;
}

const VkSpecializationInfo& Pipelines::specialize(VkShaderStageFlagBits stage, uint32_t variant) {
  std::map<uint32_t, const SpecConstant*> by_id;
  for (const SpecConstant& constant : interface_.spec_constants) {
    if (constant.stage == stage || !by_id.contains(constant.id)) by_id[constant.id] = &constant;
  }
  auto& [entries, values, info] = specializations_.emplace_back();
  for (const auto& [id, constant] : by_id) {
    const std::optional<uint64_t> bits = specialized_bits(*constant, variant);
    if (!bits) continue;
    entries.push_back({.constantID = id,
                       .offset = count_of(values) * uint32_t{sizeof(uint64_t)},
                       .size = constant->scalar.bytes});
    values.push_back(*bits);
  }
  info = {.mapEntryCount = count_of(entries),
          .pMapEntries = entries.data(),
          .dataSize = values.size() * sizeof(uint64_t),
          .pData = values.data()};
  return info;
}

VkPipeline Pipelines::compile(const Shader& shader, uint32_t variant, VkPipelineCreateFlags flags) {
  const auto stage =
      create_stage(shader, with_captured_outputs(shader, interface_.capture), variant);
  if (stage.stage == VK_SHADER_STAGE_VERTEX_BIT) {
    return create_graphics_pipeline({stage}, /*draws=*/false, flags);
  }
  if (stage.stage == VK_SHADER_STAGE_FRAGMENT_BIT) {
    const Words feeder = feeding_vertex_shader(interface_.varyings);
    return create_graphics_pipeline(
        {stage, create_stage(VK_SHADER_STAGE_VERTEX_BIT, feeder, "main")},
        /*draws=*/true, flags);
  }
  const VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                            .flags = flags,
                                            .stage = stage,
                                            .layout = layout_};
  VkPipeline pipeline = VK_NULL_HANDLE;
  require(
      device_.CreateComputePipelines(device_.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
      "compile the shader");
  return objects_.adopt(pipeline, device_.DestroyPipeline);
}

Program Pipelines::compile_program(std::span<const Shader> stages, uint32_t variant,
                                   uint32_t rounding) {
  const bool captures = interface_.capture.stride != 0;
  if (!interface_.is_whole_pipeline) {
    VkPipeline pipeline = compile(stages.front(), variant);
    return captures ? Program{.capturing = pipeline} : Program{.main = pipeline};
  }
  for (const Shader& shader : stages) require_varying_widths(device_, shader.module);
  const Shader& last = last_before_rasterizer(stages);
  Stages created;
  for (const Shader* shader = stages.data(); shader != &last; ++shader) {
    created.push_back(create_stage(*shader, shader->module.words(), variant));
  }
  Program program;
  if (captures) {
    created.push_back(create_stage(last, with_captured_outputs(last, interface_.capture), variant));
    program.capturing = create_graphics_pipeline(created, /*draws=*/false);
    created.pop_back();
  }
  created.push_back(
      create_stage(last, with_positions_on_target(last, interface_, rounding), variant));
  if (&last != &stages.back()) {
    created.push_back(create_stage(stages.back(), stages.back().module.words(), variant));
  }
  const bool has_position =
      last.find(spv::BuiltIn::Position, spv::StorageClass::Output).has_value();
  program.main = create_graphics_pipeline(created, /*draws=*/has_position);
  return program;
}

VkPipeline Pipelines::compile_library(std::span<const Shader> stages, VkPipelineCreateFlags flags) {
  if (!device_.has(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME)) {
    throw Error("the driver cannot compile a part of a pipeline");
  }
  Stages created;
  for (const Shader& shader : stages)
    created.push_back(create_stage(shader, shader.module.words(), 0));
  VkGraphicsPipelineLibraryCreateInfoEXT part = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
      .flags = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
               VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT};
  if (stages.front().stage() == VK_SHADER_STAGE_FRAGMENT_BIT) {
    part.flags = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
                 VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
  }
  return create_graphics_pipeline(created, /*draws=*/true,
                                  flags | VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, &part);
}

VkPipeline Pipelines::create_graphics_pipeline(const Stages& stages, bool draws,
                                               VkPipelineCreateFlags flags, const void* next) {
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
      .topology = interface_.draw.topology};
  const VkPipelineTessellationStateCreateInfo tessellation = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
      .patchControlPoints = interface_.draw.corners};

  const VkViewport viewport = {.width = kTargetSide, .height = kTargetSide, .maxDepth = 1};
  const VkRect2D scissor = {.extent = {kTargetSide, kTargetSide}};
  // Whichever viewport a pipeline chooses, it draws to the whole target.
  const uint32_t count = interface_.is_whole_pipeline ? device_.properties.limits.maxViewports : 1;
  const std::vector<VkViewport> each_viewport(count, viewport);
  const std::vector<VkRect2D> each_scissor(count, scissor);
  const VkPipelineViewportStateCreateInfo viewports = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = count,
      .pViewports = each_viewport.data(),
      .scissorCount = count,
      .pScissors = each_scissor.data()};
  const VkPipelineRasterizationStateCreateInfo rasterization = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .rasterizerDiscardEnable = !draws,
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = interface_.samples};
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
      .pNext = next,
      .flags = flags,
      .stageCount = count_of(stages),
      .pStages = stages.data(),
      .pVertexInputState = &vertex_input,
      .pInputAssemblyState = &assembly,
      .pTessellationState = &tessellation,
      .pViewportState = &viewports,
      .pRasterizationState = &rasterization,
      .pMultisampleState = &multisample,
      .pDepthStencilState = &depth,
      .pColorBlendState = &blend,
      .layout = layout_,
      .renderPass = render_pass_};
  VkPipeline pipeline = VK_NULL_HANDLE;
  require(
      device_.CreateGraphicsPipelines(device_.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
      "compile the shader");
  return objects_.adopt(pipeline, device_.DestroyPipeline);
}

}  // namespace whittle::check
