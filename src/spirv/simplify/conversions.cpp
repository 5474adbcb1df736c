#include "spirv/simplify/conversions.h"

#include "spirv/ir/constants.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

/// If `value` only gives an integer the other signedness, that integer.
Id before_sign_change(const Module& module, Id value) {
  const Inst& cast = module[value];
  if (cast.op != Op::Bitcast || cast.decorations) return {};
  const Shape type = shape(module, cast.type);
  const Id source = Unary(cast).operand();
  return type.scalar == Scalar::Int && shape_of(module, source).same_bits(type) ? source : Id{};
}

/// The same bits in `type`, if that takes no instruction.
Id retyped_for_free(Module& module, Id value, Id type) {
  if (!module[value].is_constant) {
    const Id source = before_sign_change(module, value);
    return source && module.type_of(source) == type ? source : Id{};
  }
  Lanes lanes{};
  for (uint32_t lane = 0; lane < shape(module, type).lanes; ++lane) {
    lanes[lane] = constant_lane(module, value, lane);
  }
  return make_constant(module, type, lanes);
}

/// An instruction that ignores signedness, on its operands as they are in `operand_type`.
Id redo_in_type(Builder& builder, const Inst& inst, Id operand_type, Id result_type) {
  Module& module = builder.module;
  IdList operands(inst.args());
  const uint32_t first = inst.op == Op::Select ? 1 : 0;
  const uint32_t end = inst.op == Op::ShiftLeftLogical ? 1 : inst.count;
  const std::span<Id> integers(operands.data() + first, end - first);
  const auto is_free = [&](Id id) {
    return module[id].is_constant || before_sign_change(module, id);
  };
  if (!std::ranges::all_of(integers, is_free)) return {};
  for (Id& operand : integers) {
    operand = retyped_for_free(module, operand, operand_type);
    if (!operand) return {};
  }
  return builder.emit(inst.op, result_type, operands);
}

Id simplify_sign_change(Builder& builder, const Inst& cast) {
  const Module& module = builder.module;
  const Inst& source = module[Unary(cast).operand()];
  const Shape type = shape(module, cast.type);
  if (!is_one_of(source.op, Op::IAdd, Op::ISub, Op::IMul, Op::BitwiseAnd, Op::BitwiseOr,
                 Op::BitwiseXor, Op::Not, Op::ShiftLeftLogical, Op::Select) ||
      source.decorations || cast.decorations || type.scalar != Scalar::Int ||
      !shape(module, source.type).same_bits(type)) {
    return {};
  }
  return redo_in_type(builder, source, cast.type, cast.type);
}

/// Whether `value` can be cut to `width` bits and extended again without a change.
bool fits_in(Builder& builder, Id value, uint32_t width, bool is_signed) {
  const core::KnownBits room = core::KnownBits::anything(width);
  for (uint32_t lane = 0; lane < shape_of(builder.module, value).lanes; ++lane) {
    const core::KnownBits known = builder.bits.of(value, lane);
    if (is_signed ? known.signed_low < room.signed_low || known.signed_high > room.signed_high
                  : known.high > room.high) {
      return false;
    }
  }
  return true;
}

Id join_resizes(Builder& builder, const Inst& outer) {
  const Module& module = builder.module;
  const Inst& inner = module[Unary(outer).operand()];
  if (inner.op != outer.op || inner.decorations || outer.decorations) return {};
  const Id source = Unary(inner).operand();
  const Shape from = shape_of(module, source);
  const Shape between = shape(module, inner.type);
  const Shape to = shape(module, outer.type);
  if (!from.is_numeric() || !between.is_numeric() || !to.is_numeric() || from.is_storage_only) {
    return {};
  }
  if (outer.op == Op::FConvert) {
    // Widening is exact, but may have to flush a denormal.
    const FloatControls& floats = builder.context.floats;
    const bool is_undone = module.type_of(source) == outer.type && between.width > from.width &&
                           floats.permits(outer, from.width, kNoFlush);
    return is_undone ? source : Id{};
  }
  const bool loses_bits = between.width < from.width && between.width < to.width;
  if (loses_bits && !fits_in(builder, source, between.width, outer.op == Op::SConvert)) return {};
  // Translators go by the operand's own signedness where they extend it.
  if (from.is_signed != between.is_signed) return {};
  return builder.emit(from.width == to.width ? Op::Bitcast : outer.op, outer.type, {source});
}

/// A number that is not negative converts alike with either signedness.
Id convert_without_sign_change(Builder& builder, const Inst& inst) {
  const Module& module = builder.module;
  const Id source = before_sign_change(module, Unary(inst).operand());
  if (!source) return {};
  const Shape type = shape_of(module, source);
  if (!fits_in(builder, source, type.width - 1, /*is_signed=*/false)) return {};
  return builder.emit(type.is_signed ? Op::ConvertSToF : Op::ConvertUToF, inst.type, {source});
}

}  // namespace

void match_constant_to_operand(Module& module, const Inst& inst) {
  const Id type = module.type_of(Binary(inst).left());
  const Id& constant = Binary(inst).right();
  if (shape(module, type).is_numeric() && inst.type == type) {
    module.set(constant, retyped_for_free(module, constant, type));
  }
}

void skip_sign_changes_of_indices(Module& module, const Inst& chain) {
  for (const Id& index : chain.indices()) {
    const Id source = before_sign_change(module, index);
    // With a physical pointer an index may be negative, which translators tell by its type.
    if (source && !module.is_kernel &&
        storage_class(module, chain.type) != spv::StorageClass::PhysicalStorageBuffer) {
      module.set(index, source);
    }
  }
}

Id simplify_conversion(Builder& builder, Inst& inst) {
  Module& module = builder.module;
  switch (inst.op) {
    case Op::Bitcast: return simplify_sign_change(builder, inst);
    case Op::UConvert:
    case Op::SConvert:
    case Op::FConvert: return join_resizes(builder, inst);
    case Op::ConvertSToF:
    case Op::ConvertUToF: return convert_without_sign_change(builder, inst);
    case Op::IEqual:
    case Op::INotEqual: {
      const Id source = before_sign_change(module, Binary(inst).left());
      if (!source || inst.decorations) return {};
      return redo_in_type(builder, inst, module.type_of(source), inst.type);
    }
    case Op::ShiftLeftLogical:
    case Op::ShiftRightLogical:
    case Op::ShiftRightArithmetic: {
      // The distance counts as unsigned, and some translators take it only so.
      const Id source = before_sign_change(module, Binary(inst).right());
      if (source && !shape_of(module, source).is_signed) module.set(Binary(inst).right(), source);
      return {};
    }
    default: return {};
  }
}

}  // namespace whittle::spirv
