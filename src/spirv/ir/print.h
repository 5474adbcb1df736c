#pragma once

#include <string>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// The global variables and functions as indented text, for people. Types and constants are spelt
/// out where they are used.
std::string print_module(const Module& module);
std::string print_function(const Module& module, const Function& function);

}  // namespace whittle::spirv
