#include "spirv/stages/relocation.h"

#include "spirv/interface/parts.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/variables.h"
#include "spirv/stages/homes.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;

Id scalar_type(Module& module, Shape type) {
  if (type.scalar == Scalar::Float) {
    return module.intern(Op::TypeFloat, {}, {literal(type.width)}, literals_from(0));
  }
  return module.intern(Op::TypeInt, {}, {literal(type.width), literal(type.is_signed)},
                       literals_from(0));
}

/// The inputs or the outputs while they move.
class MovingSide {
 public:
  MovingSide(Varyings& side, const std::vector<bool>& dissolves)
      : homes(side.lanes.size()), side_(side), module_(side.module), stays_(dissolves) {
    stays_.flip();
    for (uint32_t i = 0; i < stays_.size(); ++i) {
      if (stays_[i]) house_part(side, side.varyings[i].root, side.varyings[i].variable, homes);
    }
  }

  void add_piece(uint32_t index, uint32_t location, const std::string& name) {
    const VaryingPart& part = side_.parts[index];
    Id variable = side_.varying_of(part).variable;
    if (part.parent == kNoIndex) {
      stays_[part.varying] = true;
    } else {
      variable = declare(part, side_.varying_of(part).vertex_array, name);
    }
    if (decoration_value(module_, variable, Decoration::Location) != location) {
      set_decoration(module_, variable, Decoration::Location, location);
    }
    house_part(side_, index, variable, homes);
  }

  /// `lanes` are this side's, with `kNoIndex` for those that it does not have.
  void add_bundle(const Bundle& bundle, std::span<const uint32_t> lanes, Shape scalar,
                  const std::string& name, bool is_packed) {
    VaryingPart part{.type = vector_type(module_, scalar_type(module_, scalar), lanes.size()),
                     .component = bundle.component,
                     .qualifiers = ~0U};
    Id vertex_array;
    uint32_t some_leaf = kNoIndex;
    for (const uint32_t lane : lanes) {
      if (lane == kNoIndex) continue;
      const VaryingPart& leaf = side_.leaf_of(lane);
      part.qualifiers &= leaf.qualifiers;
      part.stream = leaf.stream;
      vertex_array = longer(vertex_array, side_.varying_of(leaf).vertex_array);
      some_leaf = side_.lanes[lane].leaf;
    }
    const Id variable = declare(part, vertex_array, name);
    decorate(module_, variable, Decoration::Location, {literal(bundle.location)});
    if (!is_packed && side_.parts[some_leaf].parent == kNoIndex) {
      inherit_identity(side_.varying_of(side_.parts[some_leaf]).variable, variable);
    }
    for (uint32_t i = 0; i < lanes.size(); ++i) {
      if (lanes[i] != kNoIndex) homes[lanes[i]] = {.variable = variable, .lane = i};
    }
  }

  /// A private variable that holds the part.
  Id add_copy(const VaryingPart& part) {
    const Id variable = add_global_variable(module_, spv::StorageClass::Private, part.type);
    if (part.has(Decoration::RelaxedPrecision)) {
      decorate(module_, variable, Decoration::RelaxedPrecision);
    }
    if (module_.version >= kVersion14) list(variable);
    return variable;
  }

  bool stays(uint32_t varying) const { return stays_[varying]; }

  /// Once no access names them.
  void erase_dissolved(const VaryingUses& uses) {
    SparseSet gone(module_);
    for (uint32_t i = 0; i < stays_.size(); ++i) {
      if (!stays_[i]) gone.insert(side_.varyings[i].variable);
    }
    for (Id pointer : uses.pointers) {
      if (gone.contains(root_of(module_, pointer))) gone.insert(pointer);
    }
    for (Id load : uses.dismantled_loads) {
      if (gone.contains(module_[load].pointer())) gone.insert(load);
    }
    for (Id id : gone.members()) erase(module_, id);
  }

  Homes homes;

 private:
  Id longer(Id array, Id other) const {
    const auto length = [&](Id type) {
      return type ? known_length(module_, ArrayType(module_[type])) : 0;
    };
    return length(other) > length(array) ? other : array;
  }

  void list(Id variable) {
    Inst& interface = interface_of(module_, side_.stage.entry);
    insert_operands(module_, interface, interface.count, {variable});
  }

  Id declare(const VaryingPart& part, Id vertex_array, const std::string& name) {
    const Id variable = add_global_variable(
        module_, side_.storage,
        vertex_array ? array_like(module_, vertex_array, part.type) : part.type);
    for (const Decoration kind : kQualifiers) {
      if (part.has(kind)) decorate(module_, variable, kind);
    }
    if (part.component != 0) {
      decorate(module_, variable, Decoration::Component, {literal(part.component)});
    }
    if (part.stream != 0) decorate(module_, variable, Decoration::Stream, {literal(part.stream)});
    if (!name.empty()) set_name(module_, variable, name);
    list(variable);
    return variable;
  }

  /// A variable that has only lost lanes is still known by its name and its HLSL semantic.
  void inherit_identity(Id old_variable, Id variable) {
    module_[variable].names = module_[old_variable].names;
    if (const Id semantic = find_decoration(module_, old_variable, Decoration::UserSemantic)) {
      add_decoration(module_, variable, semantic);
    }
  }

  Varyings& side_;
  Module& module_;
  std::vector<bool> stays_;
};

class Relocation {
 public:
  explicit Relocation(Boundary& boundary)
      : boundary_(boundary),
        outputs_(boundary.outputs),
        inputs_(boundary.inputs),
        written_(outputs_, boundary.dissolves_output),
        read_(inputs_, boundary.dissolves_input) {}

