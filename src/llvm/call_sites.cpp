#include "llvm/call_sites.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>
#include <llvm/Transforms/Utils/Instrumentation.h>

#include "llvm/linkage.h"

namespace whittle::plugin {
namespace {

/// These conventions promise a jump for a `tail` call, but only if a `ret` follows it.
bool is_promised_tail_call(const llvm::CallBase& call) {
  namespace Convention = llvm::CallingConv;
  return call.isTailCall() && !call.isMustTailCall() &&
         llvm::is_contained(
             {Convention::Tail, Convention::SwiftTail, Convention::GHC, Convention::HiPE},
             call.getCallingConv());
}

bool have_same_processor(const llvm::Function& a, const llvm::Function& b) {
  return a.getFnAttribute("target-cpu") == b.getFnAttribute("target-cpu") &&
         a.getFnAttribute("target-features") == b.getFnAttribute("target-features");
}

}  // namespace

bool may_copy(const llvm::CallBase& call) {
  return !call.isConvergent() && !call.cannotDuplicate() && !call.hasInAllocaArgument() &&
         !is_promised_tail_call(call);
}

bool may_name(const llvm::CallBase& call, llvm::Function& target) {
  const llvm::Function& caller = *call.getFunction();
  // Forced inlining does not ask whether the caller has the instructions that the callee uses.
  const bool is_forced_inline = target.hasFnAttribute(llvm::Attribute::AlwaysInline) ||
                                call.hasFnAttr(llvm::Attribute::AlwaysInline);
  // The linker may drop a comdat, and with it a local symbol that nothing else stands in for.
  const bool may_vanish =
      target.hasLocalLinkage() && target.hasComdat() && target.getComdat() != caller.getComdat();
  const bool is_diagnosed =
      target.hasFnAttribute("dontcall-error") || target.hasFnAttribute("dontcall-warn");
  return fits(call, target) && llvm::isLegalToPromote(call, &target) && !may_vanish &&
         !is_diagnosed && (!is_forced_inline || have_same_processor(caller, target));
}

void prepare_to_split(llvm::CallBase& call) {
  if (call.getParent()->isEntryBlock()) {
    llvm::PrepareToSplitEntryBlock(*call.getParent(), call.getIterator());
  }
}

void ensure_location(llvm::CallBase& call) {
  llvm::DISubprogram* scope = call.getFunction()->getSubprogram();
  if (scope != nullptr && !call.getDebugLoc()) {
    call.setDebugLoc(llvm::DILocation::get(call.getContext(), /*Line=*/0, /*Column=*/0, scope));
  }
}

}  // namespace whittle::plugin
