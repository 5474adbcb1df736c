#include "llvm/memory/allocation.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "llvm/linkage.h"
#include "llvm/memory/accesses.h"

namespace whittle::plugin {
namespace {

/// Wrappers are short, so a search through more uses than this gives up.
constexpr int kMaxWrapperUses = 64;

std::optional<LibraryCall> classify_by_attributes(const llvm::CallBase& call) {
  const llvm::Attribute attribute = call.getFnAttr(llvm::Attribute::AllocKind);
  if (!attribute.isValid()) return std::nullopt;
  using Kind = llvm::AllocFnKind;
  const auto has = [&](Kind kind) { return (attribute.getAllocKind() & kind) != Kind::Unknown; };
  const auto pointers = llvm::count_if(
      call.args(), [](const llvm::Value* argument) { return argument->getType()->isPointerTy(); });
  const bool takes_object =
      pointers == 1 && call.paramHasAttr(0, llvm::Attribute::AllocatedPointer);
  const bool gives_object = call.getType()->isPointerTy();
  if (has(Kind::Free) && takes_object && call.getType()->isVoidTy()) return LibraryCall::kFree;
  if (has(Kind::Realloc) && takes_object && gives_object && !has(Kind::Zeroed)) {
    return LibraryCall::kReallocate;
  }
  if (!has(Kind::Alloc) || pointers != 0 || !gives_object) return std::nullopt;
  if (has(Kind::Zeroed)) return LibraryCall::kAllocateZeroed;
  return has(Kind::Uninitialized) ? std::optional(LibraryCall::kAllocate) : std::nullopt;
}

std::optional<LibraryCall> classify_by_name(llvm::LibFunc function) {
  switch (function) {
    case llvm::LibFunc_malloc:
    case llvm::LibFunc_aligned_alloc:
    case llvm::LibFunc_Znwj:
    case llvm::LibFunc_Znwm:
    case llvm::LibFunc_Znaj:
    case llvm::LibFunc_Znam:
    case llvm::LibFunc_ZnwmSt11align_val_t: return LibraryCall::kAllocate;
    case llvm::LibFunc_calloc: return LibraryCall::kAllocateZeroed;
    case llvm::LibFunc_realloc: return LibraryCall::kReallocate;
    case llvm::LibFunc_free:
    case llvm::LibFunc_ZdlPv:
    case llvm::LibFunc_ZdlPvj:
    case llvm::LibFunc_ZdlPvm:
    case llvm::LibFunc_ZdaPv:
    case llvm::LibFunc_ZdaPvj:
    case llvm::LibFunc_ZdaPvm:
    case llvm::LibFunc_ZdlPvmSt11align_val_t: return LibraryCall::kFree;
    case llvm::LibFunc_memcpy:
    case llvm::LibFunc_memmove: return LibraryCall::kCopy;
    case llvm::LibFunc_memset: return LibraryCall::kFill;
    case llvm::LibFunc_bcmp:
    case llvm::LibFunc_memcmp:
    case llvm::LibFunc_strcmp:
    case llvm::LibFunc_strlen:
    case llvm::LibFunc_strncmp:
    case llvm::LibFunc_strnlen: return LibraryCall::kCompare;
    default: return std::nullopt;
  }
}

/// Whether `use` only reads, writes, compares or frees through the pointer.
bool keeps_no_copy(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  if (is_accessed_address(use) || llvm::isa<llvm::ICmpInst>(user)) return true;
  const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
  if (call == nullptr || !call->isArgOperand(&use)) return false;
  const std::optional<LibraryCall> kind = classify(*call);
  return kind == LibraryCall::kFree ||
         ((kind == LibraryCall::kCopy || kind == LibraryCall::kFill) && call->use_empty());
}

/// `budget` counts the uses that may still be looked at.
bool is_only_freed(const llvm::Argument& parameter, int& budget) {
  bool is_freed = false;
  for (const llvm::Use& use : parameter.uses()) {
    if (--budget < 0) return false;
    if (llvm::isa<llvm::ICmpInst>(use.getUser())) continue;
    const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    if (call == nullptr || !call->isArgOperand(&use)) return false;
    const llvm::Function* callee = entered_function(*call);
    is_freed = callee == nullptr ? classify(*call) == LibraryCall::kFree
                                 : use.getOperandNo() < callee->arg_size() &&
                                       is_only_freed(*callee->getArg(use.getOperandNo()), budget);
    if (!is_freed) return false;
  }
  return is_freed && !parameter.hasPassPointeeByValueCopyAttr() &&
         !may_be_another_copy(*parameter.getParent());
}

}  // namespace

std::optional<llvm::LibFunc> library_function(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration() || callee->isIntrinsic() ||
      call.isNoBuiltin()) {
    return std::nullopt;
  }
  // Setting up the table takes longer than a lookup, and a thread seldom sees a second target.
  thread_local std::optional<std::pair<llvm::Triple, llvm::TargetLibraryInfoImpl>> table;
  const llvm::Triple& target = callee->getParent()->getTargetTriple();
  if (!table || table->first != target) table.emplace(target, target);
  const llvm::TargetLibraryInfo library(table->second, call.getFunction());
  llvm::LibFunc function{};
  if (!library.getLibFunc(*callee, function) || !library.has(function)) return std::nullopt;
  return function;
}

std::optional<LibraryCall> classify(const llvm::CallBase& call) {
  if (call.hasOperandBundlesOtherThan({llvm::LLVMContext::OB_funclet})) return std::nullopt;
  if (const auto* intrinsic = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    if (intrinsic->isVolatile()) return std::nullopt;
    if (llvm::isa<llvm::MemSetInst>(call)) return LibraryCall::kFill;
    return llvm::isa<llvm::MemTransferInst>(call) ? std::optional(LibraryCall::kCopy)
                                                  : std::nullopt;
  }
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration() || call.isNoBuiltin()) return std::nullopt;
  if (call.getType()->isPointerTy() && call.getType()->getPointerAddressSpace() != 0) {
    return std::nullopt;
  }
  if (const std::optional<LibraryCall> kind = classify_by_attributes(call)) return kind;
  const std::optional<llvm::LibFunc> function = library_function(call);
  return function ? classify_by_name(*function) : std::nullopt;
}

bool is_wrapped(const llvm::CallBase& call) {
  // A fixed size marks a constructor. Its objects are of one kind, and better taken as one.
  const bool has_variable_size = llvm::any_of(call.args(), [](const llvm::Value* argument) {
    return argument->getType()->isIntegerTy() && !llvm::isa<llvm::Constant>(argument);
  });
  if (!has_variable_size) return false;
  bool is_returned = false;
  int budget = kMaxWrapperUses;
  llvm::SmallSetVector<const llvm::Value*, 8> pointers;
  pointers.insert(&call);
  for (size_t next = 0; next < pointers.size(); ++next) {
    for (const llvm::Use& use : pointers[next]->uses()) {
      const llvm::User* user = use.getUser();
      if (--budget < 0) return false;
      if (llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::GetElementPtrInst>(user)) {
        if (!user->getType()->isPointerTy()) return false;
        pointers.insert(user);
      } else if (llvm::isa<llvm::ReturnInst>(user)) {
        is_returned = true;
      } else if (!keeps_no_copy(use)) {
        return false;
      }
    }
  }
  return is_returned;
}

bool is_only_freed(const llvm::Argument& parameter) {
  int budget = kMaxWrapperUses;
  return parameter.getType()->isPointerTy() && is_only_freed(parameter, budget);
}

}  // namespace whittle::plugin
