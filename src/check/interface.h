#pragma once

#include <vulkan/vulkan_core.h>

#include <map>
#include <optional>

#include "check/block.h"
#include "check/images.h"
#include "check/module.h"
#include "check/types.h"

namespace whittle::check {

/// A vertex shader is run on this many points. A fragment shader is run on a grid of triangles
/// with as many corners.
inline constexpr uint32_t kVertexCount = 96;

/// Instances start here, so that their index differs from their count.
inline constexpr uint32_t kFirstInstance = 1;

struct Draw {
  VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  /// The vertices of one patch or other primitive.
  uint32_t corners = 3;
  uint32_t vertices = kVertexCount;
  uint32_t instances = 1;
};

inline constexpr Draw kTwoInstances = {.vertices = kVertexCount / 2, .instances = 2};

/// An index into `Interface::blocks`.
using BlockIndex = uint32_t;

struct Binding {
  uint32_t set;
  uint32_t binding;
  auto operator<=>(const Binding&) const = default;
};

/// Where variables share a buffer, the one with the highest rank says what its bytes mean. Integers
/// outrank floats, since as floats all small ones would agree.
enum class ViewRank : uint8_t { kUnwritten, kWrittenWithFloats, kWrittenWithIntegers };

struct Descriptor {
  VkDescriptorType type;
  uint32_t count = 1;
  /// The elements have consecutive blocks. A sampler's are empty.
  BlockIndex first_block = 0;
  ImageShape image;
  bool compares_depth = false;
  uint32_t input_attachment = 0;
  ViewRank rank = ViewRank::kUnwritten;
};

/// One vertex attribute: four words for each vertex.
struct Attribute {
  uint32_t location;
  Kind kind;
  BlockIndex block;
};

/// An output of a fragment shader, and the image that receives it.
struct RenderTarget {
  ImageShape image;
  VkColorComponentFlags written = 0;
  BlockIndex block = 0;
  /// The image with several samples that is drawn to, and then resolved into `block`.
  std::optional<BlockIndex> unresolved;
};

/// Names an output of a vertex shader alike in both modules.
struct OutputKey {
  bool built_in;
  uint32_t location_or_built_in;
  uint32_t component;
  auto operator<=>(const OutputKey&) const = default;
};

/// An output variable of a vertex shader, or one member of an output block.
struct VertexOutput {
  OutputKey key;
  Id variable;
  /// The variable, or for a member its struct type.
  Id decorated;
  uint32_t member;
  std::vector<Slot> slots;
};

/// Where transform feedback puts the outputs of each vertex.
struct Capture {
  std::map<OutputKey, uint32_t> offsets;
  uint32_t stride = 0;
  BlockIndex block = 0;
};

struct SpecConstant {
  /// The stage that declares it.
  VkShaderStageFlagBits stage;
  uint32_t id;
  Scalar scalar;
  bool is_bool;
  uint64_t default_bits;
  /// False if an array length or the workgroup size depends on it, or the user has set it.
  bool may_vary = true;
  std::optional<uint64_t> set_bits;
};

/// All that the host provides for an entry point or a whole pipeline, and reads back from it.
struct Interface {
  VkShaderStageFlags stages = 0;
  bool is_whole_pipeline = false;
  std::vector<Block> blocks;
  std::map<Binding, Descriptor> descriptors;
  std::optional<BlockIndex> push_constants;
  std::vector<SpecConstant> spec_constants;
  bool tells_workgroups_apart = false;
  bool samples_integers = false;

  Draw draw;
  std::vector<Attribute> attributes;
  /// All outputs of a vertex shader on its own, or the built-in ones of a pipeline.
  Capture capture;
  /// By number, the buffers of the transform feedback that a pipeline itself declares.
  std::map<uint32_t, BlockIndex> feedback;
  /// The buffer that receives the positions of a mesh shader.
  std::optional<Binding> mesh_positions;
  /// A fragment shader on its own. Attribute 0 is the position and attribute i + 1 feeds varying i.
  std::vector<Slot> varyings;
  std::map<uint32_t, RenderTarget> color_targets;
  std::optional<RenderTarget> depth_target;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;

  /// Nothing will be allocated for it, so its size has no bound.
  bool is_only_compiled = false;

  BlockIndex add_block(Block block);
};

/// A variable that is a built-in, or that has one as a member of its block.
struct BuiltInVariable {
  Id variable;
  uint32_t member;
};

/// An entry point with its module.
struct Shader {
  const Module& module;
  const EntryPoint& entry;

  /// Whether a variable of the interface is this built-in.
  bool has(spv::BuiltIn built_in) const;
  std::optional<BuiltInVariable> find(spv::BuiltIn built_in, spv::StorageClass storage) const;
  /// The execution mode's first operand, or zero if it takes none.
  std::optional<uint32_t> mode(spv::ExecutionMode mode) const;
  /// Throws Error unless it is the compute stage or a graphics stage.
  VkShaderStageFlagBits stage() const;
};

/// Whether a shader of this model can be run without the rest of its pipeline.
bool runs_alone(spv::ExecutionModel model);

std::vector<SpecConstant> spec_constants_of(const Shader& shader);

/// An interface that serves all these shaders of one stage. The first decides where they disagree.
/// Throws Error for what cannot be provided.
Interface reflect(std::span<const Shader> shaders, bool is_only_compiled = false);

}  // namespace whittle::check
