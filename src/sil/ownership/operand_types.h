#pragma once

#include <vector>

#include "sil/ownership/verifier.h"

namespace whittle::sil {

/// Finds values that cannot have the type that their instruction needs, as far as the text shows:
/// an address in place of a value, a box that is called, a `store` into memory of another type, a
/// reference to a function with other conventions. Passes rely on there being none.
std::vector<Violation> verify_operand_types(Function& function);

}  // namespace whittle::sil
