#include "spirv/stages/matching.h"

#include <map>

#include "support/error.h"

namespace whittle::spirv {
namespace {

/// Patch variables have locations of their own.
using SlotKey = std::pair<bool, uint64_t>;
/// The lane in each component. A 64-bit lane is in two.
using SlotMap = std::map<SlotKey, uint32_t>;

constexpr Qualifiers kRateQualifiers =
    qualifier(spv::Decoration::Patch) | qualifier(spv::Decoration::PerPrimitiveEXT);

SlotKey key_of(const Varyings& side, uint32_t lane) {
  return {side.leaf_of(lane).has(spv::Decoration::Patch), side.slot_of(lane)};
}

/// Returns false if two lanes overlap.
bool map_slots(const Varyings& side, SlotMap& slots) {
  for (uint32_t lane = 0; lane < side.lanes.size(); ++lane) {
    const auto [is_patch, slot] = key_of(side, lane);
    if (!slots.try_emplace({is_patch, slot}, lane).second) return false;
    if (side.shape_of_lane(lane).width != 64) continue;
    if (!slots.try_emplace({is_patch, slot + 1}, lane).second) return false;
  }
  return true;
}

uint32_t lane_at(const SlotMap& slots, SlotKey key) {
  const auto found = slots.find(key);
  return found == slots.end() ? kNoIndex : found->second;
}

/// Such as "patch vec3 'normal'". The type is that of the whole array or matrix.
std::string describe_lane(const Varyings& side, uint32_t lane) {
  uint32_t index = side.lanes[lane].leaf;
  while (side.parts[index].parent != kNoIndex &&
         side.module.op(side.parts[side.parts[index].parent].type) != Op::TypeStruct) {
    index = side.parts[index].parent;
  }
  const VaryingPart& part = side.parts[index];
  std::string text = part.has(spv::Decoration::Patch) ? "patch " : "";
  if (part.has(spv::Decoration::PerPrimitiveEXT)) text += "per-primitive ";
  text += describe_type(side.module, part.type);
  if (const std::string name = side.name_of_part(index); !name.empty()) text += " '" + name + "'";
  if (part.component != 0) text += " at component " + std::to_string(part.component);
  return text;
}

[[noreturn]] void refuse_lanes(const Varyings& outputs, uint32_t output, const Varyings& inputs,
                               uint32_t input) {
  throw Error("the stages do not match at location " +
              std::to_string(inputs.slot_of(input) / kComponents) + ": " +
              std::string(outputs.stage.name) + " writes " +
              (output == kNoIndex ? "nothing" : describe_lane(outputs, output)) + ", but " +
              std::string(inputs.stage.name) + " reads " + describe_lane(inputs, input));
}

bool lanes_agree(const Varyings& outputs, uint32_t output, const Varyings& inputs, uint32_t input) {
  const Shape written = outputs.shape_of_lane(output);
  const Shape read = inputs.shape_of_lane(input);
  const Qualifiers differing =
      outputs.leaf_of(output).qualifiers ^ inputs.leaf_of(input).qualifiers;
  return outputs.slot_of(output) == inputs.slot_of(input) && written.scalar == read.scalar &&
         written.width == read.width && written.is_signed == read.is_signed &&
         (differing & kRateQualifiers) == 0;
}

/// For an input that has none: the output that was most likely meant to feed it, or `kNoIndex`.
uint32_t nearest_output(const SlotMap& slots, const Varyings& inputs, uint32_t input) {
  const auto [is_patch, slot] = key_of(inputs, input);
  const VaryingPart& root = inputs.root_of(inputs.varying_of(inputs.leaf_of(input)));
  uint32_t found = lane_at(slots, {!is_patch, slot});
  if (inputs.module.op(root.type) == Op::TypeStruct) return found;
  return found != kNoIndex ? found : lane_at(slots, key_of(inputs, root.first_lane));
}

bool overlaps_unsized(const VaryingPart& part, const Varyings& other_side) {
  return std::ranges::any_of(other_side.varyings, [&](const Varying& varying) {
    const VaryingPart& root = other_side.root_of(varying);
    return root.lanes().empty() && root.location < part.end_location &&
           part.location < root.end_location;
  });
}

void spread_opacity(Varyings& side, const Varyings& other_side) {
  for (const VaryingPart& part : side.parts) {
    if (part.is_leaf && overlaps_unsized(part, other_side)) {
      side.varyings[part.varying].is_opaque = true;
    }
  }
}

}  // namespace

LaneMatch match_lanes(Varyings& outputs, Varyings& inputs) {
  LaneMatch match{std::vector(inputs.lanes.size(), kNoIndex),
                  std::vector(outputs.lanes.size(), kNoIndex)};
  SlotMap written;
  SlotMap declared;
  match.is_understood = outputs.is_understood && inputs.is_understood &&
                        map_slots(outputs, written) && map_slots(inputs, declared);
  if (!match.is_understood) return match;
  spread_opacity(outputs, inputs);
  spread_opacity(inputs, outputs);

  for (uint32_t input = 0; input < inputs.lanes.size(); ++input) {
    const VaryingPart& leaf = inputs.leaf_of(input);
    const uint32_t output = lane_at(written, key_of(inputs, input));
    const uint32_t first_output = lane_at(written, key_of(inputs, leaf.first_lane));
    if (output != kNoIndex) {
      if (!lanes_agree(outputs, output, inputs, input))
        refuse_lanes(outputs, output, inputs, input);
      match.source_of_input[input] = output;
      match.reader_of_output[output] = input;
    } else if (first_output != kNoIndex) {
      refuse_lanes(outputs, first_output, inputs, input);
    } else if (inputs.lanes[input].is_read && !overlaps_unsized(leaf, outputs)) {
      refuse_lanes(outputs, nearest_output(written, inputs, input), inputs, input);
    }
  }
  return match;
}

}  // namespace whittle::spirv
