#include "spirv/stages/link_stages.h"

#include "spirv/ir/edits.h"
#include "spirv/stages/relocation.h"
#include "spirv/stages/unread_stores.h"

namespace whittle::spirv {
namespace {

/// Remarks on the lanes of each leaf for which `holds`, as in "removed output 'uv'.zw at location
/// 1".
void remark_on_lanes(const Varyings& side, Transform transform, std::string_view action,
                     const std::string& reason, const auto& holds) {
  if (!side.stage.context.settings.on_remark) return;
  for (uint32_t index = 0; index < side.parts.size(); ++index) {
    const VaryingPart& leaf = side.parts[index];
    if (!leaf.is_leaf) continue;
    std::string letters;
    for (const uint32_t lane : leaf.lanes()) {
      if (holds(lane)) letters += "xyzw"[lane - leaf.first_lane];
    }
    if (letters.empty()) continue;
    side.stage.context.remark(transform, true, side.varying_of(leaf).variable, [&] {
      const std::string name = side.name_of_part(index);
      return std::string(action) +
             (letters.size() < leaf.lanes().size() ? " ." + letters + " of" : "") +
             (side.is_output() ? " output " : " input ") + (name.empty() ? "" : "'" + name + "' ") +
             "at location " + std::to_string(leaf.location) + ": " + reason;
    });
  }
}

void report(const Boundary& boundary) {
  const Varyings& outputs = boundary.outputs;
  const std::string producer(outputs.stage.name);
  const std::string consumer(boundary.inputs.stage.name);
  remark_on_lanes(outputs, Transform::RemoveVaryings, "removed", consumer + " does not need it",
                  [&](uint32_t lane) {
                    const uint32_t whole = outputs.whole_part_around(outputs.lanes[lane].leaf);
                    return boundary.dissolves_output[outputs.leaf_of(lane).varying] &&
                           !boundary.is_needed[lane] &&
                           (whole == kNoIndex || !boundary.needs_any(outputs.parts[whole]));
                  });
  remark_on_lanes(boundary.inputs, Transform::FoldVaryings, "folded",
                  producer + " writes a constant",
                  [&](uint32_t lane) { return boundary.substitutes[lane].constant.has_value(); });
  remark_on_lanes(
      boundary.inputs, Transform::MergeVaryings, "merged", producer + " writes the same to another",
      [&](uint32_t lane) { return boundary.substitutes[lane].equal_input != kNoIndex; });
}

}  // namespace

void check_stages_match(ShaderStage& producer, ShaderStage& consumer) {
  if (producer.is_task()) return;
  Varyings outputs(producer, spv::StorageClass::Output);
  Varyings inputs(consumer, spv::StorageClass::Input);
  match_lanes(outputs, inputs);
}

LinkChanges link_stages(ShaderStage& producer, ShaderStage& consumer, Linking linking) {
  const bool packs = linking == Linking::Pack;
  std::optional<Boundary> boundary;
  if (!producer.is_task()) boundary.emplace(producer, consumer, /*dissolves_all=*/packs);

  // The analysis above may have declared constants, which are no change worth another round.
  const uint64_t producer_edits = producer.module.edit_count();
  const uint64_t consumer_edits = consumer.module.edit_count();
  if (boundary && consumer.model != spv::ExecutionModel::Fragment) {
    remove_unread_built_ins(producer, consumer);
  }
  if (!boundary) {
    check_payload(producer, consumer);
    remove_unread_payload(producer, consumer);
  } else if (boundary->match.is_understood) {
    if (const auto arrangement = packs ? arrange_packed(*boundary) : arrange_in_place(*boundary)) {
      report(*boundary);
      relocate_varyings(*boundary, *arrangement);
    }
  }
  const LinkChanges changes{producer.module.edit_count() != producer_edits,
                            consumer.module.edit_count() != consumer_edits};
  if (changes.has_changed_producer) finish_edits(producer.module);
  if (changes.has_changed_consumer) finish_edits(consumer.module);
  return changes;
}

}  // namespace whittle::spirv
