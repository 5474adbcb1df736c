#pragma once

#include <string_view>

#include "sil/ir/function.h"

namespace whittle::sil {

/// Makes a method call direct, in `apply`, `try_apply` and `begin_apply` alike.
///
///   %m = class_method %x, #C.run; apply %m(%x)   =>   %m = function_ref @C.run; apply %m(%x)
///
/// The object's class is known from its allocation, or no class in the file overrides the method
/// and none elsewhere can: see `Module::has_all_subclasses`. A `witness_method` of a concrete
/// type is looked up in its witness table.
void devirtualize(Function& function);

/// The function that a `class_method` of this member finds in every object, or null.
Function* method_without_overrides(const Module& module, std::string_view member);

}  // namespace whittle::sil
