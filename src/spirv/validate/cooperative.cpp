// Cooperative matrices and vectors, and the tensor layouts that address them.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

/// The operands of a cooperative matrix's type that are constants.
enum MatrixOperand : uint32_t { kMatrixScope = 1, kMatrixRows, kMatrixColumns, kMatrixUse };

std::optional<uint64_t> size_of(State& s, const Type& matrix, MatrixOperand operand) {
  return s.integer(matrix.operands[operand]);
}

void require_equal(State& s, std::initializer_list<std::optional<uint64_t>> sizes,
                   const char* name) {
  std::optional<uint64_t> known;
  for (const std::optional<uint64_t>& size : sizes) {
    if (known && size)
      s.require(*known == *size, "the operands and the result disagree on {}: {} and {}", name,
                *known, *size);
    if (size) known = size;
  }
}

const Type& signature_of(State& s, uint32_t id) {
  s.require(s.op_of(id) == Op::Function, "{} is not a function", Named{id});
  return s.type_of(id);
}

void check_workgroup_matrix(State& s, const Instruction& inst) {
  for (const uint32_t word : s.entry_points) {
    const EntryPoint entry{.function = s[s.instruction_at(word)[1]].origin};
    const std::optional<Instruction> size = find_mode(s, entry, spv::ExecutionMode::LocalSizeId);
    s.require(size || find_mode(s, entry, spv::ExecutionMode::LocalSize),
              "with the scope Workgroup, each entry point needs LocalSize or LocalSizeId");
    for (const uint32_t id : size ? size->from(2) : std::span<const uint32_t>()) {
      s.require(s[id].word < s[inst.result].word,
                "the workgroup's size {} must be declared before this type", Named{id});
    }
  }
}

uint32_t tensor_addressing_at(State& s, const Instruction& inst) {
  constexpr uint32_t kMemoryOperands = 3;
  const bool is_load = inst.op == Op::CooperativeMatrixLoadTensorNV;
  return check_memory_operands(s, inst, kMemoryOperands, s.type_of(inst[0]), kNoType,
                               is_load ? Access::kRead : Access::kWrite);
}

void check_decoder(State& s, const Instruction& inst, uint32_t id, bool makes_vector) {
  const Type& decoder = signature_of(s, id);
  const Type& result = *decoder.element;
  s.require(result.scalar == inst.type->scalar &&
                (makes_vector ? result.is(kVectors) && is_any(result.lanes, 0U, 2U, 4U, 8U)
                              : result.is(kScalar)),
            "{} returns {}, but must return {}{}", Named{id}, result, *inst.type->scalar,
            makes_vector ? ", in a vector of 2, 4 or 8" : "");
  s.require(
      decoder.count == 3 && decoder.members[0]->storage == StorageClass::PhysicalStorageBuffer,
      "{} must take a PhysicalStorageBuffer pointer and two arrays of coordinates", Named{id});
  const std::optional<uint64_t> rank = s.integer(s.type_of(inst[2]).operands[0]);
  for (const Type* coordinates : {decoder.members[1], decoder.members[2]}) {
    s.require(
        coordinates->op == Op::TypeArray && coordinates->element->is_int32() &&
            (coordinates->count == 0 || rank.value_or(coordinates->count) == coordinates->count),
        "{} must take its coordinates as arrays with a 32-bit integer for each dimension",
        Named{id});
  }
}

void check_tensor_addressing(State& s, const Instruction& inst) {
  constexpr uint32_t kView = 1, kDecoder = 2, kVectorDecoder = 4;
  uint32_t at = tensor_addressing_at(s, inst);
  const uint32_t mask = inst[at++];
  if (has_flag(mask, kView))
    s.require(value_type(s, inst[at++], "the view").op == Op::TypeTensorViewNV,
              "the view must be an OpTypeTensorViewNV");
  s.require(
      inst.op == Op::CooperativeMatrixLoadTensorNV || !has_flag(mask, kDecoder | kVectorDecoder),
      "only a load can decode");
  s.require(has_flag(mask, kDecoder) || !has_flag(mask, kVectorDecoder),
            "DecodeVectorFunc needs DecodeFunc too");
  if (has_flag(mask, kDecoder)) check_decoder(s, inst, inst[at++], false);
  if (has_flag(mask, kVectorDecoder)) check_decoder(s, inst, inst[at], true);
}

