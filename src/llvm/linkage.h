#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace whittle::plugin {

/// Whether a call of `function` runs the body that we see, and gets what that body returns. The
/// linker may take another body even for an ODR function, and that one may be optimized otherwise.
inline bool is_transparent(const llvm::Function& function) {
  return function.hasExactDefinition() && !function.hasFnAttribute(llvm::Attribute::Naked) &&
         !function.hasFnAttribute(llvm::Attribute::ReturnsTwice) && !function.hasPrologueData() &&
         !function.isPresplitCoroutine();
}

/// Whether each call of `function` must come from a use of it in this module. A speculatable one
/// may later be called ahead of the branch that guards its arguments.
inline bool is_private(const llvm::Function& function) {
  return function.hasLocalLinkage() && is_transparent(function) && !function.isSpeculatable();
}

/// Whether the linker or the loader may choose another module's copy of `object`. That copy means
/// the same, but the addresses in it are those of the other module's hidden and local symbols.
inline bool may_be_another_copy(const llvm::GlobalObject& object) {
  return !object.hasLocalLinkage() &&
         (!object.hasExactDefinition() || !object.isDSOLocal() || object.hasComdat());
}

/// Whether code gets the address of `function` itself, while an initializer may get that of a
/// stub. So it is with an imported function. So it is too with one that a shared library exports
/// but binds locally: the loader fills in the PLT entry of a program that is not
/// position-independent.
inline bool may_have_stub(const llvm::Function& function) {
  const llvm::Module& module = *function.getParent();
  const bool may_be_in_library = module.getPICLevel() != llvm::PICLevel::NotPIC &&
                                 module.getPIELevel() == llvm::PIELevel::Default;
  const bool is_exported = !function.hasLocalLinkage() && !function.hasHiddenVisibility();
  return function.hasDLLImportStorageClass() ||
         (may_be_in_library && is_exported && function.isDSOLocal());
}

/// Whether the call's arguments would arrive as the function's parameters.
inline bool fits(const llvm::CallBase& call, const llvm::Function& function) {
  return call.getFunctionType() == function.getFunctionType() &&
         call.getCallingConv() == function.getCallingConv();
}

/// The transparent function that `call` names and fits, or null.
inline llvm::Function* entered_function(const llvm::CallBase& call) {
  llvm::Function* callee = call.getCalledFunction();
  return callee != nullptr && fits(call, *callee) && is_transparent(*callee) ? callee : nullptr;
}

inline bool is_only_called_directly(const llvm::Function& function) {
  return llvm::all_of(function.uses(), [](const llvm::Use& use) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    return call != nullptr && call->isCallee(&use) && entered_function(*call) != nullptr;
  });
}

}  // namespace whittle::plugin
