// Vulkan's "Location and Component Assignment": each input and output has its place, and no two
// share one.

#include <map>

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

/// The components that are taken in one set of locations.
class Locations {
 public:
  /// Takes the components of a value from `location` on, and returns the location after it.
  uint64_t take(State& s, const Type& type, uint64_t location, uint32_t component,
                const char* vuid) {
    // What holds no number takes no room, however long its arrays are.
    if (location >= kLimit || (type.largest_scalar == 0 && (type.is_struct() || type.is_array())))
      return location;
    if (type.is_struct()) {
      for (uint32_t i = 0; i < type.count && location < kLimit; ++i) {
        s.require(
            !type.of_member(i).has<Decoration::Location>(),
            "member {} of {} has a Location, but the variable or member that holds it gives it one",
            i, type, Vuid{"Location-04918"});
        location = take(s, *type.members[i], location, 0, vuid);
      }
      return location;
    }
    if (type.op == Op::TypeArray || type.is(kMatrix)) {
      for (uint32_t i = 0; i < std::max(type.count, 1U) && location < kLimit; ++i)
        location = take(s, *type.element, location, component, vuid);
      return location;
    }
    s.require(type.is(kNumber, kScalar | kVectors) && type.lanes <= 4,
              "{} cannot be given a location", type);
    for (uint32_t bits = ((1U << type.lanes * (type.width == 64 ? 2 : 1)) - 1) << component % 4;
         bits != 0; bits >>= 4, ++location) {
      if (taken_.size() <= location) taken_.resize(location + 1);
      Taken& taken = taken_[location];
      const uint32_t clash = taken.components & bits & 0xF;
      if (clash != 0) {
        s.refuse("location {}, component {}, is taken already; {} has that location too", location,
                 std::countr_zero(clash), Named{s.instruction_at(taken.variable_word).result},
                 Vuid{vuid});
      }
      taken = {taken.components | (bits & 0xF), s.at};
    }
    return location;
  }

 private:
  /// Far more than any device has. Higher locations are not checked, which bounds the time.
  static constexpr uint32_t kLimit = 4096;

  struct Taken {
    uint32_t components = 0;
    uint32_t variable_word = 0;  ///< Of the last variable that took some.
  };

  SmallVector<Taken, 16> taken_;
};

}  // namespace

void check_locations(State& s, const EntryPoint& entry, std::span<const uint32_t> variables) {
  if (!share_model(entry.model, kVertex | kTessellation | kGeometry | kFragment | kMeshExt)) return;
  enum { kInputs, kOutputs, kPatchInputs, kPatchOutputs, kTiles, kSetCount };
  std::array<Locations, kSetCount> sets;
  // The outputs of each further Index or Stream have locations of their own.
  std::map<uint32_t, Locations> further_outputs;
  for (const uint32_t id : variables) {
    const StorageClass storage = s.type_of(id).storage;
    const Decorations& decorations = s.decorations_of(id);
    s.at = s[id].word;
    if (storage == StorageClass::TileImageEXT) {
      s.require(decorations.has<Decoration::Location>(), "a tile image needs a Location",
                Vuid{"TileImageEXT-08723"});
      const Type& data = data_type_of(s, id);
      const Type one{.traits = kFloat | kScalar, .lanes = 1};
      const Type all{
          .op = Op::TypeArray, .largest_scalar = 1, .count = data.count, .element = &one};
      sets[kTiles].take(s, all, decorations.location, 0, "TileImageEXT-08723");
    }
    if (!is_any(storage, StorageClass::Input, StorageClass::Output) ||
        decorations.has<Decoration::BuiltIn>())
      continue;
    const Type& data = data_type_of(s, id);
    const Type& type = is_arrayed(s, entry, id) ? data.unarrayed() : data;
    const bool is_struct_block = is_block(s, type);
    if (type.has_member<Decoration::BuiltIn>()) {
      s.require(is_struct_block, "a struct of built-ins must be decorated Block",
                Vuid{"Location-04919"});
      continue;
    }
    const bool is_input = storage == StorageClass::Input;
    const char* vuid = is_input ? "OpEntryPoint-08721" : "OpEntryPoint-08722";
    const uint32_t further = is_input                   ? 0
                             : entry.model == kGeometry ? decorations.stream
                                                        : decorations.index;
    Locations& set =
        further != 0
            ? further_outputs[further]
            : sets[(decorations.has<Decoration::Patch>() ? kPatchInputs : kInputs) + !is_input];
    if (decorations.has<Decoration::Location>()) {
      set.take(s, type, decorations.location, decorations.component, vuid);
      continue;
    }
    s.require(is_struct_block, "the variable needs a Location",
              Vuid{type.is_struct() ? "Location-04917" : "Location-04916"});
    for (uint32_t i = 0; i < type.count; ++i) {
      const Decorations& member = type.of_member(i);
      s.require(member.has<Decoration::Location>(),
                "the variable has no Location, so member {} of its block needs one", i,
                Vuid{"Location-04919"});
      set.take(s, *type.members[i], member.location, member.component, vuid);
    }
  }
}

}  // namespace whittle::spirv::validation
