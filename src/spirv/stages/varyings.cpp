#include "spirv/stages/varyings.h"

#include "spirv/interface/parts.h"
#include "spirv/ir/declarations.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;

constexpr uint32_t kMaxVaryingDepth = 8;

/// On the variable, or on a member of its block.
bool is_decorated(const Module& module, Id variable, Decoration kind) {
  for (Id target : {variable, innermost_element(module, value_type(module, variable))}) {
    for (Id node = module[target].decorations; node; node = module[node].link()) {
      if (decoration_kind(module[node]) == kind) return true;
    }
  }
  return false;
}

bool has_element_per_vertex(const Varyings& side, Id variable) {
  using enum spv::ExecutionModel;
  const spv::ExecutionModel model = side.stage.model;
  if (model == Fragment) return is_decorated(side.module, variable, Decoration::PerVertexKHR);
  if (is_decorated(side.module, variable, Decoration::Patch)) return false;
  return side.is_output() ? side.stage.has_shared_outputs()
                          : is_one_of(model, TessellationControl, TessellationEvaluation, Geometry);
}

/// Adds one variable to the parts and lanes.
class VaryingReader {
 public:
  VaryingReader(Varyings& side, Id variable) : side_(side), module_(side.module) {
    varying_.variable = variable;
    varying_.root = side.parts.size();
    varying_.is_opaque = side.stage.shares(variable);
  }

  void read() {
    VaryingPart root{.type = value_type(module_, varying_.variable),
                     .varying = static_cast<uint32_t>(side_.varyings.size())};
    if (has_element_per_vertex(side_, varying_.variable)) {
      varying_.vertex_array = root.type;
      if (module_.op(root.type) != Op::TypeArray) return give_up();
      root.type = element_type(module_, root.type);
    }
    for (Id node = module_[varying_.variable].decorations; node; node = module_[node].link()) {
      apply(DecorationNode(module_[node]), root);
    }
    const size_t first_lane = side_.lanes.size();
    if (!add_part(root, 0)) {
      if (!has_decoration(module_, varying_.variable, Decoration::Location) ||
          has_member_locations_) {
        return give_up();
      }
      side_.lanes.erase(side_.lanes.begin() + static_cast<ptrdiff_t>(first_lane),
                        side_.lanes.end());
      side_.parts.resize(varying_.root);
      root.end = varying_.root + 1;
      root.end_location = UINT32_MAX;
      side_.parts.push_back(root);
      varying_.is_opaque = true;
    }
    side_.varyings.push_back(varying_);
  }

 private:
  void give_up() { side_.is_understood = false; }

  void apply(DecorationNode node, VaryingPart& part) {
    switch (node.kind()) {
      case Decoration::Location:
        part.location = node.value().value_or(0);
        is_located_ = true;
        has_member_locations_ |= node.is_on_member();
        break;
      case Decoration::Component: part.component = node.value().value_or(0); break;
      case Decoration::Stream: part.stream = node.value().value_or(0); break;
      case Decoration::Offset:
        varying_.is_captured |=
            side_.is_output() && has_execution_mode(module_, spv::ExecutionMode::Xfb);
        break;
      case Decoration::XfbBuffer:
      case Decoration::XfbStride:
      case Decoration::ColMajor:
      case Decoration::RowMajor:
      case Decoration::MatrixStride:
      case Decoration::UserSemantic:
      case Decoration::UserTypeGOOGLE: break;
      // These add a dimension, or tie an input to an output that no code names.
      case Decoration::PerViewNV:
      case Decoration::PerTaskNV:
      case Decoration::PassthroughNV: give_up(); break;
      default:
        part.qualifiers |= qualifier(node.kind());
        varying_.is_opaque |= qualifier(node.kind()) == 0;
    }
  }

  /// Returns whether it could be taken apart.
  bool add_part(VaryingPart part, uint32_t depth) {
    if (depth > kMaxVaryingDepth || part.location >= kMaxLocations) return false;
    const uint32_t index = side_.parts.size();
    part.first_lane = side_.lanes.size();
    side_.parts.push_back(part);
    const Shape type = shape(module_, part.type);
    if (type.is_numeric()) {
      if (!is_located_ || type.lanes > kComponents || part.component >= kComponents) return false;
      part.is_leaf = true;
      part.stays_whole = type.is_storage_only;
      part.end_location = part.location + locations_of_vector(type);
      side_.lanes.insert(side_.lanes.end(), type.lanes, {index});
    } else if (!add_members(index, part, depth)) {
      return false;
    }
    part.end = side_.parts.size();
    part.end_lane = side_.lanes.size();
    side_.parts[index] = part;
    return true;
  }

  bool add_members(uint32_t index, VaryingPart& part, uint32_t depth) {
    const uint32_t count = member_count(module_, part.type).value_or(0);
    if (count == 0 || count > kMaxLocations) return false;
    part.end_location = part.location;
    for (uint32_t i = 0; i < count; ++i) {
      VaryingPart member = part;
      member.type = member_type(module_, part.type, i);
      member.parent = index;
      member.index_in_parent = i;
      member.location = part.end_location;
      for (Id id = module_[part.type].decorations; id; id = module_[id].link()) {
        const DecorationNode node(module_[id]);
        if (!node.is_on_member() || node.member() != i) continue;
        if (depth > 0 && node.kind() == Decoration::Location) give_up();
        apply(node, member);
      }
      const uint32_t added = side_.parts.size();
      if (!add_part(member, depth + 1)) return false;
      part.end_location = side_.parts[added].end_location;
    }
    return true;
  }

