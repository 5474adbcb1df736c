#include "spirv/simplify/composites.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/simplify/vectors.h"
#include "spirv/transforms/logical_copies.h"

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

/// Steps an extract's source and path one instruction further back.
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
      path.insert(path.begin(), from.operands + 1, from.operands + from.count);
      return descend(from[0], 0);
    case Op::CompositeInsert: {
      const std::span<const Id> written = from.args(2);
      const auto [in_written, in_path] = std::ranges::mismatch(written, path);
      if (in_written == written.end()) return descend(from[0], written.size());
      return in_path != path.end() && descend(from[1], 0);
    }
    case Op::CompositeConstructReplicateEXT: return descend(from[0], 1);
    case Op::Transpose:
      if (path.size() != 2) return false;
      std::swap(path[0], path[1]);
      return descend(from[0], 0);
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

Id copy_as(Builder& builder, Id type, Id value) {
  return builder.module.type_of(value) == type ? value
                                               : builder.emit(Op::CopyLogical, type, {value});
}

Id simplify_extract(Builder& builder, Inst& inst) {
  Module& module = builder.module;
  Id source = inst[0];
  if (module.op(source) == Op::Load || is_lanewise(module.op(source))) return {};
  IdList path(inst.operands + 1, inst.operands + inst.count);
  for (uint32_t step = 0; step < kMaxSteps && look_through(module, source, path); ++step) {
    if (path.empty()) return source;
  }
  if (module.op(source) == Op::CopyLogical) {
    // The two types agree in shape only if the module is valid, so each level is checked.
    Id type = module.type_of(module[source][0]);
    for (Id index : path) {
      if (index.index >= member_count(module, type).value_or(0)) return {};
      type = member_type(module, type, index.index);
    }
    if (type == inst.type || match_logically(module, type, inst.type)) {
      return copy_as(builder, inst.type, builder.extract(module[source][0], path));
    }
  }
  if (source == inst[0]) return {};
  path.insert(path.begin(), source);
  inst.literals = literals_from(1);
  module.set_operands(inst, path);
  return {};
}

Id simplify_insert(Builder& builder, const Inst& inst) {
  Module& module = builder.module;
  const Inst& object = module[inst[0]];
  const Inst& base = module[inst[1]];
  const std::span<const Id> path = inst.args(2);
  if (object.op == Op::CompositeExtract && object[0] == inst[1] &&
      std::ranges::equal(object.args(1), path)) {
    return inst[1];
  }
  if (base.op == Op::CompositeInsert && std::ranges::equal(base.args(2), path)) {
    inst.operand(1) = base[1];
    builder.module.note_edit();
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
    members.push_back(base.is_global ? constant_member(module, inst[1], i) : base[i]);
    if (!members.back()) return {};
  }
  Id& changed = members[path[0].index];
  changed = builder.insert(inst[0], changed, path.subspan(1));
  return builder.emit(Op::CompositeConstruct, inst.type, members);
}

/// The value whose members, in order, the construct lists.
Id reassembled(Builder& builder, const Inst& inst) {
  const Module& module = builder.module;
  const Inst& first = module[inst[0]];
  if (first.op != Op::CompositeExtract) return {};
  const std::span<const Id> whole = first.args().first(first.count - 1);
  for (uint32_t i = 0; i < inst.count; ++i) {
    const Inst& member = module[inst[i]];
    if (member.op != Op::CompositeExtract || member.count != first.count ||
        member.word(member.count - 1) != i ||
        !std::ranges::equal(whole, member.args().first(whole.size()))) {
      return {};
    }
  }
  Id type = module.type_of(first[0]);
  for (Id index : whole.subspan(1)) type = member_type(module, type, index.index);
  return type == inst.type ? builder.extract(first[0], whole.subspan(1)) : Id{};
}

/// The vector whose lane `column` is lane `row` of each column of the matrix. Empty if there is
/// none.
IdList common_row(Module& module, const Inst& matrix, uint32_t row) {
  IdList source;
  for (uint32_t column = 0; column < matrix.count; ++column) {
    const LaneSource lane = trace_lane(module, matrix[column], row);
    IdList path{lane.vector, literal(lane.index)};
    if (!lane.vector) {
      const Inst& scalar = module[lane.scalar];
      if (scalar.op != Op::CompositeExtract) return {};
      path.assign(scalar.operands, scalar.operands + scalar.count);
    }
    if (path.back().index != column) return {};
    path.pop_back();
    if (column > 0 && path != source) return {};
    source = path;
  }
  Id type = module.type_of(source[0]);
  for (size_t i = 1; i < source.size(); ++i) type = member_type(module, type, source[i].index);
  return is_vector(module, type) ? source : IdList();
}

