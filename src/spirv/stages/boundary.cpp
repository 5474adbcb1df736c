#include "spirv/stages/boundary.h"

#include <cmath>
#include <map>

#include "spirv/ir/declarations.h"
#include "spirv/stages/output_values.h"

namespace whittle::spirv {
namespace {

/// The part of `to` whose lanes are those that `part` of `from` is paired with, if their types
/// agree too. Otherwise `kNoIndex`.
uint32_t like_part(const Varyings& from, const VaryingPart& part,
                   const std::vector<uint32_t>& paired_lane, const Varyings& to) {
  const uint32_t first = paired_lane[part.first_lane];
  const auto is_in_step = [&](uint32_t lane) {
    return paired_lane[lane] == first + (lane - part.first_lane);
  };
  if (first == kNoIndex || !std::ranges::all_of(part.lanes(), is_in_step)) return kNoIndex;
  const std::string type = describe_type(from.module, part.type);
  uint32_t index = to.lanes[first].leaf;
  for (; index != kNoIndex && to.parts[index].first_lane == first; index = to.parts[index].parent) {
    if (describe_type(to.module, to.parts[index].type) == type) return index;
  }
  return kNoIndex;
}

bool has_invariant_outputs(const ShaderStage& stage) {
  return std::ranges::any_of(stage.variables(spv::StorageClass::Output), [&](Id variable) {
    return has_trait_within(stage.module, variable, kInvariant);
  });
}

/// The members of a block may have locations of their own, which would not move with it.
bool is_whole_block(const Varyings& side, const VaryingPart& root) {
  return root.stays_whole && side.module.op(root.type) == Op::TypeStruct;
}

/// Interpolating an infinity may give a NaN.
bool survives_interpolation(uint64_t bits, Shape type) {
  return type.scalar != Scalar::Float || std::isfinite(decode_float(bits, type.width));
}

/// Lanes of the inputs that agree in all this are equal.
struct InputIdentity {
  uint32_t value_number;
  uint32_t type;
  Qualifiers read_as;
  Qualifiers written_as;
  uint32_t stream;
  uint64_t vertices;