void check_combiner(State& s, const Instruction& inst) {
  const Type& combiner = signature_of(s, inst[2]);
  const Type* component = inst.type->scalar;
  s.require(combiner.element == component && combiner.count == 2 &&
                combiner.members[0] == component && combiner.members[1] == component,
            "{} must take two components and return one, each {}", Named{inst[2]}, *component);
}

void check_element_function(State& s, const Instruction& inst) {
  const Type& function = signature_of(s, inst[1]);
  const Type* component = inst.type->scalar;
  s.require(function.element == component && function.count == inst.count + 1 &&
                function.members[0]->is_int32() && function.members[1]->is_int32() &&
                function.members[2] == component,
            "{} must take a row, a column, a component and the {} further operands, and return {}",
            Named{inst[1]}, inst.count - 2, *component);
  for (uint32_t i = 2; i < inst.count; ++i) {
    const Type& given = s.type_of(inst[i]);
    const bool is_matrix = given.is(kCooperativeMatrix);
    s.require((!is_matrix || given == *inst.type) &&
                  function.members[i + 1] == (is_matrix ? component : &given),
              "the operand {} is {}, but {} takes {}", Named{inst[i]}, given, Named{inst[1]},
              *function.members[i + 1]);
  }
}

bool is_array_of_words(const Type& array) {
  return array.element->is_int32() || array.element->is(kFloat, kScalar, kWidth16 | kWidth32);
}

}  // namespace

void check_cooperative_matrix_type(State& s, const Instruction& inst) {
  const Type& component = s.type_of(inst[0]);
  Type& type = declare_type(s, inst, (component.traits & (kKinds | kWidths)) | kCooperativeMatrix,
                            kHasCooperativeMatrix);
  type.element = type.scalar = &component;
  type.width = component.width;
  add_part(s, type, component);
  s.require(!component.holds(kHasBFloat16) || s.has(Capability::BFloat16CooperativeMatrixKHR),
            "BFloat16 components need the capability BFloat16CooperativeMatrixKHR");
  s.require(!component.holds(kHasFloat8) || s.has(Capability::Float8CooperativeMatrixEXT),
            "8-bit floats need the capability Float8CooperativeMatrixEXT");
  const auto scope = static_cast<spv::Scope>(
      size_of(s, type, kMatrixScope).value_or(static_cast<uint64_t>(spv::Scope::Subgroup)));
  s.require(inst.op == Op::TypeCooperativeMatrixNV ||
                is_any(scope, spv::Scope::Workgroup, spv::Scope::Subgroup),
            "the scope must be Workgroup or Subgroup", Vuid{"Scope-12243"});
  if (scope == spv::Scope::Workgroup && !std::exchange(s.has_workgroup_matrix, true))
    s.check_later(check_workgroup_matrix);
}

void check_matrix_access(State& s, const Instruction& inst) {
  using enum StorageClass;
  const Type& pointer = s.type_of(inst[0]);
  s.require(is_any(pointer.storage, Workgroup, StorageBuffer, PhysicalStorageBuffer) ||
                (!s.is_vulkan() && inst.op <= Op::CooperativeMatrixStoreKHR),
            "the pointer leads into {}, but must lead into Workgroup or a storage buffer",
            pointer.storage, Vuid{"Pointer-08973"});
  if (is_any(inst.op, Op::CooperativeMatrixLoadTensorNV, Op::CooperativeMatrixStoreTensorNV))
    return s.check_later(check_tensor_addressing);
  s.require(pointer.is_untyped_pointer() || pointer.element->is(kNumber, kScalar | kVectors),
            "the pointer points to {}, but must point to numbers", *pointer.element);
  const bool is_load = inst.result != 0;
  const uint32_t stride = is_load ? 2 : 3;
  if (inst.count == stride)
    s.require(s.integer(inst[stride - 1]).value_or(2) > 1,
              "a row-major or column-major layout needs a stride");
  if (inst.count > stride + 1)
    check_memory_operands(s, inst, stride + 1, pointer, kNoType,
                          is_load ? Access::kRead : Access::kWrite);
}

