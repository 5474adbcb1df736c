#pragma once

// SPIRV-Cross turns most values into expressions, and pastes each into its use. That is wrong where
// something that the expression reads has changed in between, and it does not always notice.
// This file, pasted_loads.h and buffer_references.h keep such places out of our output.

#include "spirv/ir/types.h"

namespace whittle::spirv {

/// Where each instruction stands in the body of its function, counted from one. It is zero for
/// globals, parameters and variables. Every instruction gets one, so this is a plain array.
class Positions {
 public:
  explicit Positions(const Module& module) : positions_(module.id_limit(), 0) {}

  uint32_t operator[](Id id) const {
    return id.index < positions_.size() ? positions_[id.index] : 0;
  }
  void set(Id id, uint32_t position) {
    if (id.index >= positions_.size()) positions_.resize(id.index + 1);
    positions_[id.index] = position;
  }

 private:
  SmallVector<uint32_t, 512> positions_;
};

inline bool is_buffer_reference(const Module& module, const Inst& value) {
  return is_pointer(module, value.type) && shape(module, value.type).is_data;
}

/// A new local variable that holds buffer references of this type.
Id add_reference_variable(Module& module, Function& function, Id type);

/// SPIRV-Cross pastes these without regard to what their operands read.
inline bool hides_its_operands(Op op) { return op == Op::ImageRead || op == Op::ImageQuerySizeLod; }

/// Has SPIRV-Cross evaluate `id` where it stands: `id` becomes a copy of a new instruction before
/// it, which is returned. The uses of `id` stay.
Id copy_result(Module& module, Function& function, Id id);

/// Orders the phis of a loop so that SPIRV-Cross translates them rightly.
///
/// Phis take their values all at once, but SPIRV-Cross assigns them one by one. It overlooks that
/// an access chain or an image read, pasted into a later assignment, needs the old value:
///
///   i = phi 0, i + 1;  sum = phi 0, sum + src[i]   becomes   i++;  sum += src[i];
///
/// So a phi whose next value comes from such a lookup goes before the phis that index lookups.
/// Where two phis do both, no order serves, and a copy has the next value computed in time.
///
/// The loop and all before it must have their positions.
void order_phis(Module& module, Function& function, Id loop, const Positions& positions);

}  // namespace whittle::spirv
