#include "llvm/memory/subscripts.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace whittle::plugin {
namespace {

// A mark is a call of this intrinsic with one of these attributes, whose value is the array's size.
// LLVM does not merge calls whose attributes differ.
constexpr llvm::Intrinsic::ID kMarkIntrinsic = llvm::Intrinsic::strip_invariant_group;
constexpr const char* kSubscriptedMark = "whittle-subscripted-array";
constexpr const char* kPassedMark = "whittle-array";

/// The steps from a member to an access that are followed.
constexpr int kMaxSubscriptDepth = 8;

/// Clang derives the type in each of its tags from `char`: see "tbaa Metadata" in LLVM's reference.
bool has_clang_tag(const llvm::Instruction& access) {
  const llvm::MDNode* type = access.getMetadata(llvm::LLVMContext::MD_tbaa);
  while (type != nullptr && type->getNumOperands() > 1) {
    if (type->getOperand(0).equalsStr("omnipotent char")) return true;
    type = llvm::dyn_cast<llvm::MDNode>(type->getOperand(1));
  }
  return false;
}

/// Clang selects a member, or an element of an array, in a step of its own that starts with 0.
bool selects_within(const llvm::GetElementPtrInst& step) {
  return step.isInBounds() && step.getNumIndices() == 2 && step.getType()->isPointerTy() &&
         llvm::isa<llvm::ConstantInt>(step.getOperand(1)) &&
         llvm::cast<llvm::ConstantInt>(step.getOperand(1))->isZero();
}

/// Whether `use` leads to loads and stores alone, by selecting within what it points to.
bool only_selects(const llvm::Use& use, int depth = 0) {
  const llvm::User* user = use.getUser();
  if (llvm::isa<llvm::LoadInst>(user)) return true;
  if (llvm::isa<llvm::StoreInst>(user)) {
    return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
  }
  const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
  return step != nullptr && depth < kMaxSubscriptDepth && selects_within(*step) &&
         llvm::all_of(
             step->uses(), [&](const llvm::Use& next) { return only_selects(next, depth + 1); });
}

/// Whether `use` takes a variable element of the array, for loads and stores alone.
bool is_plain_subscript(const llvm::Use& use, const llvm::Type& array) {
  const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(use.getUser());
  return step != nullptr && step->getSourceElementType() == &array && only_selects(use);
}

/// Whether what follows `use` needs no mark: its offsets are exact, or LLVM knows the callee.
bool needs_no_mark(const llvm::Use& use, int depth = 0) {
  const llvm::User* user = use.getUser();
  if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
    return step->hasAllConstantIndices() && depth < kMaxSubscriptDepth &&
           llvm::all_of(
               step->uses(), [&](const llvm::Use& next) { return needs_no_mark(next, depth + 1); });
  }
  return llvm::isa<llvm::IntrinsicInst, llvm::ICmpInst, llvm::PtrToIntInst>(user) ||
         only_selects(use);
}

std::optional<ArrayMember> marked_array(const llvm::Value& pointer) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&pointer);
  if (call == nullptr || call->getIntrinsicID() != kMarkIntrinsic) return std::nullopt;
  const bool is_only_subscripted = call->hasFnAttr(kSubscriptedMark);
  const llvm::Attribute mark =
      call->getFnAttr(is_only_subscripted ? kSubscriptedMark : kPassedMark);
  int64_t size = 0;
  if (!mark.isValid() || mark.getValueAsString().getAsInteger(10, size)) return std::nullopt;
  return ArrayMember{std::clamp<int64_t>(size, 1, kUnbounded), is_only_subscripted};
}

void mark(llvm::GetElementPtrInst& member, int64_t size, const char* kind,
          llvm::function_ref<bool(llvm::Use&)> is_marked) {
  if (llvm::none_of(member.uses(), is_marked)) return;
  llvm::IRBuilder<> builder(member.getNextNode());
  llvm::CallInst* call = builder.CreateIntrinsic(kMarkIntrinsic, member.getType(), &member);
  call->addFnAttr(llvm::Attribute::get(member.getContext(), kind, llvm::itostr(size)));
  member.replaceUsesWithIf(call, is_marked);
}

}  // namespace

std::optional<ArrayMember> ArrayMembers::at(const llvm::Value& pointer) {
  const auto* member = llvm::dyn_cast<llvm::GetElementPtrInst>(&pointer);
  if (member == nullptr) return marked_array(pointer);
  auto* fields = llvm::dyn_cast<llvm::StructType>(member->getSourceElementType());
  if (fields == nullptr || fields->isLiteral() || !selects_within(*member)) return std::nullopt;
  llvm::Type* array = member->getResultElementType();
  if (!array->isArrayTy() || array->isScalableTy() ||
      !has_strict_aliasing(*member->getFunction())) {
    return std::nullopt;
  }
  const llvm::DataLayout& layout = member->getDataLayout();
  const uint64_t field = llvm::cast<llvm::ConstantInt>(member->getOperand(2))->getZExtValue();
  const bool is_only_subscripted = llvm::all_of(
      member->uses(), [&](const llvm::Use& use) { return is_plain_subscript(use, *array); });
  // A pointer to the first member is also one to the whole struct.
  if (!is_only_subscripted && layout.getStructLayout(fields)->getElementOffset(field) == 0) {
    return std::nullopt;
  }
  // Clang may put bytes of padding behind the last member.
  const auto is_bytes = [](const llvm::Type* type) {
    return type->isArrayTy() && type->getArrayElementType()->isIntegerTy(8);
  };
  const auto behind = fields->elements().drop_front(field + 1);
  const uint64_t size = layout.getTypeAllocSize(array);
  const bool is_open = behind.empty() || (behind.size() == 1 && is_bytes(behind.front()));
  return ArrayMember{is_open || size == 0 || size >= kFar ? kUnbounded : static_cast<int64_t>(size),
                     is_only_subscripted};
}

bool ArrayMembers::has_strict_aliasing(const llvm::Function& function) {
  const auto [entry, is_new] = strict_functions_.try_emplace(&function);
  if (is_new) entry->second = llvm::any_of(llvm::instructions(function), has_clang_tag);
  return entry->second;
}

bool add_array_marks(llvm::Module& module) {
  ArrayMembers arrays;
  std::vector<std::pair<llvm::GetElementPtrInst*, int64_t>> members;
  for (llvm::Function& function : module) {
    if (function.hasOptNone()) continue;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* member = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      if (member == nullptr) continue;
      if (const auto array = arrays.at(*member)) members.emplace_back(member, array->size);
    }
  }
  for (const auto& [member, size] : members) {
    const llvm::Type& array = *member->getResultElementType();
    mark(*member, size, kSubscriptedMark, [&](const llvm::Use& use) {
      return is_plain_subscript(use, array) && !needs_no_mark(use);
    });
    // Arithmetic on a pointer to bytes is never taken for a subscript.
    if (array.getArrayElementType()->isIntegerTy(8)) continue;
    mark(*member, size, kPassedMark, [](const llvm::Use& use) { return !needs_no_mark(use); });
  }
  return !members.empty();
}

bool remove_array_marks(llvm::Module& module) {
  bool has_changed = false;
  for (llvm::Function& function : module) {
    if (function.getIntrinsicID() != kMarkIntrinsic) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      if (!marked_array(*user)) continue;
      user->replaceAllUsesWith(user->getOperand(0));
      llvm::cast<llvm::Instruction>(user)->eraseFromParent();
      has_changed = true;
    }
  }
  return has_changed;
}

}  // namespace whittle::plugin
