#include "llvm/memory/index_ranges.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

namespace whittle::plugin {
namespace {

/// A product that needs this many bits fewer than an address has cannot make a sum wrap around.
constexpr unsigned kSpareAddressBits = 8;
/// An index may have been scaled by a shift, as far as this.
constexpr unsigned kMaxFollowedZeros = 8;

int64_t followed_bound(const llvm::APInt& bound) {
  if (bound.getSignificantBits() <= 32) return bound.getSExtValue();
  return bound.isNegative() ? -kUnbounded : kUnbounded;
}

llvm::ConstantRange range_in_loops(llvm::Instruction& index, llvm::ScalarEvolution& evolution) {
  const llvm::SCEV* value = evolution.getSCEV(&index);
  llvm::ConstantRange range = evolution.getSignedRange(value);
  if (range.isEmptySet()) return range;
  // In a loop that tests at its head, the counter's last value never reaches the body.
  const llvm::APInt last = range.getSignedMax();
  const bool misses_last = evolution.isKnownPredicateAt(llvm::ICmpInst::ICMP_SLT, value,
                                                        evolution.getConstant(last), &index);
  return misses_last ? range.difference(last) : range;
}

}  // namespace

Offsets IndexRanges::products(llvm::Value& index, int64_t scale, llvm::GEPNoWrapFlags flags,
                              const llvm::DataLayout& layout, bool uses_loop_bounds) {
  const llvm::KnownBits bits = llvm::computeKnownBits(&index, layout);
  llvm::ConstantRange range =
      llvm::computeConstantRange(&index, /*ForSigned=*/true)
          .intersectWith(llvm::ConstantRange::fromKnownBits(bits, /*IsSigned=*/true),
                         llvm::ConstantRange::Signed);
  if (auto* computed = llvm::dyn_cast<llvm::Instruction>(&index); computed && uses_loop_bounds) {
    auto& evolution = analyses_.getResult<llvm::ScalarEvolutionAnalysis>(*computed->getFunction());
    range = range.intersectWith(range_in_loops(*computed, evolution), llvm::ConstantRange::Signed);
  }
  const unsigned needed_bits = range.getMinSignedBits() + llvm::Log2_64_Ceil(scale);
  const bool fits_address = needed_bits + kSpareAddressBits <= layout.getIndexSizeInBits(0);
  // A product that wraps around stays a multiple only of the power of two in the scale.
  if (range.isEmptySet() || !(flags.hasNoUnsignedSignedWrap() || fits_address)) {
    return Offsets::multiples(scale & -scale);
  }
  int64_t low = followed_bound(range.getSignedMin());
  int64_t high = followed_bound(range.getSignedMax());
  if (flags.hasNoUnsignedSignedWrap() && flags.hasNoUnsignedWrap() && high >= 0) {
    low = std::max<int64_t>(low, 0);
  }
  if (range.getMinSignedBits() > layout.getIndexSizeInBits(0)) return Offsets::multiples(scale);
  const int64_t factor = int64_t{1} << std::min(bits.countMinTrailingZeros(), kMaxFollowedZeros);
  if (scale * factor >= kFar) return Offsets::multiples(scale, low, high);
  return Offsets::multiples(scale * factor, low / factor, high / factor);
}

}  // namespace whittle::plugin
