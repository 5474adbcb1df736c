#include "llvm/memory/subscripts.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "llvm/memory/array_members.h"

namespace whittle::plugin {
namespace {

/// The named metadata that lists the access groups which are marks.
constexpr const char* kMarkList = "whittle.subscripts";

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
  llvm::MDNode* mark = nullptr;
  for (llvm::Function& function : module) {
    if (!arrays.has_strict_rules(function)) continue;
    for (llvm::Instruction& access : llvm::instructions(function)) {
      const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
      if (pointer == nullptr || !is_member_subscript(pointer)) continue;
      if (mark == nullptr) {
        mark = llvm::MDNode::getDistinct(module.getContext(), {});
        module.getOrInsertNamedMetadata(kMarkList)->addOperand(mark);
      }
      llvm::MDNode* groups = access.getMetadata(llvm::LLVMContext::MD_access_group);
      access.setMetadata(llvm::LLVMContext::MD_access_group, llvm::uniteAccessGroups(groups, mark));
    }
  }
}

SubscriptMarks::SubscriptMarks(const llvm::Module& module) {
  if (const llvm::NamedMDNode* list = module.getNamedMetadata(kMarkList)) {
    groups_.insert_range(list->operands());
  }
}

/// The attachment is one group or a list of them.
bool SubscriptMarks::has_mark(const llvm::Instruction& access) const {
  const llvm::MDNode* groups = access.getMetadata(llvm::LLVMContext::MD_access_group);
  const auto is_mark = [&](const llvm::Metadata* group) {
    return groups_.contains(llvm::dyn_cast<llvm::MDNode>(group));
  };
  return groups != nullptr && (is_mark(groups) || llvm::any_of(groups->operands(), is_mark));
}

}  // namespace whittle::plugin
