#pragma once

#include "spirv/analysis/known_bits.h"
#include "spirv/context.h"
#include "spirv/simplify/value_numbering.h"

namespace whittle::spirv {

/// Simplifies instructions without effects as a forward walk meets or makes them. Their operands
/// are already as simple as they get, so one step for each instruction suffices.
class Builder {
 public:
  explicit Builder(Context& context)
      : context(context), module(context.module), values(context), bits(module) {}

  /// New instructions go before `position`, at its location and with `decorations`.
  void move_to(Id position, Id decorations = {}) {
    position_ = position;
    decorations_ = decorations;
  }

  Id decorations() const { return decorations_; }
  void decorate_with(Id decorations) { decorations_ = decorations; }

  /// The value of such an instruction: perhaps a constant, an earlier value or a simpler form.
  Id emit(Op op, Id type, Operands operands, LiteralMask literals = 0);
  Id extract(Id composite, Operands indices);
  Id insert(Id object, Id composite, Operands indices);

  /// The value that can replace `id`, or `id` itself, perhaps rewritten in place.
  Id simplify(Id id);

  Context& context;
  Module& module;
  ValueNumbering values;
  BitAnalysis bits;

 private:
  Id rewrite(Inst& inst);
  Id apply_known_bits(Inst& inst);

  Id position_;
  Id decorations_;
};

}  // namespace whittle::spirv
