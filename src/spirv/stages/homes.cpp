#include "spirv/stages/homes.h"

#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/lowering/resource_types.h"

namespace whittle::spirv {
namespace {

/// Makes the code that takes the place of one access.
class AccessRewriter {
 public:
  AccessRewriter(const Varyings& side, const VaryingAccess& access, const Homes& homes)
      : side_(side),
        module_(side.module),
        access_(access),
        homes_(homes),
        emit_{module_, position_of(access)} {}

  void redirect_read() {
    Inst& inst = module_[access_.id];
    if (is_intact(access_.part)) {
      if (is_in_place()) return;
      if (inst.op == Op::CompositeExtract)
        return rewrite(module_, inst, Op::Load, {pointer_for_access()});
      module_.set(inst.pointer(), pointer_for_access());
      return;
    }
    Id value;
    if (!access_.is_exact) {
      value = make_undef(module_, inst.type);
    } else {
      value = access_.rest.empty() ? read_part(access_.part) : read_lane(access_.first_lane);
    }
    // The copy keeps the decorations, such as NonUniform.
    rewrite(module_, inst, Op::CopyObject, {value});
  }

  bool repeat_store() {
    if (is_intact(access_.part)) {
      if (is_in_place()) return false;
      emit_(Op::Store, {}, {pointer_for_access(), access_.stored});
    } else if (access_.is_exact && access_.rest.empty()) {
      store_part(access_.part, access_.stored);
    } else if (access_.is_exact) {
      add_lane(access_.first_lane, [&] { return access_.stored; });
    }
    store_gathered_lanes();
    return true;
  }

 private:
  Id position_of(const VaryingAccess& access) const {
    if (module_.op(access.id) != Op::Variable) return access.id;
    return module_.next(module_.function(side_.stage.entry_point().function()).body);
  }

  /// Whether one variable holds the whole part, with each lane in its old place.
  bool is_intact(uint32_t part) const {
    const Home& first = homes_[side_.parts[part].first_lane];
    if (first.base > part || side_.parts[first.base].end <= part) return false;
    return std::ranges::all_of(side_.parts[part].lanes(), [&](uint32_t lane) {
      const Home& home = homes_[lane];
      return home.variable == first.variable && home.leaf == side_.lanes[lane].leaf &&
             home.lane == lane - side_.leaf_of(lane).first_lane;
    });
  }

  const Home& home_of_part(uint32_t part) const { return homes_[side_.parts[part].first_lane]; }

  bool is_in_place() const {
    return home_of_part(access_.part).variable ==
           side_.varying_of(side_.parts[access_.part]).variable;
  }

  Id vector_in(const Home& home) const {
    if (home.leaf != kNoIndex) return side_.parts[home.leaf].type;
    const Id held = value_type(module_, home.variable);
    return is_array_type(module_, held) ? element_type(module_, held) : held;
  }

  /// To `part` of what the home's variable holds, and on from there by `rest`.
  Id pointer_into(const Home& home, uint32_t part, Operands rest, Id type) const {
    IdList indices;
    if (access_.vertex) indices.push_back(access_.vertex);
    for (Id index : side_.path(home.base, part)) indices.push_back(make_uint(module_, index.index));
    indices.insert(indices.end(), rest.begin(), rest.end());
    return indices.empty() ? home.variable : emit_.chain(home.variable, indices, type);
  }

  Id pointer_to_part(uint32_t part) const {
    return pointer_into(home_of_part(part), part, {}, side_.parts[part].type);
  }

  Id pointer_for_access() const {
    const Id type = access_.stored ? module_.type_of(access_.stored) : module_.type_of(access_.id);
    return pointer_into(home_of_part(access_.part), access_.part, access_.rest, type);
  }

  /// Loads, or interpolates as the access does. A flat input is the same everywhere.
  Id read_from(const Home& home, Id pointer) const {
    const Inst& original = module_[access_.id];
    const bool only_loads = !is_interpolation(original.op) ||
                            has_decoration(module_, home.variable, spv::Decoration::Flat);
    IdList operands(original.args().first(only_loads ? 1 : original.count));
    operands[0] = pointer;
    const Id value =
        emit_(only_loads ? Op::Load : original.op, value_type(module_, pointer), operands);
    module_[value].decorations = precision_of(module_, module_[home.variable]);
    return value;
  }

  Id converted(Id scalar, Id type) const {
    return module_.type_of(scalar) == type ? scalar : emit_(Op::Bitcast, type, {scalar});
  }

