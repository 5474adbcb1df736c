#include "llvm/bounds.h"

#include <llvm/IR/PatternMatch.h>

namespace whittle::plugin {
namespace {

constexpr int kMaxEarlierBranches = 4;

std::optional<Bound> bound_on_edge(const llvm::BasicBlock& source, const llvm::BasicBlock& target) {
  using namespace llvm::PatternMatch;
  llvm::CmpPredicate predicate;
  llvm::Value* value = nullptr;
  const llvm::APInt* limit = nullptr;
  llvm::BasicBlock* if_true = nullptr;
  llvm::BasicBlock* if_false = nullptr;
  if (!match(source.getTerminator(),
             m_Br(m_ICmp(predicate, m_Value(value), m_APInt(limit)), if_true, if_false)) ||
      if_true == if_false) {
    return std::nullopt;
  }
  const auto range = llvm::ConstantRange::makeExactICmpRegion(predicate, *limit);
  return Bound{value, &target == if_true ? range : range.inverse()};
}

}  // namespace

std::optional<Bound> bound_with_earlier_edges(const llvm::BasicBlock& source,
                                              const llvm::BasicBlock& target) {
  std::optional<Bound> bound = bound_on_edge(source, target);
  const llvm::BasicBlock* block = &source;
  for (int count = 0; bound && count < kMaxEarlierBranches; ++count) {
    const llvm::BasicBlock* before = block->getSinglePredecessor();
    if (before == nullptr) break;
    const std::optional<Bound> earlier = bound_on_edge(*before, *block);
    if (earlier && earlier->value == bound->value) {
      return Bound{bound->value, bound->range.intersectWith(earlier->range)};
    }
    block = before;
  }
  return std::nullopt;
}

}  // namespace whittle::plugin
