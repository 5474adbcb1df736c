#pragma once

#include <span>
#include <string_view>

#include "sil/ir/module.h"

namespace whittle::sil {

/// Adds a copy of a function that other modules cannot see. Its name ends in `suffix`.
Function* clone_function(Function& original, std::string_view suffix);

/// Removes those of `candidates` that are private and that the rest of the module does not need.
void remove_unreferenced(Module& module, std::span<Function* const> candidates);

}  // namespace whittle::sil
