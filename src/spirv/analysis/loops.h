#pragma once

// What a loop holds: its instructions, its live values and its accesses of memory.

#include "spirv/analysis/loop_counters.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {

/// The instructions from a Loop to its End, both included.
struct LoopMembers : SparseSet {
  LoopMembers(const Module& module, Id loop);
};

/// The most values that are live at once in a loop.
uint32_t register_pressure(const Module& module, Id loop);

/// Whether a loop does nothing but compute, load and store, and branches only within its regions.
bool is_plain(const Module& module, const CountedLoop& counted);

/// Whether two loads or stores may touch the same bytes, and one of them writes.
bool may_conflict(const Context& context, const Inst& a, const Inst& b);

/// A load or store, and the loop whose counter may index it.
struct LoopAccess {
  const CountedLoop& counted;
  Id pointer;
};

/// For loops that count alike: by how many trips `a` comes later than `b` wherever the two touch
/// the same bytes. None if that varies or is unknown.
std::optional<int64_t> trip_distance(const Context& context, LoopAccess a, LoopAccess b);

}  // namespace whittle::spirv
