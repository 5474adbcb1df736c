// The C library is the judge here: it differs from one system to the next only in the last digit.

#include "spirv/simplify/elementary.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <vector>

namespace whittle::spirv::elementary {
namespace {

// NOLINTBEGIN(bugprone-random-generator-seed): a failure must be repeatable.

/// Floats of every size, and those where a formula loses digits: near 1, and near quarter turns.
std::vector<double> arguments() {
  std::vector<double> values{0.0, -0.0};
  for (uint32_t bits = 0x0080'0000; bits < 0x7F80'0000; bits += 0x0001'0003) {
    values.insert(values.end(), {std::bit_cast<float>(bits), -std::bit_cast<float>(bits)});
  }
  for (int step = -200; step <= 200; ++step) values.push_back(1 + step * 0x1p-23);
  for (int turns = 1; turns < 660'000; turns += 1 + turns / 1000) {
    values.push_back(static_cast<float>(turns * std::numbers::pi / 2));
  }
  return values;
}

/// Beyond the range of floats, it is enough to be beyond it on the same side.
bool is_close(double found, double wanted) {
  if (std::isnan(wanted) || std::isinf(static_cast<float>(wanted))) {
    return !std::isfinite(static_cast<float>(found));
  }
  if (static_cast<float>(wanted) == 0) {
    return static_cast<float>(found) == 0 && std::signbit(found) == std::signbit(wanted);
  }
  return std::abs(found / wanted - 1) < 0x1p-40;
}

TEST(Elementary, FunctionsOfOneArgumentAreAccurate) {
  struct Function {
    const char* name;
    double (*ours)(double);
    double (*theirs)(double);
    double limit = HUGE_VAL;
  };
  const Function functions[] = {{"sin", sin, std::sin, 0x1p20}, {"cos", cos, std::cos, 0x1p20},
                                {"tan", tan, std::tan, 0x1p20}, {"asin", asin, std::asin},
                                {"acos", acos, std::acos},      {"atan", atan, std::atan},
                                {"sinh", sinh, std::sinh},      {"cosh", cosh, std::cosh},
                                {"tanh", tanh, std::tanh},      {"asinh", asinh, std::asinh},
                                {"acosh", acosh, std::acosh},   {"atanh", atanh, std::atanh},
                                {"exp", exp, std::exp},         {"exp2", exp2, std::exp2},
                                {"log", log, std::log},         {"log2", log2, std::log2}};
  for (const double x : arguments()) {
    for (const auto& [name, ours, theirs, limit] : functions) {
      ASSERT_PRED2(is_close, ours(x), std::abs(x) > limit ? NAN : theirs(x)) << name << " of " << x;
    }
  }
}

TEST(Elementary, FunctionsOfTwoArgumentsAreAccurate) {
  std::mt19937_64 random(1);
  for (const double x : arguments()) {
    const double y = static_cast<int>(random() % 800) / 8.0 - 50;
    if (x != 0 || y != 0) {
      ASSERT_PRED2(is_close, atan2(y, x), std::atan2(y, x)) << y << ", " << x;
    }
    if (x > 0) {
      ASSERT_PRED2(is_close, pow(x, y), std::pow(x, y)) << x << ", " << y;
    }
  }
  EXPECT_EQ(pow(4097, 2), 16785409);
  EXPECT_EQ(pow(0, 2), 0);
  EXPECT_TRUE(std::isnan(pow(-0.0, 3)));
  EXPECT_TRUE(std::isnan(pow(0, 0)) && std::isnan(pow(-2, 2)) && std::isnan(atan2(0, 0)));
}

TEST(Elementary, RootsAndProductsAreExact) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 50'000; ++i) {
    const auto x = std::bit_cast<double>(random() % 0x7FF0'0000'0000'0000);
    ASSERT_EQ(sqrt(x), std::sqrt(x));
    ASSERT_EQ(sqrt(1.0 * i * i), i);
    const auto a = static_cast<double>(random() >> (11 + i % 53));
    const auto b = static_cast<double>(random() >> (11 + i % 47));
    ASSERT_EQ(is_product_exact(a, -b), std::fma(a, b, -(a * b)) == 0);
  }
}

// NOLINTEND(bugprone-random-generator-seed)

}  // namespace
}  // namespace whittle::spirv::elementary
