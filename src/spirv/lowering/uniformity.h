#pragma once

#include <vector>

#include "spirv/ir/module.h"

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
  bool diverges(Id id) const { return id.index >= diverges_.size() || diverges_[id.index]; }
  void mark(Id id);
  void visit(Id id, const IdList& open);
  bool reads_uniform_memory(const Inst& load) const;

  const Module& module_;
  /// By id. An opener diverges if invocations may reach one of its labels along different edges.
  std::vector<bool> diverges_;
  /// For each phi, by id, the opener of the region whose edges it joins.
  std::vector<Id> regions_;
  bool changed_ = false;
};

}  // namespace whittle::spirv
