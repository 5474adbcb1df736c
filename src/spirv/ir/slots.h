#pragma once

// All uses of the two words that an instruction has for notes; see `Slot`.

#include "spirv/ir/inst.h"
#include "spirv/ir/shape.h"

namespace whittle::spirv::slot {

// Facts that always hold.

/// Of a type.
inline constexpr Slot<Shape> kShape{Slot<Shape>::kFirst};
/// Of a decoration: the DecorationTraits of the list that it heads.
inline constexpr Slot<uint32_t> kDecorationTraits{Slot<uint32_t>::kFirst};
/// Of an OpExtInstImport: its InstructionSet.
inline constexpr Slot<uint32_t> kInstructionSet{Slot<uint32_t>::kFirst};
/// Of an OpFunction: its place in `Module::functions`.
inline constexpr Slot<uint32_t> kFunctionIndex{Slot<uint32_t>::kFirst};

// While the declarations are read.

/// Of a type: how many levels of types lie beneath it.
inline constexpr Slot<uint32_t> kTypeDepth{Slot<uint32_t>::kSecond};

// While a function is read.

/// The block that holds the instruction, numbered through the whole module.
inline constexpr Slot<uint32_t> kBlockSerial{Slot<uint32_t>::kSecond};

}  // namespace whittle::spirv::slot
