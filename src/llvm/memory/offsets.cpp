#include "llvm/memory/offsets.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace whittle::plugin {
namespace {

int64_t modulo(int64_t value, int64_t stride) {
  if (std::has_single_bit<uint64_t>(stride)) return value & (stride - 1);
  const int64_t remainder = value % stride;
  return remainder < 0 ? remainder + stride : remainder;
}

/// Keeps the three leading bits, so that a bound can fall only four times for each power of two.
int64_t rounded_down(int64_t bound) {
  if (bound < 0) return -kUnbounded;
  const int dropped = std::max(static_cast<int>(std::bit_width<uint64_t>(bound)) - 3, 0);
  return bound >> dropped << dropped;
}

}  // namespace

ByteRanges without(ByteRange whole, ByteRanges holes) {
  std::ranges::sort(holes, {}, &ByteRange::begin);
  ByteRanges left;
  for (const ByteRange& hole : holes) {
    const ByteRange before{whole.begin, std::min(hole.begin, whole.end)};
    if (before.size() > 0) left.push_back(before);
    whole.begin = std::max(whole.begin, hole.end);
  }
  if (whole.size() > 0) left.push_back(whole);
  return left;
}

Offsets::Offsets(int64_t member, int64_t stride, int64_t low, int64_t high) {
  if (low == high && std::abs(low) <= kFar) {
    low_ = high_ = phase_ = low;
    return;
  }
  stride_ = stride == 0 || stride > kFar ? 1 : stride;
  phase_ = modulo(member, stride_);
  low = std::min(low, kFar);
  high = std::max(high, -kFar);
  low_ = low < -kFar ? -kUnbounded : low + modulo(phase_ - low, stride_);
  high_ = high > kFar ? kUnbounded : high - modulo(high - phase_, stride_);
  if (low_ != high_) return;
  phase_ = low_;
  stride_ = 0;
}

Offsets Offsets::exactly(int64_t offset) { return {offset, 0, offset, offset}; }

Offsets Offsets::multiples(int64_t scale, int64_t low, int64_t high) {
  const auto scaled = [&](int64_t index) { return std::clamp(index, -kFar - 1, kFar + 1) * scale; };
  return {0, scale, scaled(low), scaled(high)};
}

bool Offsets::contains(const Offsets& other) const {
  if (other.low_ < low_ || other.high_ > high_) return false;
  return is_exact() || (other.stride_ % stride_ == 0 && modulo(other.phase_, stride_) == phase_);
}

Offsets Offsets::operator+(const Offsets& other) const {
  return {phase_ + other.phase_, std::gcd(stride_, other.stride_), low_ + other.low_,
          high_ + other.high_};
}

Offsets Offsets::operator-(const Offsets& other) const {
  return {phase_ - other.phase_, std::gcd(stride_, other.stride_), low_ - other.high_,
          high_ - other.low_};
}

std::optional<Offsets> Offsets::clipped(int64_t low, int64_t high) const {
  low = std::max(low, low_);
  high = std::min(high, high_);
  if (low > high) return std::nullopt;
  if (is_exact()) return *this;
  if (low + modulo(phase_ - low, stride_) > high) return std::nullopt;
  return Offsets(phase_, stride_, low, high);
}

Offsets Offsets::hull(const Offsets& other) const {
  return {phase_, std::gcd(std::gcd(stride_, other.stride_), phase_ - other.phase_),
          std::min(low_, other.low_), std::max(high_, other.high_)};
}

Offsets Offsets::widened(const Offsets& other) const {
  const Offsets both = hull(other);
  return {both.phase_, both.stride_, other.low_ < low_ ? rounded_down(other.low_) : low_,
          other.high_ > high_ ? kUnbounded : high_};
}

}  // namespace whittle::plugin
