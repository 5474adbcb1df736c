// LLVM's headers take longer to compile than all of these files, so they are read only once.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "llvm/address_pattern.cpp"
#include "llvm/bounds.cpp"
#include "llvm/call_sites.cpp"
#include "llvm/domain.cpp"
#include "llvm/folding.cpp"
#include "llvm/function_escapes.cpp"
#include "llvm/global_slots.cpp"
#include "llvm/lowering.cpp"
#include "llvm/module_values.cpp"
#include "llvm/plugin.cpp"
#include "llvm/printer.cpp"
#include "llvm/versioning.cpp"
// NOLINTEND(bugprone-suspicious-include)
