#include "llvm/estimates.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>

namespace whittle::plugin {
namespace {

/// A function that gives another function's result of `Analysis`.
template <typename Analysis>
auto results_of(llvm::FunctionAnalysisManager& analyses) {
  return [&analyses](llvm::Function& function) ->
         typename Analysis::Result& { return analyses.getResult<Analysis>(function); };
}

}  // namespace

double Estimates::frequency(llvm::BasicBlock& block) {
  const auto& blocks = analyses_.getResult<llvm::BlockFrequencyAnalysis>(*block.getParent());
  return static_cast<double>(blocks.getBlockFreq(&block).getFrequency()) /
         static_cast<double>(blocks.getEntryFreq().getFrequency());
}

std::optional<uint64_t> Estimates::count(llvm::BasicBlock& block) {
  llvm::Function& function = *block.getParent();
  if (!function.hasProfileData()) return std::nullopt;
  return analyses_.getResult<llvm::BlockFrequencyAnalysis>(function).getBlockProfileCount(&block);
}

bool Estimates::must_not_grow(llvm::BasicBlock& block) {
  const llvm::Function& function = *block.getParent();
  if (function.hasOptSize() || function.hasFnAttribute(llvm::Attribute::Cold)) return true;
  const std::optional<uint64_t> runs = count(block);
  return runs && (*runs == 0 || profile_.isColdCount(*runs));
}

bool Estimates::is_hot(llvm::Function& function) {
  return llvm::any_of(function, [&](llvm::BasicBlock& block) {
    const std::optional<uint64_t> runs = count(block);
    return runs && profile_.isHotCount(*runs);
  });
}

int64_t Estimates::size(llvm::Instruction& instruction) {
  const llvm::InstructionCost cost =
      analyses_.getResult<llvm::TargetIRAnalysis>(*instruction.getFunction())
          .getInstructionCost(&instruction, llvm::TargetTransformInfo::TCK_CodeSize);
  return cost.isValid() ? cost.getValue() : 1;
}

bool Estimates::would_inline(llvm::CallBase& call, llvm::Function& target) {
  if (!inliner_follows_ || target.isDeclaration() || &target == call.getFunction()) return false;
  return static_cast<bool>(llvm::getInlineCost(
      call, &target, llvm::getInlineParams(), analyses_.getResult<llvm::TargetIRAnalysis>(target),
      results_of<llvm::AssumptionAnalysis>(analyses_),
      results_of<llvm::TargetLibraryAnalysis>(analyses_),
      results_of<llvm::BlockFrequencyAnalysis>(analyses_), &profile_));
}

double Estimates::growth_per_saving(llvm::CallBase& call, bool is_hot) {
  const llvm::InlineParams limits = llvm::getInlineParams();
  const int growth = is_hot ? limits.HotCallSiteThreshold.value_or(limits.DefaultThreshold)
                            : limits.DefaultThreshold;
  const int saving = llvm::getCallsiteCost(
      analyses_.getResult<llvm::TargetIRAnalysis>(*call.getFunction()), call, call.getDataLayout());
  return static_cast<double>(growth) / std::max(saving, 1);
}

}  // namespace whittle::plugin
