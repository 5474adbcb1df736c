#pragma once

#include <string>
#include <vector>

#include "sil/ir/function.h"

namespace whittle::sil {

struct Violation {
  std::string message;
  const Value* value = nullptr;  ///< Null if the instruction alone is at fault.
  const Instruction* offender = nullptr;
  /// An earlier instruction that makes the offender wrong, and its part: "consumed here".
  const Instruction* cause = nullptr;
  std::string_view cause_role;
};

/// Checks dominance, the types of operands, stack nesting and, in ownership SSA, the ownership
/// rules. Values that may be trivial, or that have a use of unknown kind, are skipped.
std::vector<Violation> verify(Function& function);

/// The same without the types. Two types that differ may both agree with an unknown one, so a pass
/// that takes away what stood between them would be blamed for a fault of its input.
std::vector<Violation> verify_transformed(Function& function);

/// `file:line:column: error: …`, then notes with the value's definition and the cause.
std::string describe(const Violation& violation);

}  // namespace whittle::sil
