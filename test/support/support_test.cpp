#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <map>
#include <random>

#include "support/decimal.h"
#include "support/flat_map.h"
#include "support/utf8.h"

namespace whittle {
namespace {

// NOLINTBEGIN(bugprone-random-generator-seed): a failure must be repeatable.

TEST(FlatMap, AgreesWithAnOrderedMapAndKeepsTheOrderOfInsertion) {
  std::mt19937_64 random(1);
  FlatMap<uint64_t, int> map;
  for (const int count : {3000, 5}) {
    std::map<uint64_t, int> wanted;
    std::vector<std::pair<uint64_t, int>> in_order;
    for (int value = 0; value < count; ++value) {
      const uint64_t key = random() % 2000 << (value % 2 * 32);
      ASSERT_EQ(map.contains(key), wanted.contains(key));
      if (map.insert(key, value)) in_order.emplace_back(key, value);
      ASSERT_EQ(*map.find(key), wanted.try_emplace(key, value).first->second);
    }
    EXPECT_TRUE(std::ranges::equal(map, in_order));
    map.clear();
  }
}

template <typename Real>
std::string by_library(Real value) {
  std::array<char, 400> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

TEST(Decimal, IsSpeltAsToCharsDoes) {
  for (const double value : {0.0, -0.0, 1.0, 0.1, 0.001, 1e-4, 1e4, 1e5, 123456.0, 1e22, 5e-324}) {
    EXPECT_EQ(shortest_decimal(value), by_library(value));
    EXPECT_EQ(shortest_decimal(static_cast<float>(value)), by_library(static_cast<float>(value)));
  }
  EXPECT_EQ(shortest_decimal(-HUGE_VAL), "-inf");
  EXPECT_EQ(shortest_decimal(std::nanf("")), "nan");
}

TEST(Decimal, ReadsBackWhatItWrites) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const auto value = std::bit_cast<double>(random() % 0x7FF0'0000'0000'0000);
    const std::string text = shortest_decimal(value);
    ASSERT_EQ(parse_magnitude(text), value) << text;
    ASSERT_LE(text.size(), by_library(value).size() + 1) << text;
  }
}

// NOLINTEND(bugprone-random-generator-seed)

TEST(Decimal, TakesEachFormAndNothingElse) {
  const std::map<std::string_view, double> forms = {{".5", 0.5},
                                                    {"5.", 5},
                                                    {"1.25E+2", 125},
                                                    {"0x1.8p1", 3},
                                                    {"0X.Cp-1", 0.375},
                                                    {"0x1e", 30},
                                                    {"1e99999999999999999999", HUGE_VAL},
                                                    {"0e99999999999", 0}};
  for (const auto& [text, value] : forms) EXPECT_EQ(parse_magnitude(text), value) << text;
  for (const char* text :
       {"", ".", "-1", "1e", "1e+", "1,5", " 1", "1f", "inf", "nan", "0x", "1p2"}) {
    EXPECT_EQ(parse_magnitude(text), std::nullopt) << text;
  }
}

TEST(Utf8, EachCharacterComesBackAndNoOtherSequenceIsOne) {
  for (uint32_t code = 0; code <= 0x110000; code += code < 0x10100 ? 1 : 0x100) {
    std::string text;
    append_character(text, code);
    std::string_view rest = text;
    const bool exists = code <= 0x10FFFF && !is_surrogate(code);
    ASSERT_EQ(take_character(rest), exists ? std::optional(code) : std::nullopt);
    ASSERT_EQ(rest.empty(), exists);
  }
  for (std::string_view text : {"\x80", "\xC0\x80", "\xE2\x82", "\xC3(", "\xF8\x88\x80\x80\x80"}) {
    EXPECT_EQ(take_character(text), std::nullopt);
  }
}

}  // namespace
}  // namespace whittle
