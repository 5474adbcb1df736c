#include "check/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "check/stage_io.h"

namespace whittle::check {
namespace {

constexpr double kHalfToleranceFactor = 100;
/// How much further than a nudge of the inputs rounding is taken to move a result.
constexpr double kRoundingReach = 16;

int64_t sign_extend(uint64_t bits, uint8_t bytes) {
  const int unused = 64 - 8 * bytes;
  return static_cast<int64_t>(bits << unused) >> unused;
}

std::string format_value(Scalar scalar, uint64_t bits) {
  switch (scalar.kind) {
    case Kind::kFloat:
      return fmt::format("{:.{}g} ({:#x})", float_value(bits, scalar.bytes),
                         scalar.bytes == sizeof(double) ? 17 : 9, bits);
    case Kind::kSigned:
    case Kind::kSignedNormalized:
      return fmt::format("{} ({:#x})", sign_extend(bits, scalar.bytes), bits);
    default: return fmt::format("{} ({:#x})", bits, bits);
  }
}

bool floats_agree(uint8_t bytes, double expected, double actual, double tolerance) {
  if (expected == actual || (std::isnan(expected) && std::isnan(actual))) return true;
  if (!std::isfinite(expected)) return tolerance > 0;
  if (!std::isfinite(actual)) return false;
  const double scale = std::max({1.0, std::abs(expected), std::abs(actual)});
  return std::abs(expected - actual) <= tolerance * scale * (bytes == 2 ? kHalfToleranceFactor : 1);
}

bool is_rounded(Kind kind) {
  return kind == Kind::kFloat || kind == Kind::kNormalized || kind == Kind::kSignedNormalized;
}

/// Of a field that is rounded. A fixed-point channel counts in steps.
double value_at(const Mismatch& place, const Memory& memory) {
  const Scalar scalar = place.field.scalar;
  const uint64_t bits = load_bits(memory[place.block], place.field);
  if (scalar.kind == Kind::kFloat) return float_value(bits, scalar.bytes);
  if (scalar.kind == Kind::kNormalized) return static_cast<double>(bits);
  return static_cast<double>(sign_extend(bits, scalar.bytes));
}

bool has_same_bits(const Mismatch& place, const Memory& one, const Memory& other) {
  return load_bits(one[place.block], place.field) == load_bits(other[place.block], place.field);
}

}  // namespace

bool agree_at(const Mismatch& place, const Memory& expected, const Memory& actual,
              double tolerance) {
  const Scalar scalar = place.field.scalar;
  if (has_same_bits(place, expected, actual)) return true;
  if (!is_rounded(scalar.kind)) return false;
  const double wanted = value_at(place, expected);
  const double found = value_at(place, actual);
  if (scalar.kind == Kind::kFloat) return floats_agree(scalar.bytes, wanted, found, tolerance);
  return tolerance > 0 && std::abs(wanted - found) == 1;
}

std::vector<Mismatch> find_mismatches(const Interface& interface, const Memory& expected,
                                      const Memory& actual, double tolerance) {
  std::vector<Mismatch> mismatches;
  for (BlockIndex block = 0; block < interface.blocks.size(); ++block) {
    if (expected[block] == actual[block]) continue;
    for (const Field& field : interface.blocks[block].fields) {
      const Mismatch place = {block, field};
      if (!agree_at(place, expected, actual, tolerance)) mismatches.push_back(place);
    }
  }
  return mismatches;
}

bool is_within_rounding(const Mismatch& place, const Memory& expected, const Memory& actual,
                        const Memory& nearby, double tolerance) {
  if (!is_rounded(place.field.scalar.kind) || agree_at(place, expected, nearby, tolerance / 4)) {
    return false;
  }
  const double wanted = value_at(place, expected);
  const double movement = std::abs(value_at(place, nearby) - wanted);
  return !std::isfinite(movement) ||
         std::abs(value_at(place, actual) - wanted) <= kRoundingReach * movement;
}

bool has_written(const Interface& interface, const Memory& inputs, const Memory& outputs) {
  for (BlockIndex block = 0; block < interface.blocks.size(); ++block) {
    if (!interface.blocks[block].compared || inputs[block] == outputs[block]) continue;
    for (const Field& field : interface.blocks[block].fields) {
      const Mismatch place = {block, field};
      if (field.scalar.kind == Kind::kAddress || has_same_bits(place, inputs, outputs)) continue;
      if (field.scalar.kind != Kind::kFloat || std::isfinite(value_at(place, outputs))) return true;
    }
  }
  return false;
}

bool has_drawn(const Interface& interface, const Memory& inputs, const Memory& outputs) {
  const auto has_changed = [&](const RenderTarget& target) {
    return inputs[target.block] != outputs[target.block];
  };
  return std::ranges::any_of(std::views::values(interface.color_targets), has_changed) ||
         (interface.depth_target && has_changed(*interface.depth_target));
}

std::string describe(const Interface& interface, const Mismatch& mismatch, const Memory& expected,
                     const Memory& actual) {
  const auto& [block, field] = mismatch;
  const bool captured = interface.capture.stride != 0 && block == interface.capture.block;
  const std::string place =
      captured ? describe_captured(interface.capture, field.offset)
               : fmt::format("{}, offset {}", interface.blocks[block].name, field.offset);
  return fmt::format("{}: {} against {}", place,
                     format_value(field.scalar, load_bits(expected[block], field)),
                     format_value(field.scalar, load_bits(actual[block], field)));
}

}  // namespace whittle::check
