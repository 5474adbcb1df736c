#pragma once

#include <cstdint>

namespace whittle::spirv {

/// What a function may hold, a bit each. The pass table says which of them give a pass work.
using Features = uint32_t;

enum Feature : Features {
  kAnything = 1U << 0,  ///< Every function has this one.
  kIfs = 1U << 1,
  kLoops = 1U << 2,
  kSwitches = 1U << 3,
  kScopes = 1U << 4,
  kSelects = 1U << 5,
  kPhis = 1U << 6,
  kLoopPhis = 1U << 7,
  kSeveralLoopPhis = 1U << 8,
  kVariables = 1U << 9,
  kAggregateVariables = 1U << 10,
  kChainsOnVariables = 1U << 11,
  kTemporaries = 1U << 12,
  kJoinableChains = 1U << 13,
  kExtractsOfLoads = 1U << 14,
  kInserts = 1U << 15,
  kCopies = 1U << 16,
  kLogicalCopies = 1U << 17,
  kHandles = 1U << 18,  ///< Loads of images and samplers, and what combines them.
  kNegatedConditions = 1U << 19,
  kGatherableOperands = 1U << 20,
  kAlikeLanes = 1U << 21,
  kAlikeChoices = 1U << 22,
  kCopiedVariables = 1U << 23,  ///< A local variable is stored whole in another.
  kHoistedValues = 1U << 24,
  /// A switch, or a choice that may be among constants, from which value sets could start.
  kChoicesOfConstants = 1U << 25,
  kUnusedParameters = 1U << 26,  ///< It may have some.

  kRegions = kIfs | kLoops | kSwitches | kScopes,
};

}  // namespace whittle::spirv
