#pragma once

#include <cstdint>

namespace whittle::core {

/// Operations on two's-complement integers. A Boolean is an integer of one bit.
enum class Opcode : uint8_t {
  // Two operands; the result has their width and wraps.
  kAdd,
  kSub,
  kMul,
  kUDiv,
  kSDiv,
  kURem,
  /// Takes the sign of the dividend.
  kSRem,
  kAnd,
  kOr,
  kXor,
  /// A shift by the width or more gives anything.
  kShl,
  kLShr,
  kAShr,
  kUMin,
  kUMax,
  kSMin,
  kSMax,

  // Two operands; the result is a Boolean. For "greater", swap the operands.
  kEqual,
  kNotEqual,
  kULess,
  kULessEqual,
  kSLess,
  kSLessEqual,
  kUAddOverflows,
  kSAddOverflows,
  kUSubOverflows,
  kSSubOverflows,
  kUMulOverflows,
  kSMulOverflows,

  // One operand; `detail` is the result's width, and either one truncates to a smaller width.
  kZeroExtend,
  kSignExtend,

  /// A Boolean, the value if it is true, and the value if it is false.
  kSelect,

  // The filters of branches. `detail` is a literal that lists cases.
  /// The operand, where it is one of the cases.
  kKeep,
  /// The operand, where it is none of the cases.
  kDrop,

  /// The client's own domain gives the meaning, and `detail` is its to use.
  kCustom,
};

struct Operation {
  Opcode opcode = Opcode::kCustom;
  /// The width of the operands, in bits.
  uint32_t width = 0;
  uint32_t detail = 0;
};

constexpr bool is_predicate(Opcode opcode) {
  return Opcode::kEqual <= opcode && opcode <= Opcode::kSMulOverflows;
}

constexpr bool is_cast(Opcode opcode) {
  return opcode == Opcode::kZeroExtend || opcode == Opcode::kSignExtend;
}

constexpr uint32_t result_width(Operation operation) {
  if (is_predicate(operation.opcode)) return 1;
  return is_cast(operation.opcode) ? operation.detail : operation.width;
}

}  // namespace whittle::core
