#pragma once

// Some values are undefined as an operand when they are computed, but invalid when they are spelt
// as a constant. Folding makes such constants in code that never runs, as when it unrolls
// `if (x + i >= 0) use(a[i])` from -1.

#include "spirv/ir/views.h"

namespace whittle::spirv {

inline bool forbids_some_constants(Op op) {
  return Chain::matches(op) || UntypedChain::matches(op) || op == Op::CopyMemorySized ||
         op == Op::SetMeshOutputsEXT;
}

/// For an instruction whose opcode `forbids_some_constants`: gives it a copy of each such constant.
void hide_forbidden_constants(Module& module, Id id);

}  // namespace whittle::spirv
