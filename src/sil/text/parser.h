#pragma once

#include <memory>
#include <string>

#include "sil/ir/module.h"

namespace whittle::sil {

/// Reads a SIL file of any stage, with or without operand types, and infers types and ownership.
/// Throws Error with `path:line:column` and the cause.
std::unique_ptr<Module> parse_module(std::string text, std::string path);

/// Reads what swiftc has printed, in order to look at it and change nothing. Values have only the
/// types that the text spells, and a body that cannot be read leaves its function opaque.
std::unique_ptr<Module> survey_module(std::string text, std::string path);

/// Adds functions, globals or Swift declarations to a module. A body may fill in a function that
/// the module only declares. Globals and declarations are printed before the first function.
void parse_into(Module& module, std::string text);

}  // namespace whittle::sil
