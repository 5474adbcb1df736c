#include "spirv/stages/arrangement.h"

#include <map>
#include <set>

namespace whittle::spirv {
namespace {

using spv::Decoration;

uint32_t components_of(const Varyings& outputs, uint32_t lane) {
  return outputs.shape_of_lane(lane).width == 64 ? 2 : 1;
}

uint32_t end_of(const Varyings& outputs, const Bundle& bundle) {
  const size_t components = bundle.lanes.size() * components_of(outputs, bundle.lanes.front());
  return bundle.location + (components > kComponents ? 2 : 1);
}

uint32_t end_of(const Varyings& outputs, const Piece& piece) {
  const VaryingPart& part = outputs.parts[piece.part];
  return piece.location + (part.end_location - part.location);
}

/// Lanes may share a vector if they agree in this.
struct LaneClass {
  /// Patch variables sort first, since a device has fewer locations for them.
  bool is_not_patch;
  Qualifiers qualifiers;
  uint32_t stream;
  uint32_t width;
  Scalar scalar;  ///< None for lanes that may pass as their bits.
  bool is_signed;

  friend auto operator<=>(const LaneClass&, const LaneClass&) = default;
};

LaneClass class_of(const Boundary& boundary, uint32_t lane) {
  const VaryingPart& written = boundary.outputs.leaf_of(lane);
  const uint32_t input = boundary.match.reader_of_output[lane];
  const bool is_rasterized = boundary.inputs.stage.model == spv::ExecutionModel::Fragment;
  Qualifiers qualifiers = written.qualifiers & qualifier(Decoration::PerPrimitiveEXT);
  if (is_rasterized && input == kNoIndex) {
    qualifiers |= qualifier(Decoration::Flat);
  } else if (is_rasterized) {
    qualifiers =
        boundary.inputs.leaf_of(input).qualifiers & ~qualifier(Decoration::RelaxedPrecision);
  }
  if ((qualifiers & qualifier(Decoration::Flat)) != 0) {
    qualifiers &= ~(qualifier(Decoration::NoPerspective) | qualifier(Decoration::Centroid));
  }
  // Mixed 32-bit lanes pass as their bits. An integer of another width may need a capability.
  const Shape type = boundary.outputs.shape_of_lane(lane);
  const bool mixes = type.width == 32;
  return {!written.has(Decoration::Patch),
          qualifiers,
          written.stream,
          type.width,
          mixes ? Scalar::None : type.scalar,
          !mixes && type.is_signed};
}

/// Fills as few locations as can hold the vectors, and splits a vector only where it must.
std::vector<Bundle> fill_locations(std::vector<Bundle> vectors, size_t capacity) {
  size_t lanes = 0;
  for (const Bundle& vector : vectors) lanes += vector.lanes.size();
  std::vector<Bundle> filled((lanes + capacity - 1) / capacity);
  std::ranges::stable_sort(vectors, std::greater(),
                           [](const Bundle& vector) { return vector.lanes.size(); });
  const auto first_with_room = [&](size_t wanted) {
    return std::ranges::find_if(
        filled, [&](const Bundle& bundle) { return bundle.lanes.size() + wanted <= capacity; });
  };
  std::vector<uint32_t> split;
  for (const Bundle& vector : vectors) {
    const auto place = first_with_room(vector.lanes.size());
    std::vector<uint32_t>& target = place == filled.end() ? split : place->lanes;
    target.insert(target.end(), vector.lanes.begin(), vector.lanes.end());
  }
  for (const uint32_t lane : split) first_with_room(1)->lanes.push_back(lane);
  return filled;
}

class Packer {
 public:
  explicit Packer(const Boundary& boundary)
      : boundary_(boundary), outputs_(boundary.outputs), before_(arrange_in_place(boundary)) {}

  std::optional<Arrangement> pack() {
    if (!reserve(outputs_, boundary_.dissolves_output) ||
        !reserve(boundary_.inputs, boundary_.dissolves_input)) {
      return std::nullopt;
    }
    const std::set<uint32_t> old_locations = locations_with(before_);
    std::map<LaneClass, std::vector<Bundle>> classes;
    for (const Bundle& vector : move_rigid_runs()) {
      classes[class_of(boundary_, vector.lanes.front())].push_back(vector);
    }
    for (const auto& [unused, vectors] : classes) {
      const uint32_t capacity =
          kComponents / components_of(outputs_, vectors.front().lanes.front());
      for (Bundle& bundle : fill_locations(vectors, capacity)) {
        bundle.location = allocate(1);
        after_.bundles.push_back(std::move(bundle));
      }
    }
    if (taken_.empty() || std::pair(taken_.size(), *taken_.rbegin()) >=
                              std::pair(old_locations.size(), *old_locations.rbegin())) {
      return std::nullopt;
    }
    return after_;
  }

 private:
  /// Takes the locations of the variables that stay. Returns false if those have no known end.
  bool reserve(const Varyings& side, const std::vector<bool>& dissolves) {
    for (const VaryingPart& part : side.parts) {
      if (dissolves[part.varying] || (!part.is_leaf && !part.lanes().empty())) continue;
      if (part.end_location == UINT32_MAX) return false;
      for (uint32_t at = part.location; at < part.end_location; ++at) taken_.insert(at);
    }
    return true;
  }

