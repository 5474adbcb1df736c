#include "check/types.h"

#include <algorithm>

#include "support/error.h"

namespace whittle::check {
namespace {

using spv::Decoration;
using spv::Op;

constexpr int kMaxTypeDepth = 255;
constexpr uint64_t kMaxBlockBytes = 32 << 20;
constexpr size_t kMaxVisits = 32 << 20;
constexpr uint32_t kMaxLocations = 128;

/// A run-time array has an element for each invocation of four large workgroups, unless the
/// elements are so large that this would slow every round.
constexpr uint32_t kRuntimeElements = 4096;
constexpr uint32_t kRuntimeBytes = 128 << 10;

/// The number of elements, columns or components of a type that is not a run-time array.
uint32_t length_of(const Module& module, const Instruction& type) {
  return type.op == Op::OpTypeArray ? module.constant(type.operand(1)) : type.operand(1);
}

/// A struct member's decorations, which hold for the matrices within it.
struct MatrixLayout {
  uint32_t stride = 0;
  bool row_major = false;
};

class FieldCollector {
 public:
  FieldCollector(const Module& module, const AddressTarget& address_target)
      : module_(module), address_target_(address_target) {}

  void visit(const Instruction& type, uint64_t offset, MatrixLayout matrix, int depth) {
    if (depth > kMaxTypeDepth || offset > kMaxBlockBytes || ++visits_ > kMaxVisits) {
      throw Error("a buffer is larger than 32 MiB or nested too deeply");
    }
    switch (type.op) {
      case Op::OpTypeStruct: visit_members(type, offset, depth); break;
      case Op::OpTypeArray:
      case Op::OpTypeRuntimeArray: visit_elements(type, offset, matrix, depth); break;
      case Op::OpTypeMatrix: visit_matrix(type, offset, matrix, depth); break;
      case Op::OpTypeVector:
        visit_vector(type, offset, scalar_of(element_type(module_, type)).bytes, depth);
        break;
      case Op::OpTypePointer:
        add(offset, {Kind::kAddress, sizeof(uint64_t)}, address_target_(type.operand(1)));
        break;
      case Op::OpTypeUntypedPointerKHR:
        throw Error("buffer addresses without a pointee type are not supported");
      default: add(offset, scalar_of(type), 0);
    }
  }

  std::vector<Field> fields;

 private:
  void add(uint64_t offset, Scalar scalar, uint16_t target) {
    fields.push_back({static_cast<uint32_t>(offset), scalar, target});
  }

  void visit_members(const Instruction& type, uint64_t offset, int depth) {
    for (uint32_t member = 0; member < type.operands.size(); ++member) {
      const auto decoration = [&](Decoration kind) {
        return module_.decoration(type.result, kind, member);
      };
      const MatrixLayout matrix = {.stride = decoration(Decoration::MatrixStride).value_or(0),
                                   .row_major = decoration(Decoration::RowMajor).has_value()};
      visit(module_.definition(type.operand(member)),
            offset + decoration(Decoration::Offset).value_or(0), matrix, depth + 1);
    }
  }

  void visit_elements(const Instruction& type, uint64_t offset, MatrixLayout matrix, int depth) {
    const uint32_t stride = module_.decoration(type.result, Decoration::ArrayStride).value_or(0);
    if (stride == 0) throw Error("an array in a buffer has no ArrayStride");
    const uint32_t length = type.op == Op::OpTypeArray
                                ? length_of(module_, type)
                                : std::clamp(kRuntimeBytes / stride, 1U, kRuntimeElements);
    const Instruction& element = element_type(module_, type);
    for (uint64_t i = 0; i < length; ++i) visit(element, offset + i * stride, matrix, depth + 1);
  }

  void visit_matrix(const Instruction& type, uint64_t offset, MatrixLayout matrix, int depth) {
    const Instruction& column = element_type(module_, type);
    const uint32_t bytes = scalar_of(element_type(module_, column)).bytes;
    const uint32_t column_step = matrix.row_major ? bytes : matrix.stride;
    const uint32_t row_step = matrix.row_major ? matrix.stride : bytes;
    for (uint64_t i = 0; i < length_of(module_, type); ++i) {
      visit_vector(column, offset + i * column_step, row_step, depth);
    }
  }

