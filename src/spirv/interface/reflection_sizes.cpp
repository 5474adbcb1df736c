#include "spirv/interface/reflection_sizes.h"

namespace whittle::spirv::reflection {
namespace {

constexpr uint32_t kBytesInLocation = 16;
constexpr uint32_t kBytesInComponent = 4;

/// The operations that array lengths are usually made with, on 32 bits.
std::optional<uint32_t> compute_length(Op op, uint32_t a, uint32_t b) {
  constexpr uint32_t kBits = 32;
  const bool can_divide = b != 0 && a <= INT32_MAX && b <= INT32_MAX;
  switch (op) {
    case Op::SConvert:
    case Op::UConvert: return a;
    case Op::IAdd: return a + b;
    case Op::ISub: return a - b;
    case Op::IMul: return a * b;
    case Op::SDiv:
    case Op::UDiv: return can_divide ? std::optional(a / b) : std::nullopt;
    case Op::ShiftLeftLogical: return b < kBits ? std::optional(a << b) : std::nullopt;
    case Op::ShiftRightLogical: return b < kBits ? std::optional(a >> b) : std::nullopt;
    case Op::IEqual: return a == b ? 1 : 0;
    case Op::INotEqual: return a != b ? 1 : 0;
    default: return std::nullopt;
  }
}

}  // namespace

Sizes::Sizes(const Index& index) : index_(index) {
  for (const Instruction& inst : index.declarations()) {
    if (info(inst.op).category == Category::Type) rooms_.insert(inst.result, measure(inst));
    if (info(inst.op).category == Category::Constant) values_.insert(inst.result, evaluate(inst));
  }
}

const Sizes::Room& Sizes::room(uint32_t type) const {
  static constexpr Room kOfUnknownType{kUnknown, kUnknown, 0, {1}};
  // A pointer to a buffer may be a member before it is declared.
  static constexpr Room kOfPointer{{1}, {sizeof(uint64_t)}, 0, {1}};
  if (const Room* found = rooms_.find(type)) return *found;
  const Op op = index_.declaration(type).op;
  return op == Op::TypePointer || op == Op::TypeUntypedPointerKHR ? kOfPointer : kOfUnknownType;
}

Sizes::Room Sizes::measure(const Instruction& type) const {
  const uint32_t id = type.result;
  switch (type.op) {
    case Op::TypeInt:
    case Op::TypeFloat: return {{1}, {type.width() / 8}, id};
    case Op::TypePointer:
    case Op::TypeUntypedPointerKHR: return room(id);
    case Op::TypeVector:
    case Op::TypeVectorIdEXT: {
      const Amount lanes = type.op == Op::TypeVector ? Amount{type.length()} : value(type.length());
      const Amount padded = lanes * larger(bytes(type.element()), {kBytesInComponent});
      return {{(padded.value + kBytesInLocation - 1) / kBytesInLocation, padded.kind},
              lanes * bytes(type.element()),
              id};
    }
    // The member that holds a matrix gives its stride.
    case Op::TypeMatrix: return {locations(type.element()) * Amount{type.length()}, kUnknown, id};
    case Op::TypeArray:
    case Op::TypeRuntimeArray: {
      const Amount length = type.op == Op::TypeArray ? value(type.length()) : kUnknown;
      const std::optional<uint32_t> stride = index_.decoration(id, spv::Decoration::ArrayStride);
      const Room& element = room(type.element());
      return {length * element.locations, length * (stride ? Amount{*stride} : kUnknown),
              element.innermost, length * element.elements};
    }
    case Op::TypeStruct: {
      Room whole{{0}, {0}, id};
      for (uint32_t member = 0; member < type.operands.size(); ++member) {
        whole.locations = whole.locations + locations(type[member]);
        whole.bytes = larger(whole.bytes, member_offset(id, member) + member_bytes(id, member));
      }
      return whole;
    }
    default: return {.innermost = id};
  }
}

Amount Sizes::member_offset(uint32_t structure, uint32_t member) const {
  const std::optional<uint32_t> offset =
      index_.decoration(structure, spv::Decoration::Offset, member);
  return offset ? Amount{*offset} : Amount{0, Amount::kUnknown};
}

Amount Sizes::member_bytes(uint32_t structure, uint32_t member) const {
  const Instruction& type = index_.declaration(index_.declaration(structure)[member]);
  const std::optional<uint32_t> stride =
      index_.decoration(structure, spv::Decoration::MatrixStride, member);
  if (type.op != Op::TypeMatrix || !stride) return bytes(type.result);
  const uint32_t rows = index_.declaration(type.element()).length();
  const uint32_t columns = type.length();
  const bool is_row_major =
      index_.decoration(structure, spv::Decoration::RowMajor, member).has_value();
  return Amount{*stride} * Amount{is_row_major ? rows : columns};
}

Amount Sizes::value(uint32_t constant) const {
  const Amount* found = values_.find(constant);
  return found != nullptr ? *found : kUnknown;
}

Amount Sizes::evaluate(const Instruction& constant) const {
  const bool is_open = index_.decoration(constant.result, spv::Decoration::SpecId).has_value();
  const Amount::Kind kind = is_open ? Amount::kDefault : Amount::kFixed;
  switch (constant.op) {
    case Op::Constant:
    case Op::SpecConstant: return constant[1] == 0 ? Amount{constant[0], kind} : kUnknown;
    case Op::ConstantTrue:
    case Op::SpecConstantTrue: return {1, kind};
    case Op::ConstantNull:
    case Op::ConstantFalse:
    case Op::SpecConstantFalse: return {0, kind};
    case Op::SpecConstantOp:
      return evaluate_operation({.op = static_cast<Op>(constant[0]), .operands = constant.from(1)});
    default: return kUnknown;
  }
}

Amount Sizes::evaluate_operation(const Instruction& operation) const {
  if (operation.op == Op::CompositeExtract) {
    const Instruction& composite = index_.declaration(operation[0]);
    const bool lists_members =
        composite.op == Op::ConstantComposite || composite.op == Op::SpecConstantComposite;
    return lists_members ? value(composite[operation[1]]) : kUnknown;
  }
  const Amount first = value(operation[0]);
  if (operation.op == Op::Select) {
    const Amount chosen = value(operation[first.value != 0 ? 1 : 2]);
    return {chosen.value, std::max(first.kind, chosen.kind)};
  }
  const Amount second = operation[1] != 0 ? value(operation[1]) : Amount{};
  const std::optional<uint32_t> result = compute_length(
      operation.op, static_cast<uint32_t>(first.value), static_cast<uint32_t>(second.value));
  return result ? Amount{*result, std::max(first.kind, second.kind)} : kUnknown;
}

}  // namespace whittle::spirv::reflection
