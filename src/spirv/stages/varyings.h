#pragma once

// The inputs or the outputs of a stage, other than built-ins, taken apart down to their lanes.
//
//   layout(location = 2) out Block { vec2 uv; float fog[2]; };
//
//   parts   Block   uv     fog   fog[0]   fog[1]       A part is followed by all that is in it.
//   lanes           x, y         x        x            Only scalars and vectors, the leaves, have
//   any. location        2            3        4

#include <array>
#include <ranges>
#include <string>
#include <vector>

#include "spirv/ir/types.h"
#include "spirv/stages/stage.h"

namespace whittle::spirv {

/// For a variable, part or lane that does not exist.
inline constexpr uint32_t kNoIndex = ~0U;
/// A location has this many, of 32 bits. A 64-bit lane takes two, and any other lane one.
inline constexpr uint32_t kComponents = 4;

/// The decorations without a parameter that a part of a variable inherits.
inline constexpr std::array kQualifiers{
    spv::Decoration::Flat,         spv::Decoration::NoPerspective,
    spv::Decoration::Centroid,     spv::Decoration::Sample,
    spv::Decoration::Patch,        spv::Decoration::PerPrimitiveEXT,
    spv::Decoration::PerVertexKHR, spv::Decoration::RelaxedPrecision};

/// A bit for each of those.
using Qualifiers = uint32_t;

/// None for any other decoration.
constexpr Qualifiers qualifier(spv::Decoration kind) {
  const auto index = std::ranges::find(kQualifiers, kind) - kQualifiers.begin();
  return index == std::ssize(kQualifiers) ? 0 : 1U << index;
}

struct VaryingPart {
  Id type;
  uint32_t varying = kNoIndex;
  uint32_t parent = kNoIndex;
  uint32_t index_in_parent = 0;
  uint32_t end = 0;  ///< The first part after it that is not in it.
  uint32_t first_lane = 0;
  uint32_t end_lane = 0;
  uint32_t location = 0;
  uint32_t end_location = 0;
  uint32_t component = 0;
  Qualifiers qualifiers = 0;
  uint32_t stream = 0;
  bool is_leaf = false;
  /// It cannot be taken apart, as when it is indexed at run time.
  bool stays_whole = false;

  bool has(spv::Decoration kind) const { return (qualifiers & qualifier(kind)) != 0; }
  auto lanes() const { return std::views::iota(first_lane, end_lane); }
};

struct VaryingLane {
  uint32_t leaf;
  /// By this stage, which for an output is reading it back.
  bool is_read = false;
};

struct Varying {
  Id variable;
  /// What the variable holds for one vertex. If that cannot be taken apart, as when specialization
  /// decides its size, it has no lanes and reaches up to the next variable's location.
  uint32_t root = 0;
  Id vertex_array = {};  ///< The variable's array type, if it has an element for each vertex.
  /// Something about it or its uses is not understood, so it is left as it is.
  bool is_opaque = false;
  bool is_captured = false;  ///< By transform feedback.
};

class Varyings {
 public:
  Varyings(ShaderStage& stage, spv::StorageClass storage);

  bool is_output() const { return storage == spv::StorageClass::Output; }
  const VaryingPart& leaf_of(uint32_t lane) const { return parts[lanes[lane].leaf]; }
  const Varying& varying_of(const VaryingPart& part) const { return varyings[part.varying]; }
  const VaryingPart& root_of(const Varying& varying) const { return parts[varying.root]; }
  Shape shape_of_lane(uint32_t lane) const { return shape(module, leaf_of(lane).type); }
  /// The lane's first component, counted from location zero.
  uint64_t slot_of(uint32_t lane) const;

  /// The part at an index of an aggregate, or `kNoIndex`.
  uint32_t child(uint32_t part, uint64_t index) const;
  /// The indices that lead from `ancestor` to `part`, as literals.
  IdList path(uint32_t ancestor, uint32_t part) const;
  /// The outermost part that stays whole and is or holds `part`, or `kNoIndex`.
  uint32_t whole_part_around(uint32_t part) const;
  /// Such as "light.colors[2]". Empty if the variable has no name.
  std::string name_of_part(uint32_t part) const;

  ShaderStage& stage;
  Module& module;
  const spv::StorageClass storage;
  std::vector<Varying> varyings;
  std::vector<VaryingPart> parts;
  std::vector<VaryingLane> lanes;
  /// False if it cannot even be told which locations the variables take.
  bool is_understood = true;
};

/// Whether the variable, or a member of its block, has one of these DecorationTraits.
bool has_trait_within(const Module& module, Id variable, uint32_t traits);

/// As in GLSL, such as "ivec3[2]". Types with equal descriptions take up locations alike.
std::string describe_type(const Module& module, Id type);

}  // namespace whittle::spirv
