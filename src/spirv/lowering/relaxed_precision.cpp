#include "spirv/lowering/relaxed_precision.h"

#include "spirv/ir/debug_info.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;

/// Of a float scalar, vector or matrix; otherwise zero.
uint32_t float_width(const Module& module, Id type) {
  const Shape part =
      shape(module, module.op(type) == Op::TypeMatrix ? MatrixType(module[type]).column() : type);
  return part.scalar == Scalar::Float ? part.width : 0;
}

bool only_moves_lanes(Op op) {
  using enum Op;
  return is_one_of(op, CompositeConstruct, CompositeExtract, CompositeInsert, VectorShuffle,
                   VectorExtractDynamic, VectorInsertDynamic, CopyObject, Transpose, Phi);
}

bool is_linear_algebra(Op op) {
  using enum Op;
  return is_one_of(op, Dot, VectorTimesScalar, MatrixTimesScalar, VectorTimesMatrix,
                   MatrixTimesVector, MatrixTimesMatrix, OuterProduct, GlslDeterminant,
                   GlslMatrixInverse, GlslLength, GlslDistance, GlslCross, GlslNormalize,
                   GlslFaceForward, GlslReflect, GlslRefract);
}

/// Whether the instruction means the same for floats of any width.
bool has_any_width(Op op) {
  if (op == Op::QuantizeToF16) return false;
  return op == Op::Select || op == Op::GlslLdexp || is_linear_algebra(op) || only_moves_lanes(op) ||
         is_one_of(info(op).signature, Signature::Float, Signature::FloatCompare,
                   Signature::IntToFloat);
}

bool works_on_32_bits(const Module& module, const Inst& inst) {
  const bool compares = info(inst.op).signature == Signature::FloatCompare;
  return float_width(module, compares ? module.type_of(Binary(inst).left()) : inst.type) == 32;
}

/// Gives the chosen instructions of a function 16-bit types, and converts what flows between them
/// and the others.
class HalfConverter {
 public:
  HalfConverter(Module& module, const Function& function)
      : module_(module), function_(function), wide_types_(module), converted_(module) {}

  void run() {
    for (Id id : module_.list(function_.body)) {
      if (is_chosen(module_[id])) wide_types_[id] = module_.type_of(id);
    }
    if (wide_types_.empty()) return;
    for (Id id : wide_types_.keys()) module_[id].type = half_type(module_.type_of(id));
    const std::vector<Id> wide_users = find_wide_users();
    for (Id id : wide_types_.keys()) {
      module_[id].for_each_id([&](Id& operand) {
        if (float_width(module_, module_.type_of(operand)) == 32) operand = narrow(operand);
      });
    }
    for (Id id : wide_types_.keys()) {
      if (Id* wide = converted_.find(id)) *wide = convert(after(id), id, wide_types_[id]);
    }
    for (Id id : wide_users) {
      module_[id].for_each_id([&](Id& operand) {
        if (!is_narrowed(operand)) return;
        if (!converted_.contains(operand)) return erase(module_, id);
        operand = converted_[operand];
      });
    }
  }

 private:
  /// A chosen comparison keeps its type.
  bool is_narrowed(Id id) const {
    return wide_types_.contains(id) && wide_types_.get(id) != module_.type_of(id);
  }

  /// Finds the other instructions that use a narrowed value, and reserves its conversion. Debug
  /// information does not earn a conversion, and goes if nothing else needs one.
  std::vector<Id> find_wide_users() {
    std::vector<Id> users;
    for (Id id : module_.list(function_.body)) {
      if (wide_types_.contains(id)) continue;
      module_[id].for_each_id([&](Id operand) {
        if (!is_narrowed(operand)) return;
        if (users.empty() || users.back() != id) users.push_back(id);
        if (!describes_source(module_, module_[id])) converted_[operand] = {};
      });
    }
    return users;
  }