Id as_transpose(Builder& builder, const Inst& inst) {
  Module& module = builder.module;
  const Id column_type = member_type(module, inst.type, 0);
  if (!shape(module, column_type).is_numeric()) return {};
  std::array<IdList, 4> sources;
  const uint32_t height = shape(module, column_type).lanes;
  for (uint32_t row = 0; row < height; ++row) {
    sources[row] = common_row(module, inst, row);
    if (sources[row].empty()) return {};
  }

  const Id row_type = vector_type(module, lane_type(module, column_type), inst.count);
  IdList rows;
  for (uint32_t row = 0; row < height; ++row) {
    const Id vector = builder.extract(sources[row][0], Operands(sources[row]).subspan(1));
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
  const auto untransposed = [&](uint32_t operand) {
    return module.op(inst[operand]) == Op::Transpose ? module[inst[operand]][0] : Id{};
  };
  if (inst.op == Op::Transpose) return untransposed(0);
  // Devices may sum the two forms in different orders.
  const Id lane = lane_type(
      module, inst.op == Op::MatrixTimesMatrix ? member_type(module, inst.type, 0) : inst.type);
  if (!builder.context.floats.permits(inst, shape(module, lane).width, kNoSignedZero)) return {};
  if (inst.op == Op::VectorTimesMatrix && untransposed(1)) {
    return builder.emit(Op::MatrixTimesVector, inst.type, {untransposed(1), inst[0]});
  }
  if (inst.op == Op::MatrixTimesVector && untransposed(0)) {
    return builder.emit(Op::VectorTimesMatrix, inst.type, {inst[1], untransposed(0)});
  }
  if (inst.op == Op::MatrixTimesMatrix && untransposed(0) && untransposed(1) &&
      module.type_of(untransposed(0)) == inst.type &&
      module.type_of(untransposed(1)) == inst.type) {
    const Id product = builder.emit(inst.op, inst.type, {untransposed(1), untransposed(0)});
    return builder.emit(Op::Transpose, inst.type, {product});
  }
  return {};
}

Id simplify_bitcast(Module& module, const Inst& inst) {
  if (module.type_of(inst[0]) == inst.type) return inst[0];
  const Inst& inner = module[inst[0]];
  if (inner.op != Op::Bitcast || !shape(module, inst.type).is_numeric() ||
      !shape(module, inner.type).is_numeric() || !shape_of(module, inner[0]).is_numeric()) {
    return {};
  }
  if (module.type_of(inner[0]) == inst.type) return inner[0];
  if (shape_of(module, inner[0]).lanes == shape(module, inst.type).lanes) {
    inst.operand(0) = inner[0];
    module.note_edit();
  }
  return {};
}

/// Some drivers crash on OpCopyLogical, so a value that is spelt out is built in the new type.
Id simplify_logical_copy(Builder& builder, const Inst& inst) {
  Module& module = builder.module;
  const Inst& source = module[inst[0]];
  if (source.op == Op::CopyLogical) {
    if (module.type_of(source[0]) == inst.type) return source[0];
    inst.operand(0) = source[0];
    builder.module.note_edit();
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

Id simplify_composite(Builder& builder, Inst& inst) {
  const bool is_lanes = shape(builder.module, inst.type).is_vector();
  switch (inst.op) {
    case Op::CompositeExtract: return simplify_extract(builder, inst);
    case Op::CompositeInsert:
      return is_lanes ? rebuild_vector(builder, inst) : simplify_insert(builder, inst);
    case Op::CompositeConstruct:
      return is_lanes ? rebuild_vector(builder, inst) : simplify_construct(builder, inst);
    case Op::VectorShuffle: return is_lanes ? rebuild_vector(builder, inst) : Id{};
    case Op::VectorExtractDynamic:
    case Op::VectorInsertDynamic: return fix_dynamic_lane(builder, inst);
    case Op::FMul: return is_lanes ? multiply_by_scalar(builder, inst) : Id{};
    case Op::Select:
      if (builder.module.op(inst[1]) == Op::Undef) return inst[2];
      if (builder.module.op(inst[2]) == Op::Undef) return inst[1];
      return is_lanes ? simplify_vector_select(builder, inst) : Id{};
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
