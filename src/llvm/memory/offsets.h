#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace whittle::plugin {

/// Offsets, sizes and strides are followed up to here, so that their sums cannot overflow.
constexpr int64_t kFar = int64_t{1} << 30;
/// Stands for any bound or size beyond kFar.
constexpr int64_t kUnbounded = int64_t{1} << 40;

/// The bytes from `begin` up to `end`.
struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
  bool operator==(const ByteRange&) const = default;
};

using ByteRanges = std::vector<ByteRange>;

/// What is left of `whole` without `holes`, in ascending order.
ByteRanges without(ByteRange whole, ByteRanges holes);

/// One or more byte offsets at even distances: a strided interval.
class Offsets {
 public:
  /// Just the offset 0.
  Offsets() = default;
  static Offsets exactly(int64_t offset);
  /// `scale` times each integer from `low` to `high`, which may be -kUnbounded and kUnbounded.
  static Offsets multiples(int64_t scale, int64_t low = -kUnbounded, int64_t high = kUnbounded);
  static Offsets anywhere() { return multiples(1); }

  bool is_exact() const { return stride_ == 0; }
  int64_t low() const { return low_; }
  int64_t high() const { return high_; }
  int64_t stride() const { return stride_; }
  /// The offset if there is only one, and otherwise their remainder modulo the stride.
  int64_t phase() const { return phase_; }

  bool contains(const Offsets& other) const;
  bool are_multiples_of(int64_t size) const { return stride_ % size == 0 && phase_ % size == 0; }

  /// Each of these offsets plus, or minus, each of the others.
  Offsets operator+(const Offsets& other) const;
  Offsets operator-(const Offsets& other) const;
  /// Those from `low` to `high`, if there are any.
  std::optional<Offsets> clipped(int64_t low, int64_t high) const;
  Offsets hull(const Offsets& other) const;
  /// The hull, with room beyond each bound that `other` passes, so that a loop cannot move it for
  /// ever. The lower bound gives way slowly, since it protects the fields before an array.
  Offsets widened(const Offsets& other) const;

  bool operator==(const Offsets&) const = default;

 private:
  /// The offsets `member + n * stride` from `low` to `high`, of which there must be one.
  Offsets(int64_t member, int64_t stride, int64_t low, int64_t high);

  int64_t low_ = 0;
  int64_t high_ = 0;
  int64_t stride_ = 0;
  int64_t phase_ = 0;
};

}  // namespace whittle::plugin
