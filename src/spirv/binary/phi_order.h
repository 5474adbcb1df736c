#pragma once

#include <vector>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Orders the phis of loops so that SPIRV-Cross translates them rightly.
///
/// Phis take their values all at once, but SPIRV-Cross assigns them one by one, and evaluates an
/// access chain only where the loaded value is used:
///
///   i = phi 0, i + 1;  sum = phi 0, sum + src[i]   becomes   i++;  sum += src[i];
///
/// So a phi whose next value reads through a chain goes before the phis that index chains. Where
/// two phis do both, no order serves, and a copy of the next value has it computed in time.
///
/// It follows a forward walk that leaves each instruction's position in its `scratch`.
class PhiOrder {
 public:
  explicit PhiOrder(Module& module) : module_(module) {}

  void note_chain(Id chain) { chains_.push_back(chain); }
  /// For a loop whose End the walk has reached.
  void order(Id loop);

 private:
  bool varies_in(Id loop, Id value) const;
  bool reads_through_chain(Id loop, Id value) const;
  void mark_indices(Id loop);

  Module& module_;
  /// Those whose operands are not marked yet, in list order.
  SmallVector<Id, 64> chains_;
  /// By id: an access chain's base or index is computed from this value.
  std::vector<bool> feeds_chain_;
};

}  // namespace whittle::spirv
