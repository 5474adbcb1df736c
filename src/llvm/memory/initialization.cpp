#include "llvm/memory/initialization.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/PatternMatch.h>

namespace whittle::plugin {
namespace {

/// The instructions on all paths together that one proof looks at.
constexpr int kMaxProofSteps = 400;

/// Follows each path from an instruction until something may read the object unseen.
class OverwriteProof {
 public:
  OverwriteProof(const llvm::Value& pointer, const llvm::DataLayout& layout) : layout_(layout) {
    std::tie(base_, origin_) = split(pointer);
  }

  ByteRanges run(const llvm::Instruction& start, bool is_unshared) {
    Path path{.is_unshared = is_unshared};
    path.blocks.push_back(start.getParent());
    // Passing the definition of the pointer again would lead to another object.
    if (const auto* definition = llvm::dyn_cast<llvm::Instruction>(base_)) {
      path.blocks.push_back(definition->getParent());
    }
    if (const auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&start)) {
      enter(*invoke->getNormalDest(), path);
    } else if (!start.isTerminator()) {
      follow(*start.getNextNode(), path);
    }
    return on_all_paths_.value_or(ByteRanges());
  }

 private:
  struct Path {
    /// Whether only `base_`, and constant offsets from it, lead to the object.
    bool is_unshared;
    ByteRanges stored;
    ByteRanges loaded;
    llvm::SmallVector<const llvm::BasicBlock*> blocks;
  };

  std::pair<const llvm::Value*, int64_t> split(const llvm::Value& pointer) const {
    int64_t offset = 0;
    const llvm::Value* base = llvm::GetPointerBaseWithConstantOffset(&pointer, offset, layout_);
    return std::abs(offset) < kFar ? std::pair(base, offset) : std::pair(&pointer, int64_t{0});
  }

  bool is_derived(const llvm::Value* value) const {
    return value->getType()->isPointerTy() && split(*value).first == base_;
  }

  void follow(const llvm::Instruction& first, Path& path) {
    const llvm::BasicBlock& block = *first.getParent();
    for (const llvm::Instruction& instruction :
         llvm::make_range(first.getIterator(), block.end())) {
      if (--budget_ < 0 || !pass(instruction, path)) return end(path);
    }
    const llvm::Instruction& terminator = *block.getTerminator();
    // The object is never looked at again, so only what has been loaded is not overwritten.
    if (llvm::isa<llvm::UnreachableInst>(terminator))
      path.stored = without({-kFar, kFar}, path.loaded);
    if (terminator.getNumSuccessors() == 0) return end(path);
    for (unsigned edge = 0; edge < terminator.getNumSuccessors(); ++edge) {
      if (!finds_null(terminator, edge)) enter(*terminator.getSuccessor(edge), path);
    }
  }

  void enter(const llvm::BasicBlock& block, Path path) {
    if (llvm::is_contained(path.blocks, &block)) return end(path);
    path.blocks.push_back(&block);
    follow(block.front(), path);
  }

  /// Where the allocation has failed there is nothing to read.
  bool finds_null(const llvm::Instruction& terminator, unsigned edge) const {
    namespace match = llvm::PatternMatch;
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator);
    const auto outcome = edge == 0 ? llvm::CmpInst::ICMP_EQ : llvm::CmpInst::ICMP_NE;
    return branch != nullptr && branch->isConditional() &&
           !branch->getFunction()->nullPointerIsDefined() &&
           match::match(branch->getCondition(),
                        match::m_SpecificICmp(outcome, match::m_Specific(base_), match::m_Zero()));
  }

  /// Returns false if `instruction` may read any of the object, or let other code do so.
  bool pass(const llvm::Instruction& instruction, Path& path) const {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
    const bool is_plain_access =
        pointer != nullptr && !instruction.isAtomic() && !instruction.isVolatile();
    const bool makes_no_copy =
        llvm::isa<llvm::ICmpInst, llvm::LoadInst>(instruction) ||
        (llvm::isa<llvm::GetElementPtrInst>(instruction) && is_derived(&instruction));
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      path.is_unshared &= !is_derived(store->getValueOperand());
    } else if (!makes_no_copy) {
      path.is_unshared &= llvm::none_of(instruction.operand_values(),
                                        [&](const llvm::Value* used) { return is_derived(used); });
    }
    if (pointer != nullptr && is_derived(pointer)) {
      return is_plain_access && record(instruction, split(*pointer).second - origin_, path);
    }
    if (path.is_unshared || (is_plain_access && is_other_object(*pointer))) return true;
    return !instruction.mayReadFromMemory() && !instruction.isVolatile() &&
           llvm::isGuaranteedToTransferExecutionToSuccessor(&instruction);
  }

  bool is_other_object(const llvm::Value& pointer) const {
    const llvm::Value* ours = llvm::getUnderlyingObject(base_);
    const llvm::Value* other = llvm::getUnderlyingObject(&pointer);
    if (ours == other) return false;
    return (llvm::isIdentifiedObject(ours) && llvm::isIdentifiedObject(other)) ||
           (llvm::isIdentifiedFunctionLocal(ours) && llvm::isa<llvm::Argument>(other));
  }

  bool record(const llvm::Instruction& access, int64_t offset, Path& path) const {
    llvm::Type* type = llvm::getLoadStoreType(&access);
    const llvm::TypeSize size = layout_.getTypeStoreSize(type);
    if (size.isScalable() || size.getFixedValue() >= kFar) return false;
    const ByteRange bytes{offset, offset + static_cast<int64_t>(size.getFixedValue())};
    if (llvm::isa<llvm::LoadInst>(access)) {
      path.loaded.push_back(bytes);
    } else if (!type->isAggregateType()) {
      llvm::append_range(path.stored, without(bytes, path.loaded));
    }
    return true;
  }

  void end(const Path& path) {
    if (!on_all_paths_) {
      on_all_paths_ = path.stored;
      return;
    }
    const ByteRanges spared = without({-kUnbounded, kUnbounded}, path.stored);
    for (const ByteRange& bytes : std::exchange(*on_all_paths_, {})) {
      llvm::append_range(*on_all_paths_, without(bytes, spared));
    }
  }

  const llvm::DataLayout& layout_;
  const llvm::Value* base_ = nullptr;
  /// The offset from `base_` at which the results count as 0.
  int64_t origin_ = 0;
  int budget_ = kMaxProofSteps;
  std::optional<ByteRanges> on_all_paths_;
};

}  // namespace

ByteRanges overwritten_after_allocation(const llvm::CallBase& call) {
  return OverwriteProof(call, call.getDataLayout()).run(call, /*is_unshared=*/true);
}

ByteRanges overwritten_after_fill(const llvm::CallBase& fill) {
  return OverwriteProof(*fill.getArgOperand(0), fill.getDataLayout())
      .run(fill, /*is_unshared=*/false);
}

}  // namespace whittle::plugin
