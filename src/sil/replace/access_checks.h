#pragma once

#include <string>
#include <string_view>

#include "sil/replace/llvm_text.h"

/// swiftc drops the run-time checks of exclusive access to a property or a global if it sees all
/// accesses, and none can overlap. It cannot see that in a patch, so the patch follows the sources.
namespace whittle::sil {

/// Whether the module defines the function, and neither that nor what it calls directly checks.
bool is_free_of_access_checks(const LlvmModule& module, std::string_view function);

std::string without_access_checks(std::string_view function_text);

}  // namespace whittle::sil
