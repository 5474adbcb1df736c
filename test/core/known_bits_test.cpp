#include "core/known_bits.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "core/arithmetic.h"

namespace whittle::core {
namespace {

bool covers(const KnownBits& known, uint64_t bits) {
  const int64_t value = KnownBits::as_signed(bits, known.width);
  return (bits & known.zeros) == 0 && (bits & known.ones) == known.ones && known.low <= bits &&
         bits <= known.high && known.signed_low <= value && value <= known.signed_high;
}

/// Some values, and what is known of them.
struct Covered {
  std::vector<uint64_t> values;
  KnownBits known;
};

/// Values lie near each other, and often near where a range wraps.
Covered random_values(std::mt19937_64& random, uint32_t width) {
  const uint64_t all = KnownBits::mask(width);
  const uint64_t anchors[] = {0, 0, all >> 1, all, random(), random() % width};
  const uint64_t anchor = anchors[random() % std::size(anchors)];
  const uint64_t spread = KnownBits::mask(1 + random() % width) >> random() % 2;
  Covered set{{anchor & all}, KnownBits::constant(width, anchor & all)};
  for (uint64_t count = random() % 4; count > 0; --count) {
    const uint64_t offset = random() & spread;
    set.values.push_back((random() % 2 == 0 ? anchor + offset : anchor ^ offset) & all);
    set.known = join(set.known, KnownBits::constant(width, set.values.back()));
  }
  return set;
}

TEST(KnownBits, CoverEveryResult) {
  for (uint32_t trial = 0; trial < 20'000; ++trial) {
    std::mt19937_64 random(trial);
    const uint32_t widths[] = {4, 8, 32, 64};
    const uint32_t width = widths[trial % 4];
    const Covered a = random_values(random, width);
    const Covered b = random_values(random, width);
    for (auto code = uint8_t{0}; code <= static_cast<uint8_t>(Opcode::kSignExtend); ++code) {
      const Operation operation{static_cast<Opcode>(code), width, widths[random() % 4]};
      const KnownBits known = compute(operation, a.known, b.known);
      ASSERT_EQ(known.width, result_width(operation));
      for (uint64_t x : a.values) {
        for (uint64_t y : b.values) {
          const auto [outcome, value] = Arithmetic<uint64_t>(width).compute(operation, x, y);
          const uint64_t result = outcome == Outcome::kValue ? value : random();
          ASSERT_TRUE(covers(known, result & KnownBits::mask(known.width)))
              << "opcode " << int{code} << " of " << x << " and " << y << " at " << width;
        }
      }
    }
  }
}

TEST(KnownBits, FollowMasksSumsAndBounds) {
  const auto number = [](int64_t value) { return KnownBits::constant(8, value & 0xFF); };
  const KnownBits masked = compute({Opcode::kAnd, 8}, KnownBits::anything(8), number(12));
  const KnownBits sum = compute({Opcode::kAdd, 8}, masked, number(1));
  EXPECT_EQ(sum.zeros, 0xF2);
  EXPECT_EQ(sum.ones, 1);
  EXPECT_EQ(sum.high, 13);
  EXPECT_EQ(compute({Opcode::kEqual, 8}, sum, number(6)).only_value(), 0);

  const KnownBits bounded = compute({Opcode::kSMax, 8}, KnownBits::anything(8), number(-5));
  EXPECT_EQ(compute({Opcode::kSLess, 8}, number(-6), bounded).only_value(), 1);
  EXPECT_EQ(compute({Opcode::kSLess, 8}, number(-5), bounded).only_value(), std::nullopt);
}

}  // namespace
}  // namespace whittle::core