void check_multiply_add(State& s, const Instruction& inst) {
  const Type& a = s.type_of(inst[0]);
  const Type& b = s.type_of(inst[1]);
  const Type& c = s.type_of(inst[2]);
  const Type& d = *inst.type;
  const Op needed = inst.op == Op::CooperativeMatrixMulAddKHR ? Op::TypeCooperativeMatrixKHR
                                                              : Op::TypeCooperativeMatrixNV;
  s.require(a.op == needed && b.op == needed && c.op == needed && d.op == needed,
            "the operands and the result must each be an {}", needed);
  require_equal(s,
                {size_of(s, a, kMatrixScope), size_of(s, b, kMatrixScope),
                 size_of(s, c, kMatrixScope), size_of(s, d, kMatrixScope)},
                "the scope");
  require_equal(
      s, {size_of(s, a, kMatrixRows), size_of(s, c, kMatrixRows), size_of(s, d, kMatrixRows)}, "M");
  require_equal(
      s,
      {size_of(s, b, kMatrixColumns), size_of(s, c, kMatrixColumns), size_of(s, d, kMatrixColumns)},
      "N");
  require_equal(s, {size_of(s, a, kMatrixColumns), size_of(s, b, kMatrixRows)}, "K");
  if (needed == Op::TypeCooperativeMatrixNV) return;
  require_equal(s, {0, size_of(s, a, kMatrixUse)}, "the use of A");
  require_equal(s, {1, size_of(s, b, kMatrixUse)}, "the use of B");
  require_equal(s, {2, size_of(s, c, kMatrixUse), size_of(s, d, kMatrixUse)}, "the use of C");
}

void check_matrix_conversion(State& s, const Instruction& inst) {
  const Type& from = s.type_of(inst[0]);
  s.require(from.scalar == inst.type->scalar || (from.is(kInteger) && inst.type->is(kInteger)),
            "the components can change only in signedness");
  s.require(inst.op == Op::CooperativeMatrixTransposeNV ||
                from.operands[kMatrixUse] != inst.type->operands[kMatrixUse] ||
                s.has(Capability::CooperativeMatrixConversionsNV),
            "it must convert an accumulator to or from A or B");
  check_same_shape(s, inst, from, *inst.type, "the matrix");
}

void check_vector_access(State& s, const Instruction& inst) {
  const bool is_load = inst.result != 0;
  const uint32_t at = is_load ? 2 : 3;
  if (inst.count > at)
    check_memory_operands(s, inst, at, s.type_of(inst[0]), kNoType,
                          is_load ? Access::kRead : Access::kWrite);
}

void check_matrix_reduction(State& s, const Instruction& inst) {
  constexpr uint32_t kByRow = 1, kByColumn = 2, kByQuad = 4;
  const Type& from = s.type_of(inst[0]);
  const uint32_t way = inst[1];
  s.require(way >= kByRow && way <= kByQuad, "it must reduce by Row, Column, both, or 2x2");
  for (const MatrixOperand axis : {kMatrixRows, kMatrixColumns}) {
    std::optional<uint64_t> size = size_of(s, from, axis);
    if (size && way == kByQuad) {
      s.require(*size % 2 == 0, "only a matrix of even size can be reduced by 2x2");
      *size /= 2;
    }
    if (way == kByQuad || way == (axis == kMatrixRows ? kByRow : kByColumn)) {
      require_equal(s, {size, size_of(s, *inst.type, axis)},
                    axis == kMatrixRows ? "the rows" : "the columns");
    }
  }
  s.check_later(check_combiner);
}

void check_per_element(State& s, const Instruction& /*inst*/) {
  s.check_later(check_element_function);
}

