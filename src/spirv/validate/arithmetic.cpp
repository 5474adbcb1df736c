// What signatures.txt cannot say about arithmetic, bit and logical instructions.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

void check_dot_inputs(State& s, const Instruction& inst, const Type& vector) {
  using enum Capability;
  const bool accumulates = is_any(inst.op, Op::SDotAccSat, Op::UDotAccSat, Op::SUDotAccSat);
  const bool has_format = inst.count == (accumulates ? 4U : 3U);
  if (vector.is(kScalar)) {
    s.require(vector.width == 32 && has_format,
              "scalar operands must have 32 bits, and need a packed vector format");
    s.require(s.has(DotProductInput4x8BitPacked),
              "packed operands need the capability DotProductInput4x8BitPacked");
    return;
  }
  const bool is_4x8 = vector.is(kInteger, kVector4, kWidth8);
  s.require(s.has(DotProductInputAll) || (is_4x8 && s.has(DotProductInput4x8Bit)),
            "a product of {} needs the capability {}", vector,
            is_4x8 ? DotProductInput4x8Bit : DotProductInputAll);
  s.require(inst.type->width >= vector.width, "the result has {} bits, but needs at least {}",
            inst.type->width, vector.width);
}

}  // namespace

void check_pair_result(State& s, const Instruction& inst) {
  const Type& pair = *inst.type;
  const Type& operand = s.type_of(inst[0]);
  s.require(pair.count == 2 && *pair.members[0] == operand && *pair.members[1] == operand,
            "the result must be a struct of two members that are each {}", operand);
}

void check_float_product(State& s, const Instruction& inst) {
  s.require(inst.type->op != Op::TypeCooperativeMatrixNV,
            "only KHR cooperative matrices multiply component by component");
}

void check_derivative(State& s, const Instruction& inst) {
  s.require(inst.type->width == 32 || s.has(Extension::AMD_gpu_shader_half_float),
            "the result is {}, but a derivative has 32 bits", *inst.type);
  // glslang lets a compute shader without these capabilities take derivatives, which are then zero.
  if (s.has_any(Capability::ComputeDerivativeGroupQuadsKHR,
                Capability::ComputeDerivativeGroupLinearKHR))
    s.limit_stages(kDerivatives);
}

void check_scaled_matrix(State& s, const Instruction& inst) {
  s.require(inst.type->is(kFloat, kMatrix) || inst.type->is(kInteger | kFloat, kCooperativeMatrix),
            "the result type is {}, but must be a matrix of floats without an encoding",
            *inst.type);
}

void check_product(State& s, const Instruction& inst) {
  struct Size {
    uint32_t rows;
    uint32_t columns;
    bool operator==(const Size&) const = default;
  };
  const auto size_of = [](const Type& type, bool is_row) {
    if (type.is(kMatrix)) return Size{type.lanes, type.count};
    return is_row ? Size{1, type.lanes} : Size{type.lanes, 1};
  };
  const bool has_row_first = inst.op == Op::VectorTimesMatrix;
  const Size left = size_of(s.type_of(inst[0]), has_row_first);
  const Size right = size_of(s.type_of(inst[1]), inst.op == Op::OuterProduct);
  s.require(left.columns == right.rows,
            "the left operand has {} columns and the right one {} rows, but they must be equal",
            left.columns, right.rows);
  s.require(size_of(*inst.type, has_row_first) == Size{left.rows, right.columns},
            "the product has {} rows and {} columns, but the result type is {}", left.rows,
            right.columns, *inst.type);
}

void check_dot(State& s, const Instruction& inst) {
  s.require(inst.type->is(kFloat) ||
                (inst.type->holds(kHasBFloat16) && s.has(Capability::BFloat16DotProductKHR)),
            "the floats cannot have an encoding, but BFloat16KHR with BFloat16DotProductKHR");
}

void check_integer_dot(State& s, const Instruction& inst) {
  const Type& first = s.type_of(inst[0]);
  check_dot_inputs(s, inst, first);
  if (first.is(kScalar) || is_any(inst.op, Op::SDot, Op::SDotAccSat)) return;
  s.require(s.type_of(inst[1]).is(kUnsigned), "Vector 2 must be unsigned");
  s.require(first.is(kUnsigned) || is_any(inst.op, Op::SUDot, Op::SUDotAccSat),
            "Vector 1 must be unsigned");
}

void check_mixed_dot(State& s, const Instruction& inst) {
  using enum Capability;
  const Capability needed = s.type_of(inst[0]).holds(kHasBFloat16) ? DotProductBFloat16AccVALVE
                            : inst.type->width == 16 ? DotProductFloat16AccFloat16VALVE
                                                     : DotProductFloat16AccFloat32VALVE;
  s.require(s.has(needed), "a product of these types needs the capability {}", needed);
}

void check_bit_field(State& s, const Instruction& inst) {
  const Type& base = s.type_of(inst[0]);
  s.require(!s.is_vulkan() || base.width == 32 || s.options.allow_vulkan_32_bit_bitwise,
            "Base has {} bits, but needs 32; with maintenance9, see --allow-vulkan-32-bit-bitwise",
            base.width, Vuid{"VUID-RuntimeSpirv-None-10824"});
}

void check_select(State& s, const Instruction& inst) {
  const Type& type = *inst.type;
  const Type& condition = s.type_of(inst[0]);
  if (condition.is(kVectors) || (type.is(kVectors) && s.minor_version < 4)) {
    s.require(type.is(kVectors), "the condition is a vector, but the result is {}", type);
    return check_same_shape(s, inst, condition, type, "the condition");
  }
  if (type.is(kScalar | kVectors)) return;
  if (type.is(kPointer)) return check_pointer_result(s, inst);
  if (is_any(type.op, Op::TypeImage, Op::TypeSampler, Op::TypeSampledImage)) {
    s.require(s.has(Capability::BindlessTextureNV) || s.options.before_hlsl_legalization,
              "{} cannot be selected without the capability BindlessTextureNV", type);
    return;
  }
  s.require(is_composite(type) && type.op != Op::TypeRuntimeArray, "{} cannot be selected", type);
  s.require(s.minor_version >= 4,
            "only scalars, vectors and pointers can be selected before SPIR-V 1.4");
}

void check_expect(State& s, const Instruction& inst) {
  s.require(inst.type->is(kInteger | kBool),
            "the result type is {}, but must hold integers or Booleans", *inst.type);
}

}  // namespace whittle::spirv::validation
