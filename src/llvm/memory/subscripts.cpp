#include "llvm/memory/subscripts.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "llvm/memory/accesses.h"

namespace whittle::plugin {
namespace {

// A mark is a call of this intrinsic with one of these attributes, whose value is `BEGIN:END`.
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
  if (is_accessed_address(use)) return true;
  const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(use.getUser());
  return step != nullptr && depth < kMaxSubscriptDepth && selects_within(*step) &&
         llvm::all_of(
             step->uses(), [&](const llvm::Use& next) { return only_selects(next, depth + 1); });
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

int64_t member_size(const llvm::StructType& fields, unsigned field,
                    const llvm::DataLayout& layout) {
  // Clang may put bytes of padding behind the last member.
  const auto behind = fields.elements().drop_front(field + 1);
  const bool is_last = behind.empty() || (behind.size() == 1 && behind.front()->isArrayTy() &&
                                          behind.front()->getArrayElementType()->isIntegerTy(8));
  const uint64_t size = layout.getTypeAllocSize(fields.getElementType(field));
  return is_last || size == 0 || size >= kFar ? kUnbounded : static_cast<int64_t>(size);
}

/// The distance back from a member to the start of an array, or of a union, that ends there.
int64_t size_of_array_before(llvm::StructType& fields, unsigned field,
                             const llvm::DataLayout& layout) {
  if (field == 0) return 0;
  const llvm::StructLayout& places = *layout.getStructLayout(&fields);
  int64_t distance = places.getElementOffset(field) - places.getElementOffset(field - 1);
  llvm::Type* before = fields.getElementType(field - 1);
  while (auto* inner = llvm::dyn_cast<llvm::StructType>(before)) {
    if (inner->getNumElements() == 0 ||
        (inner->hasName() && inner->getName().starts_with("union.")))
      break;
    distance -= layout.getStructLayout(inner)->getElementOffset(inner->getNumElements() - 1);
    before = inner->elements().back();
  }
  return before->isAggregateType() ? std::min(distance, kFar) : 0;
}

/// Whether `step` takes a variable element of an array, or the first as a pointer. LLVM merges
/// other constant steps that have the same offset, whatever their types, so those show nothing. It
/// removes the step to the first element at the same time.
bool indexes_array(const llvm::GetElementPtrInst& step) {
  const llvm::Type* array = step.getSourceElementType();
  return array->isArrayTy() && !array->isScalableTy() && selects_within(step) &&
         (!step.hasAllConstantIndices() || step.hasAllZeroIndices());
}

std::optional<ArrayMember> indexed_member(const llvm::GetElementPtrInst& step) {
  const auto* member = llvm::dyn_cast<llvm::GetElementPtrInst>(step.getPointerOperand());
  if (member == nullptr || member->getResultElementType() != step.getSourceElementType() ||
      !selects_within(*member)) {
    return std::nullopt;
  }
  auto* fields = llvm::dyn_cast<llvm::StructType>(member->getSourceElementType());
  if (fields == nullptr || fields->isLiteral()) return std::nullopt;
  const llvm::DataLayout& layout = step.getDataLayout();
  const unsigned field = llvm::cast<llvm::ConstantInt>(member->getOperand(2))->getZExtValue();
  const int64_t size = member_size(*fields, field, layout);
  if (only_selects(step.getOperandUse(0))) return ArrayMember{{0, size}, true};
  // A pointer to the first member is also one to the whole struct.
  if (layout.getStructLayout(fields)->getElementOffset(field) == 0) return std::nullopt;
  return ArrayMember{{-size_of_array_before(*fields, field, layout), size}, false};
}

/// Whether `step` counts back by several bytes, as from a member to its owner.
bool counts_bytes_back(const llvm::GetElementPtrInst& step) {
  namespace match = llvm::PatternMatch;
  if (!step.getSourceElementType()->isIntegerTy(8) || step.getNumIndices() != 1 ||
      !step.getType()->isPointerTy()) {
    return false;
  }
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(step.getOperand(1));
  return constant != nullptr ? constant->getValue().slt(-1)
                             : match::match(step.getOperand(1), match::m_Neg(match::m_Value()));
}

/// The mark that the pointer in `step` gets, if any. An empty one goes wherever the pointer may
/// leave a marked array, since LLVM may add up those constants with others so that they cancel.
std::optional<ArrayMember> mark_for(const llvm::GetElementPtrInst& step) {
  const llvm::Use& pointer = step.getOperandUse(0);
  if (marked_array(*pointer) || llvm::isa<llvm::AllocaInst, llvm::Constant>(pointer))
    return std::nullopt;
  if (counts_bytes_back(step)) return ArrayMember{};
  if (!indexes_array(step) || needs_no_mark(pointer)) return std::nullopt;
  // Arithmetic on a pointer to bytes is never taken for a subscript.
  if (step.hasAllZeroIndices() && step.getResultElementType()->isIntegerTy(8) &&
      !only_selects(pointer))
    return std::nullopt;
  if (const std::optional<ArrayMember> member = indexed_member(step)) return member;
  // A row counts as part of its array.
  const auto* outer = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer);
  const bool is_row = outer != nullptr && indexes_array(*outer) && !outer->hasAllZeroIndices();
  return is_row ? std::nullopt : std::optional(ArrayMember{});
}

void mark(llvm::GetElementPtrInst& step, const ArrayMember& array) {
  llvm::IRBuilder<> builder(&step);
  llvm::CallInst* call =
      builder.CreateIntrinsic(kMarkIntrinsic, step.getType(), step.getPointerOperand());
  const char* kind = array.is_only_subscripted ? kSubscriptedMark : kPassedMark;
  call->addFnAttr(
      llvm::Attribute::get(step.getContext(), kind,
                           llvm::itostr(array.bytes.begin) + ":" + llvm::itostr(array.bytes.end)));
  step.setOperand(0, call);
}

}  // namespace

size_t add_array_marks(llvm::Module& module) {
  std::vector<std::pair<llvm::GetElementPtrInst*, ArrayMember>> found;
  for (llvm::Function& function : module) {
    if (function.hasOptNone() || llvm::none_of(llvm::instructions(function), has_clang_tag))
      continue;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      if (step == nullptr) continue;
      if (const std::optional<ArrayMember> array = mark_for(*step))
        found.emplace_back(step, *array);
    }
  }
  for (const auto& [step, array] : found) mark(*step, array);
  return found.size();
}

size_t remove_array_marks(llvm::Module& module) {
  size_t count = 0;
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (function.getIntrinsicID() != kMarkIntrinsic || function.use_empty()) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      if (!marked_array(*user)) continue;
      user->replaceAllUsesWith(user->getOperand(0));
      llvm::cast<llvm::Instruction>(user)->eraseFromParent();
      ++count;
    }
    if (function.use_empty()) function.eraseFromParent();
  }
  return count;
}

std::optional<ArrayMember> marked_array(const llvm::Value& pointer) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&pointer);
  if (call == nullptr || call->getIntrinsicID() != kMarkIntrinsic) return std::nullopt;
  const bool is_only_subscripted = call->hasFnAttr(kSubscriptedMark);
  const llvm::Attribute mark =
      call->getFnAttr(is_only_subscripted ? kSubscriptedMark : kPassedMark);
  if (!mark.isValid()) return std::nullopt;
  const auto [begin, end] = mark.getValueAsString().split(':');
  ByteRange bytes;
  if (begin.getAsInteger(10, bytes.begin) || end.getAsInteger(10, bytes.end)) return std::nullopt;
  return ArrayMember{bytes, is_only_subscripted};
}

}  // namespace whittle::plugin
