#pragma once

#include <llvm/IR/InstrTypes.h>

namespace whittle::plugin {

/// Replaces an indirect call with a direct one, or with a *chain* of comparisons and direct calls.
///
///   %f in {@a}:      call %f()   =>   call @a()
///   %f in {@a, @b}:  call %f()   =>   %f == @a ? call @a() : call @b()
///
/// Only the last target goes without a comparison, and only if `%f` can be nothing else. Otherwise
/// the indirect call stays as the *fallback*.
struct Promotion {
  llvm::CallBase* call;
  /// All that the call may reach, in the order of the chain.
  llvm::SmallVector<llvm::Function*, 4> targets;
  /// The pointer may be a twin of a target, and so equal none of them.
  bool may_be_twin = false;
  /// How many of the targets, from the first, get a direct call.
  size_t direct_calls = 0;

  bool has_fallback() const { return may_be_twin || direct_calls < targets.size(); }
  size_t comparisons() const { return has_fallback() ? direct_calls : direct_calls - 1; }
};

/// Whether `promotion`, with a direct call for every target, keeps the rules for calls.
bool is_allowed(const Promotion& promotion);

/// Also shares the call's profile out among the branches and calls that it makes.
void promote(const Promotion& promotion);

}  // namespace whittle::plugin
