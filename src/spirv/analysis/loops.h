#pragma once

// What a loop holds: its counter, its instructions, its live values and its accesses of memory.

#include <optional>

#include "spirv/context.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {

/// Whether it is one of the loop's own phis, and has a back value.
bool is_carried_by(const Module& module, Id loop, Id id);

/// A loop that starts by comparing a counter, and adds a constant to it on each trip.
///
///   loop { i = phi start, next;  if !(i < bound) { break }  …  continuing { next = i + step } }
struct CountedLoop {
  Id loop;
  Id counter;
  Id start;
  Id next;
  uint64_t step;  ///< Modulo the counter's width.
  Id comparison;
  Id bound;
  Id guard;  ///< The only way to the End. What comes before it has no effect.
  bool exits_when;
  Id continuing;
};
std::optional<CountedLoop> as_counted(const Module& module, Id loop);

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
