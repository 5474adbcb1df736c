#pragma once

#include <vector>

#include "sil/autodiff/activity.h"
#include "sil/autodiff/scalar_rules.h"

namespace whittle::sil::autodiff {

/// A derivative while it is written: the copy of the original's body, and the shadows so far. Its
/// methods take the original's values and instructions.
///
/// Shadow values are Temporaries, whatever the ownership of their originals. Shadow memory is
/// initialized exactly when the original is, but only its leaves and their containers are kept up
/// to date: the rest is never read.
struct ShadowedBody {
  ShadowedBody(Leaves& leaves, Activity& activity, Mode mode, Function& derivative);

  Builder before(const Instruction& original) const { return Builder::before(copy[&original]); }
  Builder after(const Instruction& original) const { return Builder::after(copy[&original]); }
  bool is_shadowed(const Value* value) const {
    return !value->is_undef() && !shadows[value->id].empty();
  }
  Value* shadow(const Value* value, size_t lane) const { return shadows[value->id][lane]; }
  /// Gives the value its shadow in the next lane.
  void define(const Value* value, Value* next) {
    shadows[value->id].push_back(temporaries.keep(next));
  }
  Value* shadow_or_zero(Builder& builder, const Value* value, size_t lane);
  void initialize_to_zero(Builder& builder, Value* destination, const Value* model);

  Leaves& leaves;
  Activity& activity;
  Mode mode;
  Value* tape = nullptr;
  std::vector<Values> shadows;  ///< By the original's value, then by lane.
  BodyCopy copy;
  Temporaries temporaries;
  SourceLocation place;  ///< Of the instruction at hand, for errors.
};

}  // namespace whittle::sil::autodiff