  Id read_lane(uint32_t lane) {
    const Home& home = homes_[lane];
    const Id type = lane_type(module_, side_.leaf_of(lane).type);
    if (!home.variable) return home.constant ? home.constant : make_undef(module_, type);
    auto known = std::ranges::find_if(read_vectors_, [&](const ReadVector& vector) {
      return vector.variable == home.variable && vector.leaf == home.leaf;
    });
    if (known == read_vectors_.end()) {
      const Id value = read_from(home, pointer_into(home, home.leaf, {}, vector_in(home)));
      known = read_vectors_.insert(known, {home.variable, home.leaf, value});
    }
    const bool is_vector = shape_of(module_, known->value).is_vector();
    return converted(is_vector ? emit_.extract(known->value, home.lane) : known->value, type);
  }

  Id read_part(uint32_t index) {
    const VaryingPart& part = side_.parts[index];
    if (is_intact(index)) return read_from(home_of_part(index), pointer_to_part(index));
    const auto is_housed = [&](uint32_t lane) {
      return homes_[lane].variable || homes_[lane].constant;
    };
    if (std::ranges::none_of(part.lanes(), is_housed)) return make_undef(module_, part.type);
    IdList members;
    if (part.is_leaf) {
      for (const uint32_t lane : part.lanes()) members.push_back(read_lane(lane));
      if (members.size() == 1) return members[0];
    }
    for (uint32_t child = index + 1; child < part.end; child = side_.parts[child].end) {
      members.push_back(read_part(child));
    }
    return emit_(Op::CompositeConstruct, part.type, members);
  }

  void store_part(uint32_t index, Id value) {
    const VaryingPart& part = side_.parts[index];
    if (is_intact(index)) {
      emit_(Op::Store, {}, {pointer_to_part(index), value});
      return;
    }
    if (part.is_leaf) {
      for (const uint32_t lane : part.lanes()) {
        add_lane(lane, [&] {
          return part.lanes().size() > 1 ? emit_.extract(value, lane - part.first_lane) : value;
        });
      }
    }
    const auto is_housed = [&](uint32_t lane) { return static_cast<bool>(homes_[lane].variable); };
    for (uint32_t child = index + 1; child < part.end; child = side_.parts[child].end) {
      if (std::ranges::none_of(side_.parts[child].lanes(), is_housed)) continue;
      store_part(child, emit_.extract(value, side_.parts[child].index_in_parent));
    }
  }

  /// `make_scalar()` is called only if the lane has a home.
  void add_lane(uint32_t lane, const auto& make_scalar) {
    const Home& home = homes_[lane];
    if (!home.variable) return;
    auto known = std::ranges::find(gathered_, home.variable,
                                   [](const Gathered& vector) { return vector.home.variable; });
    if (known == gathered_.end()) {
      known = gathered_.insert(known, {home, IdList(shape(module_, vector_in(home)).lanes, Id{})});
    }
    known->scalars[home.lane] = converted(make_scalar(), lane_type(module_, vector_in(home)));
  }

  /// Only new scalars and vectors are stored lane by lane, since all else is intact.
  void store_gathered_lanes() {
    for (const auto& [home, scalars] : gathered_) {
      const Id type = vector_in(home);
      if (std::ranges::count(scalars, Id{}) == 0) {
        const Id value =
            scalars.size() == 1 ? scalars[0] : emit_(Op::CompositeConstruct, type, scalars);
        emit_(Op::Store, {}, {pointer_into(home, home.leaf, {}, type), value});
        continue;
      }
      for (uint32_t lane = 0; lane < scalars.size(); ++lane) {
        if (!scalars[lane]) continue;
        const Id pointer =
            pointer_into(home, home.leaf, {make_uint(module_, lane)}, lane_type(module_, type));
        emit_(Op::Store, {}, {pointer, scalars[lane]});
      }
    }
  }

  struct ReadVector {
    Id variable;
    uint32_t leaf;
    Id value;
  };
  struct Gathered {
    Home home;
    IdList scalars;  ///< None for a lane that this access does not write.
  };

  const Varyings& side_;
  Module& module_;
  const VaryingAccess& access_;
  const Homes& homes_;
  const Emitter emit_;
  std::vector<ReadVector> read_vectors_;
  std::vector<Gathered> gathered_;
};

}  // namespace

void house_part(const Varyings& side, uint32_t part, Id variable, Homes& homes) {
  for (const uint32_t lane : side.parts[part].lanes()) {
    homes[lane] = {variable, part, side.lanes[lane].leaf, lane - side.leaf_of(lane).first_lane};
  }
}

void redirect_read(const Varyings& side, const VaryingAccess& access, const Homes& homes) {
  AccessRewriter(side, access, homes).redirect_read();
}

bool repeat_store(const Varyings& side, const VaryingAccess& access, const Homes& homes) {
  return AccessRewriter(side, access, homes).repeat_store();
}

}  // namespace whittle::spirv
