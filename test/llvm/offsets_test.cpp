#include "llvm/memory/offsets.h"

#include <gtest/gtest.h>

#include <vector>

namespace whittle::plugin {
namespace {

/// An interval, and offsets that it was made to hold.
struct Sample {
  Offsets offsets;
  std::vector<int64_t> members;
};

bool holds(const Offsets& offsets, int64_t offset) {
  const int64_t stride = offsets.stride();
  return (offsets.low() <= offset || offsets.low() == -kUnbounded) &&
         (offset <= offsets.high() || offsets.high() == kUnbounded) &&
         (offsets.is_exact() || (offset - offsets.phase()) % stride == 0);
}

/// Exact, bounded and open intervals, near 0 and near the limit of what is followed.
std::vector<Sample> samples() {
  constexpr int64_t kLargeIndex = int64_t{1} << 33;
  const std::vector<std::pair<int64_t, int64_t>> bounds{
      {0, 0}, {-2, 1}, {1, 3}, {0, kUnbounded}, {-kUnbounded, 2}, {-kUnbounded, kUnbounded}};
  std::vector<Sample> all;
  for (const int64_t start : {int64_t{-5}, int64_t{0}, int64_t{22}, kFar - 6, -kFar + 1}) {
    for (const int64_t scale : {1, 4, 6}) {
      for (const auto& [low, high] : bounds) {
        Sample& sample = all.emplace_back();
        sample.offsets = Offsets::exactly(start) + Offsets::multiples(scale, low, high);
        for (const int64_t index : std::vector<int64_t>{-kLargeIndex, -2, 0, 1, 3, kLargeIndex}) {
          if (low <= index && index <= high) sample.members.push_back(start + scale * index);
        }
      }
    }
  }
  return all;
}

TEST(Offsets, EachOperationKeepsAllMembers) {
  for (const auto& [a, left] : samples()) {
    for (const auto& [b, right] : samples()) {
      for (const int64_t x : left) {
        ASSERT_TRUE(holds(a.hull(b), x) && holds(a.widened(b), x));
        for (const int64_t y : right) {
          ASSERT_TRUE(holds(a + b, x + y) && holds(a - b, x - y));
          ASSERT_TRUE(holds(a.hull(b), y) && holds(a.widened(b), y));
          ASSERT_TRUE(!a.contains(b) || holds(a, y));
        }
      }
    }
  }
}

TEST(Offsets, ClippingIsExact) {
  for (const Sample& sample : samples()) {
    for (int64_t low = -9; low < 30; low += 2) {
      for (int64_t high = low - 1; high < low + 8; ++high) {
        const std::optional<Offsets> clipped = sample.offsets.clipped(low, high);
        for (int64_t offset = low - 7; offset < high + 7; ++offset) {
          ASSERT_EQ(clipped && holds(*clipped, offset),
                    low <= offset && offset <= high && holds(sample.offsets, offset));
        }
      }
    }
  }
}

TEST(Offsets, WideningEndsALoopInEitherDirection) {
  for (const int64_t step : {-12, -1, 1, 12}) {
    Offsets reached = Offsets::exactly(kFar / 2);
    int rounds = 0;
    for (; !reached.contains(reached + Offsets::exactly(step)); ++rounds) {
      reached = reached.widened(reached + Offsets::exactly(step));
      ASSERT_LT(rounds, 128);
    }
    EXPECT_EQ(reached.stride(), std::abs(step));
  }
}

}  // namespace
}  // namespace whittle::plugin
