#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "sil/ir/module.h"

namespace whittle::sil {

using Names = std::set<std::string, std::less<>>;

/// The functions and globals of the module that a function's body names.
std::vector<std::string> symbols_named_by(Function& function);

/// The functions with bodies that `callers` lead to through ones that pass the test, without the
/// callers themselves.
Names callees_of(const Module& module, const Names& callers,
                 const std::function<bool(const Function&)>& is_followed);

}  // namespace whittle::sil
