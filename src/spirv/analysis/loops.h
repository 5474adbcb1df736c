#pragma once

// What the passes on loops share.

#include <boost/unordered/unordered_flat_set.hpp>
#include <functional>
#include "spirv/context.h"

namespace whittle::spirv {

/// The instructions from a Loop to its End, both included.
class LoopMembers {
 public:
  LoopMembers(const Module& module, Id loop);

  bool contains(Id id) const { return members_.contains(id.index); }
  size_t size() const { return members_.size(); }

 private:
  boost::unordered_flat_set<uint32_t> members_;
};

/// A loop that starts by comparing a counter, and adds a constant to it on each trip.
///
///   loop { i = phi start, next;  …;  if !(i < bound) { break }  …  continuing { next = i + step }
///   }
struct CountedLoop {
  Id loop;
  Id counter;
  Id next;
  uint64_t step;  ///< Modulo the counter's width.
  Id comparison;  ///< Its first operand is the counter.
  Id guard;       ///< The only way to the End. What comes before it has no effect.
  bool exits_when;
  Id continuing;
};
std::optional<CountedLoop> as_counted(const Module& module, Id loop);

/// The loops of a function that `is_wanted` accepts, none inside another. Inner ones are asked
/// first, and only those with few levels in them, since each question takes time for a whole loop.
/// None where a value that leaves a region could not pass through a temporary.
std::vector<Id> choose_loops(const Module& module, const Function& function,
                             const std::function<bool(Id loop)>& is_wanted);

/// Passes through temporaries all that the loops carry from trip to trip or leave behind, after
/// which they can be copied. The next `run_transforms` promotes those.
void demote_loop_values(Module& module, Function& function, std::span<const Id> loops);

/// Puts a copy of a whole loop before it, and returns the copy.
Id copy_loop(Module& module, Id loop);

/// Removes the hints that speak of the number of trips or of dependences between them.
void forget_trip_hints(Inst& loop);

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
