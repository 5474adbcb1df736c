#pragma once

#include <optional>

#include "core/operation.h"
#include "spirv/grammar/grammar.h"

namespace whittle::spirv {

/// An instruction on two integers or Booleans, as the core knows it.
struct BinaryForm {
  core::Opcode opcode;
  bool swaps = false;  ///< The core takes the operands in the other order.
};

inline std::optional<BinaryForm> binary_form(Op op) {
  using core::Opcode;
  switch (op) {
    case Op::IAdd: return {{Opcode::kAdd}};
    case Op::ISub: return {{Opcode::kSub}};
    case Op::IMul: return {{Opcode::kMul}};
    case Op::UDiv: return {{Opcode::kUDiv}};
    case Op::SDiv: return {{Opcode::kSDiv}};
    case Op::UMod: return {{Opcode::kURem}};
    case Op::BitwiseAnd:
    case Op::LogicalAnd: return {{Opcode::kAnd}};
    case Op::BitwiseOr:
    case Op::LogicalOr: return {{Opcode::kOr}};
    case Op::BitwiseXor: return {{Opcode::kXor}};
    case Op::ShiftLeftLogical: return {{Opcode::kShl}};
    case Op::ShiftRightLogical: return {{Opcode::kLShr}};
    case Op::ShiftRightArithmetic: return {{Opcode::kAShr}};
    case Op::GlslUMin: return {{Opcode::kUMin}};
    case Op::GlslUMax: return {{Opcode::kUMax}};
    case Op::GlslSMin: return {{Opcode::kSMin}};
    case Op::GlslSMax: return {{Opcode::kSMax}};
    case Op::IEqual:
    case Op::LogicalEqual: return {{Opcode::kEqual}};
    case Op::INotEqual:
    case Op::LogicalNotEqual: return {{Opcode::kNotEqual}};
    case Op::ULessThan: return {{Opcode::kULess}};
    case Op::ULessThanEqual: return {{Opcode::kULessEqual}};
    case Op::SLessThan: return {{Opcode::kSLess}};
    case Op::SLessThanEqual: return {{Opcode::kSLessEqual}};
    case Op::UGreaterThan: return {{Opcode::kULess, true}};
    case Op::UGreaterThanEqual: return {{Opcode::kULessEqual, true}};
    case Op::SGreaterThan: return {{Opcode::kSLess, true}};
    case Op::SGreaterThanEqual: return {{Opcode::kSLessEqual, true}};
    default: return std::nullopt;
  }
}

}  // namespace whittle::spirv
