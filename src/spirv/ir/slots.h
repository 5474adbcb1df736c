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

// During the forward walk.

/// Of a value, a store or a label: the number of its block. Of an open region's opener: its depth.
inline constexpr Slot<uint32_t> kBlock{Slot<uint32_t>::kSecond};
inline constexpr Slot<uint32_t> kDepth{Slot<uint32_t>::kSecond};
/// Of a load: the state of memory that it reads. Of a store: the state before it. Of a phi at a
/// join: its label. Two instructions are equal only if they agree in this too.
inline constexpr Slot<Id> kDependency{Slot<Id>::kFirst};
/// Of a pointer into a local variable, or of a loop's new phi: the variable's number, from one.
inline constexpr Slot<uint32_t> kVariable{Slot<uint32_t>::kFirst};
/// Of an opener: the region's number. Of any other marker: the time at which the scan passed it.
inline constexpr Slot<uint32_t> kRegionNumber{Slot<uint32_t>::kFirst};
inline constexpr Slot<uint32_t> kTime{Slot<uint32_t>::kFirst};

// During dead-code removal.

/// The opener of the region around the instruction.
inline constexpr Slot<Id> kOuterRegion{Slot<Id>::kFirst};
/// Links a list of what is live if its head is: a variable's stores, or the exits to a region.
inline constexpr Slot<Id> kNextDependent{Slot<Id>::kSecond};
/// Of a phi: the opener of the region whose edges it joins.
inline constexpr Slot<Id> kJoinedRegion{Slot<Id>::kSecond};

}  // namespace whittle::spirv::slot