  friend auto operator<=>(const InputIdentity&, const InputIdentity&) = default;
};

uint64_t vertex_count(const Varyings& side, const VaryingPart& part) {
  const Id array = side.varying_of(part).vertex_array;
  return array ? known_length(side.module, ArrayType(side.module[array])) : 0;
}

}  // namespace

Boundary::Boundary(ShaderStage& producer, ShaderStage& consumer, bool dissolves_all)
    : outputs(producer, spv::StorageClass::Output), inputs(consumer, spv::StorageClass::Input) {
  if (outputs.is_understood && inputs.is_understood) {
    output_uses = find_uses(outputs);
    input_uses = find_uses(inputs);
  }
  match = match_lanes(outputs, inputs);
  if (!match.is_understood) return;
  pair_whole_parts();
  find_substitutes();
  find_needed_lanes();
  choose_groups(dissolves_all);
}

uint32_t Boundary::input_part_for(uint32_t output_part) const {
  return like_part(outputs, outputs.parts[output_part], match.reader_of_output, inputs);
}

bool Boundary::is_passed_on(uint32_t output) const {
  const uint32_t input = match.reader_of_output[output];
  return input != kNoIndex && inputs.lanes[input].is_read && !substitutes[input];
}

void Boundary::pair_whole_parts() {
  is_entangled_.resize(outputs.varyings.size());
  const auto note_mismatch = [&](uint32_t output) {
    if (output != kNoIndex) is_entangled_[outputs.leaf_of(output).varying] = true;
  };
  for (const VaryingPart& input : inputs.parts) {
    if (!input.stays_whole) continue;
    const uint32_t output = like_part(inputs, input, match.source_of_input, outputs);
    if (output != kNoIndex) {
      outputs.parts[output].stays_whole = true;
      continue;
    }
    for (const uint32_t lane : input.lanes()) note_mismatch(match.source_of_input[lane]);
  }
  for (uint32_t output = 0; output < outputs.parts.size(); ++output) {
    if (!outputs.parts[output].stays_whole) continue;
    if (const uint32_t input = input_part_for(output); input != kNoIndex) {
      inputs.parts[input].stays_whole = true;
      continue;
    }
    for (const uint32_t lane : outputs.parts[output].lanes()) {
      if (match.reader_of_output[lane] != kNoIndex) note_mismatch(lane);
    }
  }
  // Several inputs that share an output's vector could each be interpolated in their own way.
  for (uint32_t lane = 1; lane < outputs.lanes.size(); ++lane) {
    const uint32_t input = match.reader_of_output[lane];
    if (input != kNoIndex && outputs.leaf_of(lane).first_lane != lane &&
        inputs.leaf_of(input).first_lane == input) {
      note_mismatch(lane);
    }
  }
}

bool Boundary::may_substitute(uint32_t input) const {
  return inputs.lanes[input].is_read && match.source_of_input[input] != kNoIndex &&
         !inputs.varying_of(inputs.leaf_of(input)).is_opaque &&
         inputs.whole_part_around(inputs.lanes[input].leaf) == kNoIndex;
}

void Boundary::find_substitutes() {
  substitutes.resize(inputs.lanes.size());
  const Context& context = inputs.stage.context;
  // An invariant output has to be computed in the same way whatever stage comes before.
  if (has_invariant_outputs(inputs.stage)) return;
  const std::vector<OutputValue> values = find_output_values(outputs, output_uses);
  std::map<InputIdentity, uint32_t> first_inputs;
  for (uint32_t input = 0; input < inputs.lanes.size(); ++input) {
    if (!may_substitute(input)) continue;
    const VaryingPart& read = inputs.leaf_of(input);
    const VaryingPart& written = outputs.leaf_of(match.source_of_input[input]);
    const OutputValue& value = values[match.source_of_input[input]];
    // Without its Sample inputs, a fragment shader would run once a pixel.
    if (value.constant && context.is_on(Transform::FoldVaryings) &&
        !read.has(spv::Decoration::Sample) &&
        survives_interpolation(*value.constant, inputs.shape_of_lane(input))) {
      substitutes[input].constant = value.constant;
    } else if (value.number != kNoIndex && context.is_on(Transform::MergeVaryings)) {
      const InputIdentity identity{value.number,    lane_type(inputs.module, read.type).index,
                                   read.qualifiers, written.qualifiers,
                                   written.stream,  vertex_count(inputs, read)};
      const uint32_t first = first_inputs.try_emplace(identity, input).first->second;
      if (first != input) substitutes[input].equal_input = first;
    }
  }
}

void Boundary::find_needed_lanes() {
  const bool removes = outputs.stage.context.is_on(Transform::RemoveVaryings);
  for (uint32_t lane = 0; lane < outputs.lanes.size(); ++lane) {
    const Varying& varying = outputs.varying_of(outputs.leaf_of(lane));
    // Other stages read back from a private copy, but only the output can hold such a type.
    const bool is_read_in_place =
        outputs.lanes[lane].is_read &&
        (outputs.stage.has_shared_outputs() || outputs.shape_of_lane(lane).is_storage_only);
    is_needed.push_back(!removes || varying.is_opaque || varying.is_captured || is_read_in_place ||
                        is_passed_on(lane));
  }
}

/// An array in a block would become an array of arrays where there is one for each vertex, which
/// SPIRV-Cross cannot always translate.
bool Boundary::would_nest_arrays(const Varying& output) const {
  for (uint32_t index = output.root + 1; index < outputs.root_of(output).end; ++index) {
    const VaryingPart& part = outputs.parts[index];
    if (!part.stays_whole || part.is_leaf || !needs_any(part)) continue;
    const uint32_t input = input_part_for(index);
    if (output.vertex_array ||
        (input != kNoIndex && inputs.varying_of(inputs.parts[input]).vertex_array)) {
      return true;
    }
  }
  return false;
}

bool Boundary::must_keep_output(const Varying& varying) const {
  const VaryingPart& root = outputs.root_of(varying);
  const bool is_read_back =
      std::ranges::any_of(root.lanes(), [&](uint32_t lane) { return outputs.lanes[lane].is_read; });
  return varying.is_opaque || varying.is_captured || would_nest_arrays(varying) ||
         (is_read_back && shape(outputs.module, root.type).is_storage_only) ||
         (needs_any(root) && (is_whole_block(outputs, root) || is_entangled_[root.varying]));
}

bool Boundary::must_keep_input(const Varying& varying) const {
  const auto is_sampled = [&](uint32_t lane) {
    return inputs.leaf_of(lane).has(spv::Decoration::Sample);
  };
  const auto is_sampled_and_read = [&](uint32_t lane) {
    return is_sampled(lane) && inputs.lanes[lane].is_read;
  };
  const VaryingPart& root = inputs.root_of(varying);
  // A Sample input switches sample shading on by being there.
  return varying.is_opaque || is_whole_block(inputs, root) ||
         (std::ranges::any_of(root.lanes(), is_sampled) &&
          std::ranges::none_of(root.lanes(), is_sampled_and_read));
}

bool Boundary::can_go(uint32_t output) const {
  if (is_needed[output]) return false;
  const uint32_t whole = outputs.whole_part_around(outputs.lanes[output].leaf);
  return whole == kNoIndex || !needs_any(outputs.parts[whole]);
}

bool Boundary::loses_lanes(const Varying& output) const {
  return std::ranges::any_of(outputs.root_of(output).lanes(),
                             [&](uint32_t lane) { return can_go(lane); });
}

/// Arrays may share locations, each in its own components. Lavapipe misplaces a scalar that shares
/// one with an array, so such arrays are taken apart together or not at all.
void Boundary::join_interleaved(core::DisjointSets& groups) {
  std::map<uint32_t, uint32_t> first_leaves;
  for (uint32_t index = 0; index < outputs.parts.size(); ++index) {
    const VaryingPart& leaf = outputs.parts[index];
    if (!leaf.is_leaf || leaf.parent == kNoIndex) continue;
    const uint32_t first = first_leaves.try_emplace(leaf.location, index).first->second;
    const uint32_t other = outputs.parts[first].varying;
    if (first == index) continue;
    groups.join(other, leaf.varying);
    if ((outputs.whole_part_around(first) == kNoIndex) !=
        (outputs.whole_part_around(index) == kNoIndex)) {
      is_entangled_[other] = is_entangled_[leaf.varying] = true;
    }
  }
}

void Boundary::choose_groups(bool dissolves_all) {
  const size_t output_count = outputs.varyings.size();
  const size_t count = output_count + inputs.varyings.size();
  core::DisjointSets groups(count);
  for (uint32_t lane = 0; lane < outputs.lanes.size(); ++lane) {
    const uint32_t input = match.reader_of_output[lane];
    if (input == kNoIndex) continue;
    groups.join(outputs.leaf_of(lane).varying, output_count + inputs.leaf_of(input).varying);
  }
  join_interleaved(groups);
  std::vector<bool> is_kept(count, outputs.stage.context.settings.preserve_interface);
  std::vector<bool> gains(count, dissolves_all);
  for (size_t i = 0; i < count; ++i) {
    const bool is_output = i < output_count;
    const Varying& varying = is_output ? outputs.varyings[i] : inputs.varyings[i - output_count];
    if (is_output ? must_keep_output(varying) : must_keep_input(varying)) {
      is_kept[groups.leader(i)] = true;
    }
    if (is_output && loses_lanes(varying)) gains[groups.leader(i)] = true;
  }
  for (size_t i = 0; i < count; ++i) {
    const size_t group = groups.leader(i);
    (i < output_count ? dissolves_output : dissolves_input)
        .push_back(gains[group] && !is_kept[group]);
  }
}

}  // namespace whittle::spirv
