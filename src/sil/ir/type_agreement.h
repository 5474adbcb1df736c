#pragma once

#include "sil/ir/function.h"

/// Whether two spellings can name one type. Aliases, generic parameters and the types of other
/// modules are not resolved, so only a "no" is certain.
namespace whittle::sil {

/// Whether the spelling shows what the type is: it is no alias, generic parameter or sugar.
bool is_evident(Type type, const Function& context);

/// Compares only what holds before a type is lowered too: being an address, and being trivial.
bool may_be_handled_alike(Type first, Type second, const Function& context);

/// For exact types. Generic function types are compared by their conventions alone.
bool may_be_same(Type first, Type second, const Function& context);

/// Whether the parameters and results of a function type need no substitution.
bool is_concrete_function(Type type);

}  // namespace whittle::sil
