#include "spirv/stages/link_stages.h"

#include "spirv/ir/edits.h"
#include "spirv/stages/relocation.h"
#include "spirv/stages/unread_stores.h"

namespace whittle::spirv {
namespace {

/// Remarks on the lanes of each leaf for which `holds`, as in "removed .zw of output 'uv'".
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
                    return boundary.dissolves_output[outputs.leaf_of(lane).varying] &&
                           boundary.can_go(lane);
                  });
  remark_on_lanes(boundary.inputs, Transform::FoldVaryings, "folded",
                  producer + " writes a constant",
                  [&](uint32_t lane) { return boundary.substitutes[lane].constant.has_value(); });
  remark_on_lanes(
      boundary.inputs, Transform::MergeVaryings, "merged", producer + " writes the same to another",
      [&](uint32_t lane) { return boundary.substitutes[lane].equal_input != kNoIndex; });
}

void report_packing(const Boundary& boundary, const Arrangement& arrangement) {
  const Varyings& outputs = boundary.outputs;
  for (const Bundle& bundle : arrangement.bundles) {
    remark_on_lanes(outputs, Transform::PackVaryings, "packed",
                    "it is now at location " + std::to_string(bundle.location),
                    [&](uint32_t lane) { return std::ranges::count(bundle.lanes, lane) > 0; });
  }
  for (const Piece& piece : arrangement.pieces) {
    const VaryingPart& part = outputs.parts[piece.part];
    if (piece.location == part.location) continue;
    outputs.stage.context.remark(
        Transform::PackVaryings, true, outputs.varying_of(part).variable, [&] {
          return "moved the output at location " + std::to_string(part.location) + " to " +
                 std::to_string(piece.location);
        });
  }
}

/// The outputs that stay although the next stage does not need all of them.
void report_kept_outputs(const Boundary& boundary) {
  const Varyings& outputs = boundary.outputs;
  for (const Varying& varying : outputs.varyings) {
    const VaryingPart& root = outputs.root_of(varying);
    const auto is_passed_on = [&](uint32_t lane) { return boundary.is_passed_on(lane); };
    if (boundary.dissolves_output[root.varying] ||
        (!root.lanes().empty() && std::ranges::all_of(root.lanes(), is_passed_on))) {
      continue;
    }
    const Context& context = outputs.stage.context;
    context.remark(Transform::RemoveVaryings, false, varying.variable, [&] {
      const char* reason =
          varying.is_captured ? "transform feedback captures it"
          : varying.is_opaque
              ? "it is invariant, or its size, decorations or uses are not understood"
              : "it is read back, or cannot be taken apart";
      return "kept all of " + context.describe("output", varying.variable) + ": " + reason;
    });
  }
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
  if (packs && !producer.context.is_on(Transform::PackVaryings)) return {};
  std::optional<Boundary> boundary;
  if (!producer.is_task()) boundary.emplace(producer, consumer, /*dissolves_all=*/packs);

  // The analysis above may have declared constants, which are no change worth another round.
  const uint64_t producer_edits = producer.module.edit_count();
  const uint64_t consumer_edits = consumer.module.edit_count();
  LinkChanges changes;
  if (boundary && consumer.model != spv::ExecutionModel::Fragment) {
    remove_unread_built_ins(producer, consumer);
  }
  if (!boundary) {
    check_payload(producer, consumer);
    remove_unread_payload(producer, consumer);
  } else if (!boundary->match.is_understood) {
    changes.has_skipped_varyings = true;
  } else if (!packs) {
    report(*boundary);
    relocate_varyings(*boundary, arrange_in_place(*boundary));
  } else if (const std::optional<Arrangement> packed = arrange_packed(*boundary)) {
    report_packing(*boundary, *packed);
    relocate_varyings(*boundary, *packed);
  }
  changes.has_changed_producer = producer.module.edit_count() != producer_edits;
  changes.has_changed_consumer = consumer.module.edit_count() != consumer_edits;
  if (changes.has_changed_producer) finish_edits(producer.module);
  if (changes.has_changed_consumer) finish_edits(consumer.module);
  const bool is_settled = !changes.has_changed_producer && !changes.has_changed_consumer;
  if (is_settled && !packs && boundary && boundary->match.is_understood)
    report_kept_outputs(*boundary);
  return changes;
}

}  // namespace whittle::spirv
