#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// What is wrong with the types of an instruction whose operands are defined, or null. It covers
/// the instructions that transforms look into; the others are only ever copied.
///
/// `function` is the one that holds the instruction, if any. For `relaxed`, see ReadOptions.
const char* type_fault(const Module& module, const Inst& inst, const Function* function,
                       bool relaxed);

}  // namespace whittle::spirv