  /// An instruction that only moves lanes needs no mark if all its floats are already halves.
  bool is_chosen(const Inst& inst) const {
    const bool is_relaxed = has_trait(module_, inst, kRelaxedPrecision);
    if (is_relaxed ? !has_any_width(inst.op) : !only_moves_lanes(inst.op)) return false;
    if (!works_on_32_bits(module_, inst)) return false;
    bool is_plain = true;
    bool has_half = false;
    bool has_full = false;
    inst.for_each_id([&](Id operand) {
      const Id type = module_.type_of(operand);
      const uint32_t width = float_width(module_, type);
      is_plain &= width == 32 || (width == 0 && shape(module_, type).is_numeric());
      if (width == 32) (wide_types_.contains(operand) ? has_half : has_full) = true;
    });
    return is_plain && (is_relaxed || (has_half && !has_full));
  }

  Id half_type(Id type) {
    if (float_width(module_, type) != 32) return type;
    if (module_.op(type) == Op::TypeMatrix) {
      const MatrixType matrix(module_[type]);
      return module_.intern(Op::TypeMatrix, {},
                            {half_type(matrix.column()), literal(matrix.columns())},
                            literals_from(1));
    }
    if (!half_) {
      add_capability(module_, spv::Capability::Float16);
      half_ = module_.intern(Op::TypeFloat, {}, {literal(16)}, literals_from(0));
    }
    return vector_type(module_, half_, shape(module_, type).lanes);
  }

  Id after(Id value) const {
    return module_.next(module_.op(value) == Op::Phi ? last_phi(module_, value) : value);
  }

  Id narrow(Id value) {
    const Inst& inst = module_[value];
    const Id type = half_type(inst.type);
    if (inst.op == Op::Undef) return make_undef(module_, type);
    if (inst.is_constant && shape(module_, type).is_numeric()) {
      Lanes lanes{};
      for (uint32_t i = 0; i < shape(module_, type).lanes; ++i) {
        lanes[i] = encode_float(decode_float(constant_lane(module_, value, i), 32), 16);
      }
      return make_constant(module_, type, lanes);
    }
    if (inst.is_global) return convert(module_.next(function_.body), value, type);
    Id& half = converted_[value];
    const Id definition = inst.op == Op::FunctionParameter ? function_.body : value;
    if (!half) half = convert(after(definition), value, type);
    return half;
  }

  Id convert(Id position, Id value, Id type) {
    const Emitter emit{module_, position};
    if (module_.op(type) != Op::TypeMatrix) return emit(Op::FConvert, type, {value});
    const MatrixType matrix(module_[type]);
    IdList columns;
    for (uint32_t i = 0; i < matrix.columns(); ++i) {
      columns.push_back(convert(position, emit.extract(value, i), matrix.column()));
    }
    return emit(Op::CompositeConstruct, type, columns);
  }

  Module& module_;
  const Function& function_;
  Id half_;
  SideTable<Id> wide_types_;  ///< The type that each chosen instruction had.
  SideTable<Id> converted_;   ///< A value in its other width.
};

}  // namespace

void relax_float_operations(Module& module) {
  if (module.declares(spv::Capability::Kernel)) return;
  for_each_in_bodies(module, [&](Id id, const Inst& inst) {
    const bool fetches = inst.op == Op::Load || name(inst.op).starts_with("Image");
    const bool computes = has_any_width(inst.op) || inst.op == Op::FConvert;
    if (info(inst.op).has_type && (fetches || computes) && works_on_32_bits(module, inst) &&
        !has_trait(module, inst, kRelaxedPrecision)) {
      decorate(module, id, Decoration::RelaxedPrecision);
    }
  });
}

bool convert_relaxed_to_half(Module& module) {
  if ((module.traits_seen & kRelaxedPrecision) == 0) return false;
  for (const Function& function : module.functions) {
    if (!function.keeps_blocks) HalfConverter(module, function).run();
  }
  // Many instructions share a list of decorations, so each list is filtered once.
  SideTable<Id> filtered(module);
  for_each_instruction(module, [&](Id id, Inst& inst) {
    if (!has_trait(module, inst, kRelaxedPrecision)) return;
    const Id list = inst.decorations;
    if (!filtered.contains(list)) {
      remove_decoration(module, id, Decoration::RelaxedPrecision);
      filtered[list] = inst.decorations;
    }
    inst.decorations = filtered[list];
  });
  // With the Float16 capability, 16-bit floats are no longer for storage only.
  for (Id id : module.list(Section::Globals)) {
    if (defines_type(module.op(id))) derive_shape(module, id);
  }
  return true;
}

}  // namespace whittle::spirv
