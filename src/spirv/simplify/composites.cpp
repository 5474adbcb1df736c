#include "spirv/simplify/composites.h"

#include "spirv/ir/constants.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/views.h"
#include "spirv/simplify/vectors.h"

namespace whittle::spirv {
namespace {

/// Bounds the walk along inserts into one large value.
constexpr uint32_t kMaxSteps = 64;
/// An insert into a value that is spelt out is spelt out again only up to this size.
constexpr uint32_t kMaxRebuiltMembers = 16;

bool is_vector(const Module& module, Id type) { return module.op(type) == Op::TypeVector; }

bool has_listed_members(const Module& module, const Inst& inst) {
  return inst.op == Op::CompositeConstruct && !is_vector(module, inst.type) &&
         member_count(module, inst.type) == inst.count;
}

/// The part of a value that the literals of `path` lead to.
struct ValuePart {
  Id value;
  std::span<const Id> path;

  bool operator==(const ValuePart& other) const {
    return value == other.value && std::ranges::equal(path, other.path);
  }
  Id type(const Module& module) const {
    Id type = module.type_of(value);
    for (Id index : path) type = member_type(module, type, index.index);
    return type;
  }
};

/// If `id` extracts member `index` of some part, that part. Otherwise one without a value.
ValuePart holder_of(const Module& module, Id id, uint32_t index) {
  if (module.op(id) != Op::CompositeExtract) return {};
  const Extract extract(module[id]);
  if (extract.depth() == 0 || extract.path().back() != literal(index)) return {};
  return {extract.composite(), extract.path().first(extract.depth() - 1)};
}

Id copy_as(Builder& builder, Id type, Id value) {
  return builder.module.type_of(value) == type ? value
                                               : builder.emit(Op::CopyLogical, type, {value});
}

/// A lane whose weight is 0 or 1 is that lane of an operand.
Id lane_of_mix(Builder& builder, const Inst& inst) {
  const Module& module = builder.module;
  const Extract extract(inst);
  const Mix mix(module[extract.composite()]);
  const Shape type = shape(module, mix.inst.type);
  if (!module[mix.weight()].is_constant || !type.is_vector() || extract.depth() != 1 ||
      !builder.context.floats.permits(mix.inst, type.width, kAllFloatPermissions)) {
    return {};
  }
  const double weight =
      decode_float(constant_lane(module, mix.weight(), extract.first_index()), type.width);
  if (weight != 0 && weight != 1) return {};
  return builder.extract(weight == 0 ? mix.from() : mix.to(), extract.path());
}

/// Chooses among the parts of aggregates that are spelt out, so that those need not be built.
Id part_of_choice(Builder& builder, Id choice, const IdList& path) {
  Module& module = builder.module;
  const Inst& inst = module[choice];
  if (!is_aggregate(module, inst.type) || inst.decorations ||
      (inst.op == Op::Phi && !is_join_phi(module, inst))) {
    return {};
  }
  IdList operands;
  if (inst.op == Op::Select) operands.push_back(inst.condition());
  for (Id part : candidates_of(inst)) {
    IdList rest = path;
    for (uint32_t step = 0; !rest.empty(); ++step) {
      if (step == kMaxSteps || !look_through(module, part, rest)) return {};
    }
    operands.push_back(part);
  }
  const Id type = module.type_of(operands.back());
  if (!shape(module, type).is_data) return {};
  if (inst.op == Op::Select) return builder.emit(Op::Select, type, operands);
  const Id phi = module.insert_before(choice, module.create(Op::Phi, type, operands));
  module[phi].slots = inst.slots;
  const Id leader = builder.values.number(phi);
  if (leader != phi) module.unlink(phi);
  return leader;
}

Id simplify_extract(Builder& builder, Inst& inst) {
  Module& module = builder.module;
  const Extract extract(inst);
  Id source = extract.composite();
  if (module.op(source) == Op::GlslFMix) return lane_of_mix(builder, inst);
  if (module.op(source) == Op::Load || is_lanewise(module.op(source))) return {};
  IdList path(extract.path());
  for (uint32_t step = 0; step < kMaxSteps && look_through(module, source, path); ++step) {
    if (path.empty()) return source;
  }
  if (module.op(source) == Op::Select || module.op(source) == Op::Phi) {
    if (const Id part = part_of_choice(builder, source, path)) return part;
  }
  if (module.op(source) == Op::CopyLogical) {
    // The two types agree in shape only if the module is valid, so each level is checked.
    const Id original = Unary(module[source]).operand();
    Id type = module.type_of(original);
    for (Id index : path) {
      if (index.index >= member_count(module, type).value_or(0)) return {};
      type = member_type(module, type, index.index);
    }
    if (type == inst.type || match_logically(module, type, inst.type)) {
      return copy_as(builder, inst.type, builder.extract(original, path));
    }
  }
  if (source == extract.composite()) return {};
  path.insert(path.begin(), source);
  rewrite(module, inst, Op::CompositeExtract, path, literals_from(1));
  return {};
}

Id simplify_insert(Builder& builder, Inst& inst) {
  Module& module = builder.module;
  const Insert insert(inst);
  const Inst& object = module[insert.object()];
  const Inst& base = module[insert.composite()];
  const std::span<const Id> path = insert.path();
  if (object.op == Op::CompositeExtract && Extract(object).composite() == insert.composite() &&
      std::ranges::equal(Extract(object).path(), path)) {
    return insert.composite();
  }
  if (base.op == Op::CompositeInsert && std::ranges::equal(Insert(base).path(), path)) {
    module.set(insert.composite(), Insert(base).composite());
    return {};
  }

  const uint32_t size = member_count(module, inst.type).value_or(~0U);
  const bool is_spelt_out =
      has_listed_members(module, base) || base.is_constant || base.op == Op::Undef;
  if (size > kMaxRebuiltMembers || path.size() > 2 || !is_spelt_out ||
      !shape(module, inst.type).is_data) {
    return {};
  }
  IdList members;
  for (uint32_t i = 0; i < size; ++i) {
    members.push_back(base.is_global ? constant_member(module, insert.composite(), i) : base[i]);
    if (!members.back()) return {};
  }
  Id& changed = members[insert.first_index()];
  changed = builder.insert(insert.object(), changed, path.subspan(1));
  return builder.emit(Op::CompositeConstruct, inst.type, members);
}

/// The value whose members, in order, the construct lists.
Id reassembled(Builder& builder, const Inst& inst) {
  const Module& module = builder.module;
  const ValuePart whole = holder_of(module, inst.args().front(), 0);
  if (!whole.value) return {};
  for (uint32_t i = 1; i < inst.count; ++i) {
    if (holder_of(module, inst[i], i) != whole) return {};
  }
  return whole.type(module) == inst.type ? builder.extract(whole.value, whole.path) : Id{};
}

/// The same for a vector inside a composite. `rebuild_vector` finds one that stands alone.
Id reassembled_vector(Builder& builder, const Inst& inst) {
  const Module& module = builder.module;
  const bool lists_nested_lanes = inst.count == shape(module, inst.type).lanes &&
                                  !holder_of(module, inst.args().front(), 0).path.empty();
  return lists_nested_lanes ? reassembled(builder, inst) : Id{};
}

/// A vector that takes the same lane from each vector of an array or matrix is a column of the
/// transpose. Slang converts a matrix so, and builds the other columns next.
Id column_of_transpose(Builder& builder, const Inst& inst) {
  Module& module = builder.module;
  const Inst& first = module[inst.args().front()];
  if (first.op != Op::CompositeExtract || Extract(first).depth() < 2 || inst.count > 4 ||
      inst.count != shape(module, inst.type).lanes ||
      shape(module, inst.type).scalar != Scalar::Float ||
      !module.declares(spv::Capability::Matrix)) {
    return {};
  }
  const Id lane = Extract(first).path().back();
  const ValuePart rows{Extract(first).composite(),
                       Extract(first).path().first(Extract(first).depth() - 2)};
  for (uint32_t i = 0; i < inst.count; ++i) {
    const ValuePart row = holder_of(module, inst[i], lane.index);
    if (row.path.empty() || row.path.back() != literal(i) ||
        ValuePart{row.value, row.path.first(row.path.size() - 1)} != rows) {
      return {};
    }
  }
  const Id holder = rows.type(module);
  const Id row_type = member_type(module, holder, 0);
  const uint32_t width = shape(module, row_type).lanes;
  if (module.op(holder) == Op::TypeStruct || member_count(module, holder) != inst.count ||
      width < 2 || width > 4) {
    return {};
  }
  const auto matrix_type = [&](Id column, uint32_t count) {
    return module.intern(Op::TypeMatrix, {}, {column, literal(count)}, literals_from(1));
  };
  IdList members;
  IdList path(rows.path);
  for (uint32_t i = 0; i < inst.count; ++i) {
    path.push_back(literal(i));
    members.push_back(builder.extract(rows.value, path));
    path.pop_back();
  }
  const Id matrix =
      builder.emit(Op::CompositeConstruct, matrix_type(row_type, inst.count), members);
  return builder.extract(builder.emit(Op::Transpose, matrix_type(inst.type, width), {matrix}),
                         {lane});
}

/// The vector whose lane `column` is lane `row` of each column of the matrix, if there is one.
ValuePart common_row(Module& module, const Inst& matrix, uint32_t row) {
  ValuePart source;
  for (uint32_t column = 0; column < matrix.count; ++column) {
    const LaneSource lane = trace_lane(module, matrix[column], row);
    if (lane.vector && lane.index != column) return {};
    const ValuePart vector =
        lane.vector ? ValuePart{lane.vector} : holder_of(module, lane.scalar, column);
    if (!vector.value || (column > 0 && vector != source)) return {};
    source = vector;
  }
  return is_vector(module, source.type(module)) ? source : ValuePart{};
}

Id as_transpose(Builder& builder, const Inst& inst) {
  Module& module = builder.module;
  const Id column_type = member_type(module, inst.type, 0);
  if (!shape(module, column_type).is_numeric()) return {};
  std::array<ValuePart, 4> sources;
  const uint32_t height = shape(module, column_type).lanes;
  for (uint32_t row = 0; row < height; ++row) {
    sources[row] = common_row(module, inst, row);
    if (!sources[row].value) return {};
  }

  const Id row_type = vector_type(module, lane_type(module, column_type), inst.count);
  IdList rows;
  for (uint32_t row = 0; row < height; ++row) {
    const Id vector = builder.extract(sources[row].value, sources[row].path);
    IdList leading{vector, vector};
    for (uint32_t lane = 0; lane < inst.count; ++lane) leading.push_back(literal(lane));
    rows.push_back(builder.emit(Op::VectorShuffle, row_type, leading, literals_from(2)));
  }
  const Id type = module.intern(Op::TypeMatrix, {}, {row_type, literal(height)}, literals_from(1));
  return builder.emit(Op::Transpose, inst.type, {builder.emit(Op::CompositeConstruct, type, rows)});
}

Id simplify_construct(Builder& builder, const Inst& inst) {
  Module& module = builder.module;
  if (!has_listed_members(module, inst) || inst.count == 0) return {};
  const auto all = [&](auto holds) { return std::ranges::all_of(inst.args(), holds); };
  if (all([&](Id member) { return module[member].is_constant; })) {
    return module.intern(Op::ConstantComposite, inst.type, Operands(inst.args()));
  }
  if (all([&](Id member) { return module.op(member) == Op::Undef; }))
    return make_undef(module, inst.type);
  if (const Id whole = reassembled(builder, inst)) return whole;
  return module.op(inst.type) == Op::TypeMatrix ? as_transpose(builder, inst) : Id{};
}

/// A product with a transposed matrix is the mirrored product with the matrix itself.
Id absorb_transpose(Builder& builder, const Inst& inst) {
  const Module& module = builder.module;
  const auto untransposed = [&](Id value) {
    return module.op(value) == Op::Transpose ? Unary(module[value]).operand() : Id{};
  };
  if (inst.op == Op::Transpose) return untransposed(Unary(inst).operand());
  const Binary product(inst);
  const Id left = untransposed(product.left());
  const Id right = untransposed(product.right());
  if (!left && !right) return {};
  // Devices may sum the two forms in different orders.
  const Id lane = lane_type(
      module, inst.op == Op::MatrixTimesMatrix ? member_type(module, inst.type, 0) : inst.type);
  if (!builder.context.floats.permits(inst, shape(module, lane).width, kNoSignedZero)) return {};
  if (inst.op == Op::VectorTimesMatrix && right) {
    return builder.emit(Op::MatrixTimesVector, inst.type, {right, product.left()});
  }
  if (inst.op == Op::MatrixTimesVector && left) {
    return builder.emit(Op::VectorTimesMatrix, inst.type, {product.right(), left});
  }
  if (inst.op == Op::MatrixTimesMatrix && left && right && module.type_of(left) == inst.type &&
      module.type_of(right) == inst.type) {
    return builder.emit(Op::Transpose, inst.type,
                        {builder.emit(inst.op, inst.type, {right, left})});
  }
  return {};
}

Id simplify_bitcast(Module& module, Inst& inst) {
  const Id& operand = Unary(inst).operand();
  if (module.type_of(operand) == inst.type) return operand;
  if (module.op(operand) != Op::Bitcast) return {};
  const Id original = Unary(module[operand]).operand();
  const Shape result = shape(module, inst.type);
  if (!result.is_numeric() || !shape_of(module, operand).is_numeric() ||
      !shape_of(module, original).is_numeric()) {
    return {};
  }
  if (module.type_of(original) == inst.type) return original;
  if (shape_of(module, original).lanes == result.lanes) module.set(operand, original);
  return {};
}

/// Some drivers crash on OpCopyLogical, so a value that is spelt out is built in the new type.
Id simplify_logical_copy(Builder& builder, Inst& inst) {
  Module& module = builder.module;
  const Inst& source = module[Unary(inst).operand()];
  if (source.op == Op::CopyLogical) {
    const Id original = Unary(source).operand();
    if (module.type_of(original) == inst.type) return original;
    module.set(Unary(inst).operand(), original);
    return {};
  }
  if (source.op == Op::Undef || source.op == Op::ConstantNull)
    return module.intern(source.op, inst.type);
  if (!has_listed_members(module, source) &&
      !(source.op == Op::ConstantComposite && source.is_constant)) {
    return {};
  }
  for (uint32_t i = 0; i < source.count; ++i) {
    const Id from = module.type_of(source[i]);
    const Id to = member_type(module, inst.type, i);
    if (from != to && !match_logically(module, from, to)) return {};
  }
  if (!builder.context.may_grow_by(source.count)) return {};
  IdList members;
  for (uint32_t i = 0; i < source.count; ++i) {
    members.push_back(copy_as(builder, member_type(module, inst.type, i), source[i]));
  }
  return builder.emit(Op::CompositeConstruct, inst.type, members);
}

}  // namespace

bool look_through(Module& module, Id& source, IdList& path) {
  const Inst& from = module[source];
  const auto descend = [&](Id member, size_t levels) {
    source = member;
    path.erase(path.begin(), path.begin() + static_cast<ptrdiff_t>(levels));
    return true;
  };
  if (from.is_global) {
    const Id member = nameable_member(module, source, path[0].index);
    return member && descend(member, 1);
  }
  switch (from.op) {
    case Op::CompositeExtract:
      path.insert(path.begin(), Extract(from).path().begin(), Extract(from).path().end());
      return descend(Extract(from).composite(), 0);
    case Op::CompositeInsert: {
      const Insert insert(from);
      const auto [in_written, in_path] = std::ranges::mismatch(insert.path(), path);
      if (in_written == insert.path().end()) return descend(insert.object(), insert.path().size());
      return in_path != path.end() && descend(insert.composite(), 0);
    }
    case Op::CompositeConstructReplicateEXT: return descend(Unary(from).operand(), 1);
    case Op::Transpose:
      if (path.size() != 2) return false;
      std::swap(path[0], path[1]);
      return descend(Unary(from).operand(), 0);
    default:
      if (has_listed_members(module, from)) return descend(from[path[0].index], 1);
      if (!shape(module, from.type).is_vector()) return false;
      const LaneSource lane = trace_lane(module, source, path[0].index);
      if (lane.scalar) return descend(lane.scalar, 1);
      if (lane.vector == source) return false;
      path[0] = literal(lane.index);
      return descend(lane.vector, 0);
  }
}

bool match_logically(const Module& module, Id type, Id other) {
  return is_aggregate(module, type) && module.op(type) == module.op(other) &&
         member_count(module, type) == member_count(module, other);
}

Id simplify_composite(Builder& builder, Inst& inst) {
  const bool has_lanes = shape(builder.module, inst.type).is_vector();
  switch (inst.op) {
    case Op::CompositeExtract: return simplify_extract(builder, inst);
    case Op::CompositeInsert:
      return has_lanes ? rebuild_vector(builder, inst) : simplify_insert(builder, inst);
    case Op::CompositeConstruct:
      if (!has_lanes) return simplify_construct(builder, inst);
      if (const Id whole = reassembled_vector(builder, inst)) return whole;
      if (const Id column = column_of_transpose(builder, inst)) return column;
      return rebuild_vector(builder, inst);
    case Op::Dot: return dot_with_axis(builder, inst);
    case Op::VectorShuffle: return has_lanes ? rebuild_vector(builder, inst) : Id{};
    case Op::VectorExtractDynamic:
    case Op::VectorInsertDynamic: return fix_dynamic_lane(builder, inst);
    case Op::FMul: return has_lanes ? multiply_by_scalar(builder, inst) : Id{};
    case Op::Select:
      if (builder.module.op(Select(inst).if_true()) == Op::Undef) return Select(inst).if_false();
      if (builder.module.op(Select(inst).if_false()) == Op::Undef) return Select(inst).if_true();
      return has_lanes ? simplify_vector_select(builder, inst) : Id{};
    case Op::Transpose:
    case Op::VectorTimesMatrix:
    case Op::MatrixTimesVector:
    case Op::MatrixTimesMatrix: return absorb_transpose(builder, inst);
    case Op::Bitcast: return simplify_bitcast(builder.module, inst);
    case Op::CopyLogical: return simplify_logical_copy(builder, inst);
    default: return {};
  }
}

}  // namespace whittle::spirv
