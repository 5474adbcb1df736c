#pragma once

#include <string>

#include "sil/ir/function.h"

namespace whittle::sil {

/// All that decides a pure instruction's result, other than its operands.
///
/// It holds the spelled types, and with them the identifiers of opened existentials. So two
/// instructions with one label depend on the same `open_existential_…`.
std::string operation_label(const Instruction& instruction);

}  // namespace whittle::sil
