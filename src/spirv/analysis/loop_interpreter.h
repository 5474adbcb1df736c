#pragma once

#include <map>
#include <optional>

#include "spirv/context.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {

/// Runs the scalars that a loop's test depends on, trip by trip. They may be lanes or members of
/// several header phis, and some may be unknown:
///
///   o.x < 4 && unknown   is false once o.x is 4
///
/// A value counts as known only if it is the same on every path through the trip.
class LoopInterpreter {
 public:
  /// The loop must have a Latch.
  LoopInterpreter(const Context& context, Id loop);

  /// The repeats before the first trip on which `condition` is certain to be `outcome`, if there
  /// are at most `limit`. It may have that outcome on an earlier trip too.
  std::optional<uint32_t> repeats_until(Id condition, bool outcome, uint32_t limit);

 private:
  using Bits = std::optional<uint64_t>;

  /// A scalar in a value, with the indices that lead to it.
  struct Part {
    Id value;
    IdList path;

    Part in(Id other) const { return {other, path}; }
    bool operator==(const Part&) const = default;
    bool operator<(const Part& other) const {
      if (value != other.value) return value.index < other.value.index;
      return std::ranges::lexicographical_compare(path, other.path, {}, &Id::index, &Id::index);
    }
  };

  bool step_back(Part& part) const;
  Part source_of(Part part) const;
  Bits evaluate(const Part& part);
  Bits compute(const Part& part);
  Bits header_value(const Part& part);
  Bits choose(const Part& part, Id condition, Id if_true, Id if_false);
  Bits common_value(const Part& phi);
  Bits reduce(const Inst& inst);
  Bits compute_lane(const Part& part);
  bool advance();

  const Context& context_;
  Module& module_;
  Id loop_;
  /// The label of each phi in the loop. Other phis are unknown, since a phi of an outer loop may
  /// hold what this loop computed on an earlier run.
  SideTable<Id> labels_;
  /// The parts of header phis that the test depends on, and their values on this trip.
  std::map<Part, Bits> carried_;
  std::map<Part, Bits> evaluated_;
  bool is_first_trip_ = true;
};

}  // namespace whittle::spirv