  std::set<uint32_t> locations_with(const Arrangement& arrangement) const {
    std::set<uint32_t> locations = taken_;
    const auto add = [&](const auto& item) {
      for (uint32_t at = item.location; at < end_of(outputs_, item); ++at) locations.insert(at);
    };
    std::ranges::for_each(arrangement.bundles, add);
    std::ranges::for_each(arrangement.pieces, add);
    return locations;
  }

  uint32_t allocate(uint32_t count) {
    uint32_t first = 0;
    for (const uint32_t at : taken_) {
      if (at >= first + count) break;
      first = at + 1;
    }
    for (uint32_t at = first; at < first + count; ++at) taken_.insert(at);
    return first;
  }

  /// Variables whose locations overlap, each in its own components.
  struct Run {
    uint32_t location;
    uint32_t end;
    Arrangement members;
  };

  std::vector<Run> overlapping_runs() const {
    std::vector<Run> singles;
    singles.reserve(before_.bundles.size() + before_.pieces.size());
    for (const Bundle& bundle : before_.bundles) {
      singles.push_back({bundle.location, end_of(outputs_, bundle), {{bundle}, {}}});
    }
    for (const Piece& piece : before_.pieces) {
      singles.push_back({piece.location, end_of(outputs_, piece), {{}, {piece}}});
    }
    std::ranges::stable_sort(singles, {}, &Run::location);
    std::vector<Run> runs;
    for (const Run& single : singles) {
      if (runs.empty() || runs.back().end <= single.location) {
        runs.push_back({single.location, single.end, {}});
      }
      runs.back().end = std::max(runs.back().end, single.end);
      add_members(single, single.location, runs.back().members);
    }
    return runs;
  }

  static void add_members(const Run& run, uint32_t location, Arrangement& to) {
    for (Bundle bundle : run.members.bundles) {
      bundle.location = location + (bundle.location - run.location);
      to.bundles.push_back(std::move(bundle));
    }
    for (const Piece& piece : run.members.pieces) {
      to.pieces.push_back({piece.part, location + (piece.location - run.location)});
    }
  }

  /// A run that shares a location with a variable that stays, stays too, and a run with a piece
  /// moves as one. Returns the vectors of the other runs.
  std::vector<Bundle> move_rigid_runs() {
    std::vector<Run> movable;
    std::vector<Bundle> loose;
    for (const Run& run : overlapping_runs()) {
      const auto shared = taken_.lower_bound(run.location);
      if (shared != taken_.end() && *shared < run.end) {
        add_members(run, run.location, after_);
      } else if (run.members.pieces.empty()) {
        loose.insert(loose.end(), run.members.bundles.begin(), run.members.bundles.end());
      } else {
        movable.push_back(run);
      }
    }
    taken_ = locations_with(after_);
    for (const Run& run : movable) add_members(run, allocate(run.end - run.location), after_);
    return loose;
  }

  const Boundary& boundary_;
  const Varyings& outputs_;
  const Arrangement before_;
  Arrangement after_;
  std::set<uint32_t> taken_;
};

/// An array or matrix whose locations are all full gains nothing from being taken apart.
bool is_full(const Boundary& boundary, uint32_t index) {
  const Varyings& outputs = boundary.outputs;
  const VaryingPart& part = outputs.parts[index];
  const uint32_t input = boundary.input_part_for(index);
  return part.parent == kNoIndex && !part.is_leaf &&
         outputs.module.op(part.type) != Op::TypeStruct &&
         part.lanes().size() == size_t{kComponents} * (part.end_location - part.location) &&
         input != kNoIndex && boundary.inputs.parts[input].parent == kNoIndex &&
         std::ranges::all_of(part.lanes(), [&](uint32_t lane) { return boundary.is_needed[lane]; });
}

}  // namespace

Arrangement arrange_in_place(const Boundary& boundary) {
  Arrangement arrangement;
  const std::vector<VaryingPart>& parts = boundary.outputs.parts;
  for (uint32_t index = 0; index < parts.size();) {
    const VaryingPart& part = parts[index];
    if (!boundary.dissolves_output[part.varying] || !boundary.needs_any(part)) {
      index = part.end;
    } else if (part.stays_whole || is_full(boundary, index)) {
      arrangement.pieces.push_back({index, part.location});
      index = part.end;
    } else if (part.is_leaf) {
      Bundle bundle{part.location, part.component, {}};
      std::ranges::copy_if(part.lanes(), std::back_inserter(bundle.lanes),
                           [&](uint32_t lane) { return boundary.is_needed[lane]; });
      arrangement.bundles.push_back(std::move(bundle));
      ++index;
    } else {
      ++index;
    }
  }
  return arrangement;
}

std::optional<Arrangement> arrange_packed(const Boundary& boundary) {
  return Packer(boundary).pack();
}

}  // namespace whittle::spirv
