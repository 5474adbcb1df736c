#pragma once

// Edits that passes on the whole module share.

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Removes an instruction so that `finish_edits` can tell.
inline void erase(Module& module, Id id) { module.remove_global(id); }

/// Removes the functions for whose id `is_unwanted` holds. It may ask for their old indices.
template <typename Predicate>
void remove_functions(Module& module, const Predicate& is_unwanted) {
  const auto remove = [&](const Function& function) {
    if (!is_unwanted(function.id)) return false;
    module[function.id].op = Op::Nop;
    module.note_edit();
    return true;
  };
  if (std::erase_if(module.functions, remove) > 0) module.reindex_functions();
}

/// Declares each global before its use. Returns false if no order can, as some need each other.
///
///   p = Variable &x;  x = Variable   =>   x = Variable;  p = Variable &x
bool order_globals(Module& module);

/// Ends a pass that replaced, erased or retyped: resolves all references, drops the debug
/// information and interface entries of what is gone, and declares each global before its use.
void finish_edits(Module& module);

/// Makes instructions before a fixed place.
struct Emitter {
  Id operator()(Op op, Id type, Operands operands = {}, LiteralMask literals = 0) const {
    return module.emit_before(position, op, type, operands, literals);
  }
  Id extract(Id composite, uint32_t index) const;
  /// An access chain from `base` to a part that has the type `part`.
  Id chain(Id base, Operands indices, Id part) const;

  Module& module;
  Id position;
};

/// Turns `inst` into another instruction with the same id and annotations.
void rewrite(Module& module, Inst& inst, Op op, Operands operands, LiteralMask literals = 0);

template <typename Predicate>
void erase_operands_if(Inst& inst, const Predicate& is_unwanted) {
  inst.count -= std::ranges::remove_if(inst.args(), is_unwanted).size();
}

/// Adds operands before the one at `position`, or at the end. The mask of literals stays as it is.
void insert_operands(Module& module, Inst& inst, uint32_t position, Operands added);

}  // namespace whittle::spirv