  Varyings& side_;
  const Module& module_;
  Varying varying_;
  bool is_located_ = false;
  bool has_member_locations_ = false;
};

std::string describe_number(Shape type) {
  const bool is_float = type.scalar == Scalar::Float;
  const std::string width = type.width == 32 ? "" : std::to_string(type.width);
  const std::string lanes = "vec" + std::to_string(type.lanes);
  if (type.scalar == Scalar::Bool) return type.is_vector() ? "b" + lanes : "bool";
  if (is_float && type.width == 64) return type.is_vector() ? "d" + lanes : "double";
  if (type.is_vector()) {
    return (is_float ? (width.empty() ? "" : "f") : (type.is_signed ? "i" : "u")) + width + lanes;
  }
  return (is_float ? "float" : (type.is_signed ? "int" : "uint")) + width +
         (width.empty() ? "" : "_t");
}

void append_type(const Module& module, Id type, std::string& text) {
  // Structs that hold each other twice would otherwise give a text of exponential length.
  constexpr size_t kLongestText = 1U << 16;
  std::string lengths;
  for (; is_array_type(module, type); type = element_type(module, type)) {
    const std::optional<uint32_t> length = member_count(module, type);
    lengths += "[" + (length ? std::to_string(*length) : "") + "]";
  }
  if (module.op(type) == Op::TypeStruct) {
    text += "{";
    for (Id member : StructType(module[type]).members()) {
      if (text.size() > kLongestText) break;
      text += text.ends_with('{') ? "" : ", ";
      append_type(module, member, text);
    }
    text += "}";
  } else if (module.op(type) == Op::TypeMatrix) {
    std::string column = describe_number(shape(module, element_type(module, type)));
    text += column.replace(column.find("vec"), 3,
                           "mat" + std::to_string(MatrixType(module[type]).columns()) + "x");
  } else {
    text += shape(module, type).is_numeric() ? describe_number(shape(module, type))
                                             : std::string(name(module.op(type)));
  }
  text += lengths;
}

}  // namespace

Varyings::Varyings(ShaderStage& stage, spv::StorageClass storage)
    : stage(stage), module(stage.module), storage(storage) {
  // A pass-through geometry shader has outputs that it does not declare.
  is_understood = stage.model != spv::ExecutionModel::Geometry ||
                  !module.declares(spv::Capability::GeometryShaderPassthroughNV);
  for (Id variable : stage.variables(storage)) {
    // Valid variables do not overlap, so they cannot have more lanes than this.
    is_understood &= module.op(variable) == Op::Variable &&
                     lanes.size() <= size_t{2} * kMaxLocations * kComponents;
    if (!is_understood) return;
    if (!has_trait_within(module, variable, kBuiltIn)) VaryingReader(*this, variable).read();
  }
  for (const Varying& varying : varyings) {
    VaryingPart& root = parts[varying.root];
    if (!root.lanes().empty()) continue;
    for (const VaryingPart& other : parts) {
      // Variables may share locations where they take different components.
      if (other.location > root.location && other.is_leaf && other.component == 0 &&
          root.component == 0 && other.has(Decoration::Patch) == root.has(Decoration::Patch) &&
          locations_of_vector(shape(module, other.type)) == 1) {
        root.end_location = std::min(root.end_location, other.location);
      }
    }
  }
}

uint64_t Varyings::slot_of(uint32_t lane) const {
  const VaryingPart& leaf = leaf_of(lane);
  return uint64_t{leaf.location} * kComponents + leaf.component +
         uint64_t{lane - leaf.first_lane} * (shape_of_lane(lane).width == 64 ? 2 : 1);
}

uint32_t Varyings::child(uint32_t part, uint64_t index) const {
  for (uint32_t next = part + 1; next < parts[part].end; next = parts[next].end) {
    if (parts[next].index_in_parent == index) return next;
  }
  return kNoIndex;
}

IdList Varyings::path(uint32_t ancestor, uint32_t part) const {
  IdList indices;
  for (; part != ancestor; part = parts[part].parent) {
    indices.push_back(literal(parts[part].index_in_parent));
  }
  std::ranges::reverse(indices);
  return indices;
}

uint32_t Varyings::whole_part_around(uint32_t part) const {
  uint32_t outermost = kNoIndex;
  for (; part != kNoIndex; part = parts[part].parent) {
    if (parts[part].stays_whole) outermost = part;
  }
  return outermost;
}

std::string Varyings::name_of_part(uint32_t part) const {
  const VaryingPart& named = parts[part];
  if (named.parent == kNoIndex) return std::string(name_of(module, varying_of(named).variable));
  const std::string outer = name_of_part(named.parent);
  const Id aggregate = parts[named.parent].type;
  const std::string_view member = member_name(module, aggregate, named.index_in_parent);
  // A block's members have names even where its variable has none.
  if (!member.empty()) return outer + (outer.empty() ? "" : ".") + std::string(member);
  return outer.empty() ? outer : outer + "[" + std::to_string(named.index_in_parent) + "]";
}

bool has_trait_within(const Module& module, Id variable, uint32_t traits) {
  const Id held = innermost_element(module, value_type(module, variable));
  return has_trait(module, module[variable], traits) || has_trait(module, module[held], traits);
}

std::string describe_type(const Module& module, Id type) {
  std::string text;
  append_type(module, type, text);
  return text;
}

}  // namespace whittle::spirv
