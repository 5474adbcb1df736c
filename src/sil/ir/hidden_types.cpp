#include "sil/ir/hidden_types.h"

#include <algorithm>

#include "sil/ir/module.h"
#include "sil/ir/scan.h"

namespace whittle::sil {

bool mentions_hidden_type(Type type, const Function& function) {
  TypeTable& types = function.module().types;
  return std::ranges::any_of(function.signature().generic_names, [&](std::string_view name) {
    if (name.empty() || !mentions(type.text(), name)) return false;
    const Type namesake = types.get(name);
    return types.declaration(name) || namesake.is_deduced() || namesake.is_trivial();
  });
}

Triviality triviality_in(const Function& function, Type type) {
  const Triviality triviality = type.triviality();
  const bool is_in_doubt = triviality == Triviality::Trivial && !type.is_address() &&
                           mentions_hidden_type(type, function);
  return is_in_doubt ? Triviality::Unknown : triviality;
}

}  // namespace whittle::sil
