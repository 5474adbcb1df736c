#include "llvm/memory/roots.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

#include "llvm/linkage.h"

namespace whittle::plugin {

void escape_roots(llvm::Module& module, Objects& objects) {
  const llvm::TargetLibraryInfoImpl table(module.getTargetTriple());
  const llvm::TargetLibraryInfo library(table);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    // Later passes and the code generator make up calls to the likes of memcpy, by name.
    llvm::LibFunc known{};
    if (!is_private(function) || library.getLibFunc(function, known))
      objects.escape_all_in(function);
    // The operands of a function are its personality, prefix and prologue.
    for (llvm::Value* operand : function.operand_values()) {
      objects.escape_all_in(*llvm::cast<llvm::Constant>(operand));
    }
  }
  for (llvm::GlobalVariable& global : module.globals()) {
    // The linker's symbols for the bounds of a section lead to all that is in it.
    if (!global.hasLocalLinkage() || !global.hasDefinitiveInitializer() || global.hasSection() ||
        global.hasImplicitSection()) {
      objects.escape_all_in(global);
    }
  }
  for (llvm::GlobalAlias& alias : module.aliases()) objects.escape_all_in(alias);
  for (llvm::GlobalIFunc& indirect : module.ifuncs()) objects.escape_all_in(indirect);
}

}  // namespace whittle::plugin
