#include "llvm/memory/subscripts.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "llvm/memory/array_members.h"

namespace whittle::plugin {
namespace {

constexpr const char* kSubscriptMark = "whittle.subscript";

/// Clang selects a member, and an element of an array, in a step of its own that starts with 0.
bool selects_within(const llvm::GEPOperator& step) {
  const auto* first = llvm::dyn_cast<llvm::Constant>(step.getOperand(1));
  return step.isInBounds() && step.getNumIndices() == 2 && first != nullptr && first->isNullValue();
}

/// Whether `pointer` comes from a member by subscripts and further members alone.
bool is_member_subscript(const llvm::Value* pointer) {
  bool has_subscript = false;
  while (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer)) {
    if (llvm::isa<llvm::Constant>(step)) return has_subscript;
    if (step->getNumIndices() == 0 || !selects_within(*step)) return false;
    if (has_subscript && step->getSourceElementType()->isStructTy()) return true;
    has_subscript |= !step->hasAllConstantIndices();
    pointer = step->getPointerOperand();
  }
  return false;
}

}  // namespace

void mark_subscripts(llvm::Module& module) {
  ArrayMembers arrays(module.getDataLayout());
  llvm::MDNode* mark = llvm::MDNode::get(module.getContext(), {});
  for (llvm::Function& function : module) {
    if (!arrays.has_strict_rules(function)) continue;
    for (llvm::Instruction& access : llvm::instructions(function)) {
      const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
      if (pointer != nullptr && is_member_subscript(pointer))
        access.setMetadata(kSubscriptMark, mark);
    }
  }
}

bool is_marked_subscript(const llvm::Instruction& access) {
  return access.hasMetadataOtherThanDebugLoc() && access.hasMetadata(kSubscriptMark);
}

}  // namespace whittle::plugin