void check_tensor_layout_type(State& s, const Instruction& inst) {
  constexpr uint64_t kMostDimensions = 5;
  check_opaque_type(s, inst);
  const std::optional<uint64_t> rank = s.integer(inst[0]);
  s.require(rank.value_or(1) - 1 < kMostDimensions, "a tensor has 1 to {} dimensions",
            kMostDimensions);
  if (inst.op == Op::TypeTensorLayoutNV) {
    s.require(
        find_enumerant(OperandKind::TensorClampMode, s.integer(inst[1]).value_or(0)) != nullptr,
        "the clamp mode is unknown");
    return;
  }
  const std::span order = inst.from(2);
  s.require(order.size() <= kMostDimensions && rank.value_or(order.size()) == order.size(),
            "the permutation needs a number for each dimension");
  uint32_t seen = 0;
  for (const uint32_t id : order) {
    const std::optional<uint64_t> axis = s.integer(id);
    if (!axis) continue;
    s.require(*axis < order.size() && (seen >> *axis & 1) == 0,
              "the permutation must have each dimension once");
    seen |= 1U << *axis;
  }
}

void check_tensor_dimensions(State& s, const Instruction& inst) {
  const std::optional<uint64_t> rank = s.integer(inst.type->operands[0]);
  const uint32_t each = inst.op == Op::TensorLayoutSliceNV ? 2 : 1;
  s.require(!rank || inst.count - 1 == *rank * each,
            "it needs {} numbers for each of the tensor's {} dimensions", each, rank.value_or(0));
}

void check_vector_product(State& s, const Instruction& inst) {
  const uint32_t rows = inst.op == Op::CooperativeVectorMatrixMulNV ? 5 : 8;
  const auto lanes = [](const Type& type) {
    return type.lanes != 0 ? std::optional<uint64_t>(type.lanes) : std::nullopt;
  };
  require_equal(s, {lanes(*inst.type), s.integer(inst[rows])}, "M");
  // The packed interpretations hold four numbers in each component.
  if (s.integer(inst[1]).value_or(UINT64_MAX) <=
      static_cast<uint64_t>(spv::ComponentType::UnsignedInt64NV)) {
    require_equal(s, {lanes(s.type_of(inst[0])), s.integer(inst[rows + 1])}, "K");
  }
}

void check_array_cast(State& s, const Instruction& inst) {
  const Type& from = s.type_of(inst[0]);
  const Type& to = *inst.type;
  s.require(is_array_of_words(from) && is_array_of_words(to),
            "the arrays must hold 32-bit integers, or 16- or 32-bit floats");
  if (inst.op == Op::ExtractSubArrayQCOM) {
    s.require(from.element == to.element, "the result must have the source's element type");
  } else if (from.count != 0 && to.count != 0) {
    require_equal(
        s, {uint64_t{from.count} * from.element->width, uint64_t{to.count} * to.element->width},
        "the number of bits");
  }
}

void check_matrix_as_array(State& s, const Instruction& inst) {
  constexpr uint64_t kLineBits = 256;
  const bool makes_matrix = inst.op == Op::CompositeConstructCoopMatQCOM;
  const Type& matrix = makes_matrix ? *inst.type : s.type_of(inst[0]);
  const Type& array = makes_matrix ? s.type_of(inst[0]) : *inst.type;
  const std::optional<uint64_t> use = size_of(s, matrix, kMatrixUse);
  if (!use) return;
  const bool is_factor =
      *use != static_cast<uint64_t>(spv::CooperativeMatrixUse::MatrixAccumulatorKHR);
  s.require(
      matrix.is(kFloat, kWidth16 | kWidth32) || matrix.is(kInteger, is_factor ? kWidth8 : kWidth32),
      "the matrix must hold 16- or 32-bit floats, or {}-bit integers", is_factor ? 8 : 32);
  s.require(array.element == matrix.scalar || array.element->is(kUnsigned, kScalar, kWidth32),
            "the array must hold the matrix's components, or 32-bit unsigned integers");
  const bool is_b = *use == static_cast<uint64_t>(spv::CooperativeMatrixUse::MatrixBKHR);
  std::optional<uint64_t> bits = size_of(s, matrix, is_b ? kMatrixRows : kMatrixColumns);
  if (bits) *bits *= matrix.width;
  require_equal(s,
                {bits, is_factor ? std::optional(kLineBits) : std::nullopt,
                 array.count != 0 ? std::optional(uint64_t{array.count} * array.element->width)
                                  : std::nullopt},
                "the bits in a line");
}

}  // namespace whittle::spirv::validation
