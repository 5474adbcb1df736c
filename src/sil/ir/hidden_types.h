#pragma once

#include "sil/ir/function.h"

/// A generic parameter may have the name of a type, as `Item` has in `Stack<Item>` beside
/// `struct Item`. Types are known by their spelling, so what is known of that type is then wrong.
namespace whittle::sil {

/// Whether `type` mentions a generic parameter of `function` that hides a known type.
bool mentions_hidden_type(Type type, const Function& function);

/// The triviality of `type` where `function` spells it. Ask this before taking a type for trivial.
Triviality triviality_in(const Function& function, Type type);

inline bool is_trivial_in(const Function& function, Type type) {
  return triviality_in(function, type) == Triviality::Trivial;
}

}  // namespace whittle::sil
