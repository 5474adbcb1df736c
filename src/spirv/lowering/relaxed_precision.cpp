#include "spirv/lowering/relaxed_precision.h"

#include "spirv/analysis/users.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/regions.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;

/// Of a float scalar, vector or matrix; otherwise zero.
uint32_t float_width(const Module& module, Id type) {
  const Shape part = shape(module, module.op(type) == Op::TypeMatrix ? MatrixType(module[type]).column() : type);
  return part.scalar == Scalar::Float ? part.width : 0;
}

bool only_moves_lanes(Op op) {
  switch (op) {
    case Op::CompositeConstruct:
    case Op::CompositeExtract:
    case Op::CompositeInsert:
    case Op::VectorShuffle:
    case Op::VectorExtractDynamic:
    case Op::VectorInsertDynamic:
    case Op::CopyObject:
    case Op::Transpose:
    case Op::Phi: return true;
    default: return false;
  }
}

/// Whether the instruction means the same for floats of any width.
bool has_any_width(Op op) {
  switch (op) {
    case Op::Select:
    case Op::Dot:
    case Op::VectorTimesScalar:
    case Op::MatrixTimesScalar:
    case Op::VectorTimesMatrix:
    case Op::MatrixTimesVector:
    case Op::MatrixTimesMatrix:
    case Op::OuterProduct:
    case Op::GlslDeterminant:
    case Op::GlslMatrixInverse:
    case Op::GlslLdexp:
    case Op::GlslLength:
    case Op::GlslDistance:
    case Op::GlslCross:
    case Op::GlslNormalize:
    case Op::GlslFaceForward:
    case Op::GlslReflect:
    case Op::GlslRefract: return true;
    case Op::QuantizeToF16: return false;
    default: break;
  }
  const Signature signature = info(op).signature;
  return signature == Signature::Float || signature == Signature::FloatCompare ||
         signature == Signature::IntToFloat || only_moves_lanes(op);
}

bool works_on_32_bits(const Module& module, const Inst& inst) {
  const bool compares = info(inst.op).signature == Signature::FloatCompare;
  return float_width(module, compares ? module.type_of(Binary(inst).left()) : inst.type) == 32;
}

class HalfConverter {
 public:
  explicit HalfConverter(Module& module) : module_(module), halves_(module.id_limit()) {}

  void run(const Function& function) {
    std::vector<Id> chosen;
    for (Id id : module_.list(function.body)) {
      if (id.index >= halves_.size() || !is_chosen(module_[id])) continue;
      chosen.push_back(id);
      const Id half = halves_[id.index] = module_.insert_before(id, module_.clone(id));
      module_[half].type = half_type(module_.type_of(id));
    }
    // A phi's operand may come later than the phi, so the operands wait until all twins exist.
    for (Id id : chosen) module_.unlink(id);
    for (Id id : chosen) {
      module_[halves_[id.index]].for_each_id([&](Id& operand) {
        if (float_width(module_, module_.type_of(operand)) == 32)
          operand = narrow(operand, function);
      });
    }
    for (Id id : chosen) {
      const Id half = halves_[id.index];
      const Id type = module_.type_of(id);
      const Id wide = type == module_.type_of(half) ? half : convert(after(half), half, type);
      module_[id].op = Op::Forward;
      module_[id].link() = wide;
    }
  }

  const std::vector<Id>& conversions() const { return conversions_; }

 private:
  bool is_chosen(const Inst& inst) const {
    if (!has_any_width(inst.op) || !works_on_32_bits(module_, inst)) return false;
    bool is_plain = true;
    bool has_half = false;
    bool has_full = false;
    inst.for_each_id([&](Id operand) {
      const Id type = module_.type_of(operand);
      const uint32_t width = float_width(module_, type);
      is_plain &= width == 32 || (width == 0 && shape(module_, type).is_numeric());
      if (width == 32) (halves_[operand.index] ? has_half : has_full) = true;
    });
    return is_plain && (has_trait(module_, inst, kRelaxedPrecision) ||
                        (only_moves_lanes(inst.op) && has_half && !has_full));
  }

  Id half_type(Id type) {
    if (float_width(module_, type) != 32) return type;
    if (module_.op(type) == Op::TypeMatrix) {
      const MatrixType matrix(module_[type]);
return module_.intern(Op::TypeMatrix, {}, {half_type(matrix.column()), literal(matrix.columns())},
                            literals_from(1));
    }
    add_capability(module_, spv::Capability::Float16);
    const Id half = module_.intern(Op::TypeFloat, {}, {literal(16)}, literals_from(0));
    return vector_type(module_, half, shape(module_, type).lanes);
  }

  Id after(Id value) const {
    return module_.next(module_.op(value) == Op::Phi ? last_phi(module_, value) : value);
  }

  Id narrow(Id value, const Function& function) {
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
    if (inst.is_global) return convert(module_.next(function.body), value, type);
    Id& half = halves_[value.index];
    if (!half)
      half = convert(after(inst.op == Op::FunctionParameter ? function.body : value), value, type);
    return half;
  }

  Id convert(Id position, Id value, Id type) {
    const Emitter emit{module_, position};
    if (module_.op(type) != Op::TypeMatrix) {
      return conversions_.emplace_back(emit(Op::FConvert, type, {value}));
    }
    IdList columns;
    for (uint32_t i = 0; i < *member_count(module_, type); ++i) {
      const Id column = conversions_.emplace_back(emit.extract(value, i));
      columns.push_back(convert(position, column, element_type(module_, type)));
    }
    return conversions_.emplace_back(emit(Op::CompositeConstruct, type, columns));
  }

  Module& module_;
  std::vector<Id> halves_;
  std::vector<Id> conversions_;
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

void convert_relaxed_to_half(Module& module) {
  HalfConverter converter(module);
  for (const Function& function : module.functions) {
    if (!function.is_graph) converter.run(function);
  }
  erase_unused(module, converter.conversions());
  for_each_instruction(module, [&](Id id, const Inst& inst) {
    remove_decoration(module, id, Decoration::RelaxedPrecision);
    // With the capability, 16-bit floats are no longer for storage only.
    if (info(inst.op).category == Category::Type && inst.op != Op::TypeForwardPointer) {
      derive_shape(module, id);
    }
  });
  finish_edits(module);
}

}  // namespace whittle::spirv
