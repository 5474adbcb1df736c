#pragma once

#include <vector>

#include "sil/ir/function.h"

namespace whittle::sil {

/// Everything that needs a value to be alive.
struct Dependents {
  /// The uses that end the value's lifetime or borrow scope.
  std::vector<Use> ends;
  /// Its other uses, and those of all that lives inside it: projections, borrow scopes, guaranteed
  /// phis, interior addresses, coroutines and closures on the stack.
  std::vector<Use> uses;
  /// A use through which something may depend on the value unseen, if any. The lifetime of such a
  /// value may be made longer, but never shorter.
  Use escape;
  /// Whether a use may be an end that is not known as one.
  bool has_unknown_use = false;

  /// Whether a guaranteed value goes on in a phi, whose `borrowed … from` then names its scopes.
  bool reaches_phi() const;
};

/// What to make of a part that may be trivial. A pass must follow it; the verifier must not.
enum class Doubt : uint8_t { Follow, Ignore };

/// For an address, the ends are its `end_borrow` or `end_access` instructions.
Dependents find_dependents(Value* value, Doubt doubt = Doubt::Follow);

/// Whether the value opens a borrow scope that must be ended: `begin_borrow`, `load_borrow`,
/// `store_borrow`, a reborrow phi, or a coroutine's token.
bool opens_scope(const Value* value);

/// The `borrowed … from` that stands for a guaranteed phi, or null.
Instruction* borrowed_from(const Value* phi);

/// The values within whose lifetimes a guaranteed value lives: the function arguments and scopes
/// that it is forwarded from. Empty if one of them cannot be found.
std::vector<Value*> borrow_introducers(Value* value);

/// Whether the value is the storage of a variable, whose lifetime may not be made shorter.
bool is_lexical(const Value* value);

}  // namespace whittle::sil