  void visit_vector(const Instruction& type, uint64_t offset, uint32_t step, int depth) {
    const Instruction& component = element_type(module_, type);
    const uint32_t length = length_of(module_, type);
    if (length == 0) throw Error("a vector has no components");
    for (uint64_t i = 0; i < length; ++i) visit(component, offset + i * step, {}, depth + 1);
  }

  const Module& module_;
  const AddressTarget& address_target_;
  size_t visits_ = 0;
};

/// Returns the location after the last one that the type occupies.
uint32_t collect_slots(const Module& module, const Instruction& type, Slot at, int depth,
                       std::vector<Slot>& slots) {
  if (depth > kMaxTypeDepth || at.location > kMaxLocations || slots.size() > 4 * kMaxLocations) {
    throw Error("a stage's inputs or outputs take more than 128 locations");
  }
  if (type.op == Op::OpTypeStruct) {
    if (type.operands.empty()) throw Error("a stage's input or output is an empty struct");
    for (uint32_t member = 0; member < type.operands.size(); ++member) {
      at.location =
          module.decoration(type.result, Decoration::Location, member).value_or(at.location);
      at.component = module.decoration(type.result, Decoration::Component, member).value_or(0);
      at.location =
          collect_slots(module, module.definition(type.operand(member)), at, depth + 1, slots);
    }
    return at.location;
  }
  if (type.op == Op::OpTypeArray || type.op == Op::OpTypeMatrix) {
    for (uint32_t i = 0, length = std::max(1U, length_of(module, type)); i < length; ++i) {
      at.location = collect_slots(module, element_type(module, type), at, depth + 1, slots);
    }
    return at.location;
  }
  const bool is_vector = type.op == Op::OpTypeVector;
  at.scalar = scalar_of(is_vector ? element_type(module, type) : type);
  at.count = is_vector ? length_of(module, type) : 1;
  const uint32_t width = at.scalar.bytes == sizeof(double) ? 2 : 1;
  if (width == 2 && at.count > 2) {
    slots.push_back({at.location++, at.component, at.scalar, 2});
    at.count -= 2;
  }
  if (at.count == 0 || at.count > 4 / width || at.component > 4 - width * at.count) {
    throw Error("a stage's input or output does not fit its location");
  }
  slots.push_back(at);
  return at.location + 1;
}

}  // namespace

Scalar scalar_of(const Instruction& type) {
  if (type.op != Op::OpTypeInt && type.op != Op::OpTypeFloat) {
    throw Error("cannot make values of the type with id " + std::to_string(type.result));
  }
  const uint32_t width = type.operand(0);
  if (width != 8 && width != 16 && width != 32 && width != 64) {
    throw Error("cannot make " + std::to_string(width) + "-bit values");
  }
  const auto bytes = static_cast<uint8_t>(width / 8);
  if (type.op == Op::OpTypeInt) return {type.operand(1) ? Kind::kSigned : Kind::kUnsigned, bytes};
  // A float with an encoding operand, such as bfloat16, is handled as plain bits.
  const bool is_ieee = type.operands.size() == 1 && width != 8;
  return {is_ieee ? Kind::kFloat : Kind::kUnsigned, bytes};
}

bool is_array(const Instruction& type) {
  return type.op == Op::OpTypeArray || type.op == Op::OpTypeRuntimeArray;
}

const Instruction& element_type(const Module& module, const Instruction& type) {
  return module.definition(type.operand(0));
}

const Instruction& innermost_type(const Module& module, const Instruction& variable) {
  const Instruction* type = &module.pointee(variable);
  for (int depth = 0; is_array(*type) && depth < kMaxTypeDepth; ++depth) {
    type = &element_type(module, *type);
  }
  return *type;
}

void lay_out(const Module& module, Id type, const AddressTarget& address_target, Block& block) {
  FieldCollector collector(module, address_target);
  collector.visit(module.definition(type), 0, {}, 0);
  block.append_at_offsets(std::move(collector.fields));
  // Drivers read, and check bounds, in units of up to 16 bytes.
  constexpr uint32_t kUnit = 16;
  block.append(kPadding, block.size == 0 ? kUnit : (kUnit - block.size % kUnit) % kUnit);
}

std::vector<Slot> slots_of(const Module& module, Id type, uint32_t location, uint32_t component) {
  std::vector<Slot> slots;
  collect_slots(module, module.definition(type), {location, component}, 0, slots);
  return slots;
}

}  // namespace whittle::check