  void run(const Arrangement& arrangement) {
    for (const Piece& piece : arrangement.pieces) add_piece(piece);
    for (const Bundle& bundle : arrangement.bundles) add_bundle(bundle);
    rewrite_producer();
    rewrite_consumer();
    written_.erase_dissolved(boundary_.output_uses);
    read_.erase_dissolved(boundary_.input_uses);
  }

 private:
  bool is_passed_on(const auto& lanes) const {
    return std::ranges::any_of(lanes, [&](uint32_t lane) { return boundary_.is_passed_on(lane); });
  }

  /// OpenGL links varyings by name, so both sides get the same one. It begins with the producer's
  /// stage, since a stage in the middle may call its inputs and outputs alike.
  std::string name_for(std::string name) const {
    std::erase(name, ']');
    std::ranges::replace_if(name, [](char letter) { return letter == '.' || letter == '['; }, '_');
    const std::string prefix = std::string(outputs_.stage.abbreviation()) + "_";
    return name.empty() || name.starts_with(prefix) ? name : prefix + name;
  }

  void add_piece(const Piece& piece) {
    const std::string name = name_for(outputs_.name_of_part(piece.part));
    written_.add_piece(piece.part, piece.location, name);
    if (is_passed_on(outputs_.parts[piece.part].lanes())) {
      read_.add_piece(boundary_.input_part_for(piece.part), piece.location, name);
    }
  }

  void add_bundle(const Bundle& bundle) {
    const uint32_t first = bundle.lanes.front();
    Shape scalar = outputs_.shape_of_lane(first);
    std::string name = name_for(outputs_.name_of_part(outputs_.lanes[first].leaf));
    std::vector<uint32_t> inputs;
    for (const uint32_t lane : bundle.lanes) {
      inputs.push_back(boundary_.is_passed_on(lane) ? boundary_.match.reader_of_output[lane]
                                                    : kNoIndex);
      const Shape type = outputs_.shape_of_lane(lane);
      if (type.scalar != scalar.scalar || type.is_signed != scalar.is_signed) {
        scalar.scalar = Scalar::Int;
        scalar.is_signed = false;
      }
    }
    const bool is_one_leaf =
        std::ranges::count(bundle.lanes, outputs_.lanes[first].leaf, [&](uint32_t lane) {
          return outputs_.lanes[lane].leaf;
        }) == std::ssize(bundle.lanes);
    const auto holds_rest_of_leaf = [&](uint32_t lane) {
      return !boundary_.is_needed[lane] || std::ranges::count(bundle.lanes, lane) > 0;
    };
    const bool is_packed =
        !is_one_leaf || !std::ranges::all_of(outputs_.leaf_of(first).lanes(), holds_rest_of_leaf);
    if (is_packed && !name.empty()) name = name_for("packed_" + std::to_string(bundle.location));
    written_.add_bundle(bundle, bundle.lanes, scalar, name, is_packed);
    if (is_passed_on(bundle.lanes)) read_.add_bundle(bundle, inputs, scalar, name, is_packed);
  }

  /// An output that is read back and dissolved gets private copies, which take all its lanes.
  Homes make_private_copies() {
    Homes copies(outputs_.lanes.size());
    if (outputs_.stage.has_shared_outputs()) return copies;
    const auto is_read = [&](uint32_t lane) { return outputs_.lanes[lane].is_read; };
    for (uint32_t index = 0; index < outputs_.parts.size(); ++index) {
      const VaryingPart& part = outputs_.parts[index];
      if (!part.is_leaf && !part.stays_whole) continue;
      if (!written_.stays(part.varying) && std::ranges::any_of(part.lanes(), is_read)) {
        house_part(outputs_, index, written_.add_copy(part), copies);
      }
      index = part.end - 1;
    }
    return copies;
  }

  void rewrite_producer() {
    Module& module = outputs_.module;
    const Homes copies = make_private_copies();
    const auto matters = [&](uint32_t lane) {
      return boundary_.is_needed[lane] || outputs_.lanes[lane].is_read;
    };
    for (const VaryingAccess& access : boundary_.output_uses.accesses) {
      const uint32_t varying = outputs_.parts[access.part].varying;
      if (outputs_.varyings[varying].is_opaque) continue;
      const bool is_copied = !written_.stays(varying) && !outputs_.stage.has_shared_outputs();
      if (!access.stored) {
        redirect_read(outputs_, access, is_copied ? copies : written_.homes);
        continue;
      }
      if (is_copied) repeat_store(outputs_, access, copies);
      const bool is_obsolete = std::ranges::none_of(access.lanes(), matters) ||
                               repeat_store(outputs_, access, written_.homes);
      if (is_obsolete && module.op(access.id) == Op::Store) module.unlink(access.id);
    }
  }

  void rewrite_consumer() {
    Homes homes = read_.homes;
    for (uint32_t lane = 0; lane < homes.size(); ++lane) {
      const Substitute& substitute = boundary_.substitutes[lane];
      if (substitute.constant) {
        const Id type = lane_type(inputs_.module, inputs_.leaf_of(lane).type);
        homes[lane] = {.constant = make_splat(inputs_.module, type, *substitute.constant)};
      } else if (substitute) {
        homes[lane] = read_.homes[substitute.equal_input];
      }
    }
    for (const VaryingAccess& access : boundary_.input_uses.accesses) {
      if (inputs_.varying_of(inputs_.parts[access.part]).is_opaque) continue;
      redirect_read(inputs_, access, homes);
    }
  }

  Boundary& boundary_;
  Varyings& outputs_;
  Varyings& inputs_;
  MovingSide written_;
  MovingSide read_;
};

}  // namespace

void relocate_varyings(Boundary& boundary, const Arrangement& arrangement) {
  Relocation(boundary).run(arrangement);
}

}  // namespace whittle::spirv
