#pragma once

#include <optional>
#include <vector>

#include "sil/ir/function.h"

namespace whittle::sil {

/// What one function does with a box.
struct BoxUses {
  std::vector<Value*> boxes;     ///< The box, with its copies and borrows.
  std::vector<Value*> holders;   ///< Those, and the closures that keep the box alive.
  std::vector<Use> passes;       ///< Where the box is passed to a function or captured.
  std::vector<Value*> received;  ///< The callees' arguments that receive the box.
};

/// Gives nothing if a holder is stored, returned or used in a way that is not known. The callees
/// are not examined.
std::optional<BoxUses> find_box_uses(Value* root);

/// Whether none of the callees, nor theirs, keeps the box past its call.
bool callees_only_borrow(const BoxUses& uses);

/// The type of a box's only field, or the unknown type.
Type boxed_type(Type box);

}  // namespace whittle::sil
