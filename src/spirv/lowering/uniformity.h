#pragma once

#include "spirv/ir/side_table.h"

namespace whittle::spirv {

/// Finds the values of a structured function that are the same for all invocations of a draw or a
/// workgroup. Any value that this cannot show to be uniform counts as divergent.
class Uniformity {
 public:
  Uniformity(const Module& module, const Function& function);

  /// Whether invocations may take different operands of a phi or select that was in the function
  /// when this was made.
  bool choice_diverges(Id id) const;

 private:
  bool diverges(Id id) const { return id.index >= id_limit_ || divergent_.contains(id); }
  /// What the instruction shows to diverge: itself, a region that it leaves, or nothing.
  Id find_divergent(Id id, const IdList& open) const;
  bool reads_uniform_memory(const Inst& load) const;

  const Module& module_;
  const uint32_t id_limit_;  ///< Nothing is known of the ids from here on.
  /// An opener diverges if invocations may reach one of its labels along different edges.
  SparseSet divergent_;
  /// For each phi, the opener of the region whose edges it joins.
  SideTable<Id> regions_;
};

}  // namespace whittle::spirv
