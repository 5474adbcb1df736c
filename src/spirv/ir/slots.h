#pragma once

// All uses of the two words that an instruction has for notes; see `Slot`.

#include "spirv/ir/inst.h"

namespace whittle::spirv::slot {

// While a function is read.

/// The block that holds the instruction, numbered through the whole module.
inline constexpr Slot<uint32_t> kBlockSerial{Slot<uint32_t>::kSecond};

}  // namespace whittle::spirv::slot
