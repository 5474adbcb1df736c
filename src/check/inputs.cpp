#include "check/inputs.h"

#include <array>
#include <cmath>
#include <cstdlib>
#include <random>

#include "support/error.h"

namespace whittle::check {
namespace {

enum class Integers : uint8_t { kCounts, kSmall, kFlags, kPowersOfTwo, kEdges, kWords, kMixed };
enum class Floats : uint8_t { kUnit, kSignedUnit, kModerate, kEdges, kWide, kMixed };

struct Style {
  Integers parameters;
  Integers data;
  Floats floats;
};

constexpr std::array kStyles = {
    Style{Integers::kCounts, Integers::kCounts, Floats::kUnit},
    Style{Integers::kSmall, Integers::kSmall, Floats::kSignedUnit},
    Style{Integers::kFlags, Integers::kFlags, Floats::kModerate},
    Style{Integers::kSmall, Integers::kSmall, Floats::kMixed},
    Style{Integers::kPowersOfTwo, Integers::kSmall, Floats::kSignedUnit},
    Style{Integers::kCounts, Integers::kWords, Floats::kModerate},
    Style{Integers::kSmall, Integers::kEdges, Floats::kEdges},
    Style{Integers::kMixed, Integers::kMixed, Floats::kMixed},
};

std::mt19937_64 seeded_engine(uint64_t seed, uint32_t round, uint32_t block) {
  std::seed_seq sequence = {static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32), round,
                            block};
  return std::mt19937_64(sequence);
}

/// Uses the engine's raw output alone: the standard's distributions differ between libraries, and
/// a reported seed has to mean the same everywhere.
class ValueSource {
 public:
  ValueSource(uint64_t seed, uint32_t round, uint32_t block)
      : engine_(seeded_engine(seed, round, block)) {}

  uint64_t below(uint64_t bound) { return engine_() % bound; }

  uint64_t integer(Integers style, uint8_t bytes) {
    constexpr std::array kMixture = {Integers::kSmall, Integers::kPowersOfTwo, Integers::kEdges,
                                     Integers::kWords};
    switch (style == Integers::kMixed ? pick(kMixture) : style) {
      case Integers::kCounts: return 1 + below(4);
      case Integers::kSmall: return below(8);
      case Integers::kFlags: return below(2);
      case Integers::kPowersOfTwo: return uint64_t{1} << below(8);
      case Integers::kEdges: {
        const uint64_t sign = uint64_t{1} << (8 * bytes - 1);
        return pick(std::array<uint64_t, 10>{0, 1, ~uint64_t{0}, ~uint64_t{1}, sign, sign - 1, 31,
                                             32, 255, 65536});
      }
      default: return engine_();
    }
  }

  double real(Floats style) {
    constexpr std::array kMixture = {Floats::kUnit, Floats::kSignedUnit, Floats::kModerate,
                                     Floats::kEdges, Floats::kWide};
    constexpr std::array kEdges = {0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.0, 255.0, 0x1p-10};
    switch (style == Floats::kMixed ? pick(kMixture) : style) {
      case Floats::kUnit: return unit();
      case Floats::kSignedUnit: return 2 * unit() - 1;
      case Floats::kModerate: return 16 * unit() - 8;
      case Floats::kEdges: return pick(kEdges);
      default: {
        const int exponent = static_cast<int>(below(20)) - 8;
        return std::ldexp(2 * unit() - 1, exponent);
      }
    }
  }

 private:
  template <typename T, size_t kSize>
  T pick(const std::array<T, kSize>& choices) {
    return choices[below(kSize)];
  }

  double unit() { return static_cast<double>((engine_() >> 40) + 1) * 0x1p-24; }

  std::mt19937_64 engine_;
};

uint64_t parse_integer(const std::string& text, char** end) {
  return std::strtoull(text.c_str(), end, text.starts_with("0x") ? 16 : 10);
}

uint64_t random_bits(Scalar scalar, Fill fill, const Style& style, ValueSource& source) {
  switch (scalar.kind) {
    case Kind::kFloat: return float_bits(source.real(style.floats), scalar.bytes);
    case Kind::kNormalized:
    case Kind::kSignedNormalized: return source.integer(Integers::kWords, scalar.bytes);
    case Kind::kAddress: return 0;
    default:
      return source.integer(fill == Fill::kParameters ? style.parameters : style.data,
                            scalar.bytes);
  }
}

}  // namespace

Memory make_inputs(const Interface& interface, const Options& options, uint32_t round) {
  const Style& style = kStyles[uint64_t{round} * kStyles.size() / options.rounds];
  Memory memory;
  for (const Block& block : interface.blocks) {
    ValueSource source(options.seed, round, static_cast<uint32_t>(memory.size()));
    Bytes& bytes = memory.emplace_back(block.fixed);
    bytes.resize(block.size);
    if (block.fill == Fill::kFixed) continue;
    for (const Field& field : block.fields) {
      uint64_t bits = random_bits(field.scalar, block.fill, style, source);
      const bool is_integer =
          field.scalar.kind == Kind::kSigned || field.scalar.kind == Kind::kUnsigned;
      if (options.max_parameter && block.fill == Fill::kParameters && is_integer) {
        bits %= uint64_t{*options.max_parameter} + 1;
      }
      store_bits(bytes, field, bits);
    }
  }
  return memory;
}

Memory nudge_floats(const Interface& interface, Memory inputs, uint64_t variant) {
  ValueSource source(variant, 0, 0);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (interface.blocks[i].fill == Fill::kFixed) continue;
    for (const Field& field : interface.blocks[i].fields) {
      const uint64_t bits = load_bits(inputs[i], field);
      if (field.scalar.kind != Kind::kFloat || float_value(bits, field.scalar.bytes) == 0) continue;
      const uint64_t steps = field.scalar.bytes == 2 ? 1 : 16;
      store_bits(inputs[i], field, bits + source.below(2 * steps + 1) - steps);
    }
  }
  return inputs;
}

void set_spec_constant(SpecConstant& constant, const std::string& text) {
  char* end = nullptr;
  if (constant.is_bool && (text == "true" || text == "false")) {
    constant.set_bits = text == "true";
  } else if (constant.scalar.kind == Kind::kFloat) {
    constant.set_bits = float_bits(std::strtod(text.c_str(), &end), constant.scalar.bytes);
  } else {
    constant.set_bits = parse_integer(text, &end);
  }
  if (end != nullptr && (end == text.c_str() || *end != '\0')) {
    throw Error("'" + text + "' is no value for specialization constant " +
                std::to_string(constant.id));
  }
  constant.may_vary = false;
}

SpecLengths as_lengths(const std::map<uint32_t, std::string>& spec_constants) {
  SpecLengths lengths;
  for (const auto& [id, text] : spec_constants) {
    lengths[id] = static_cast<uint32_t>(parse_integer(text, nullptr));
  }
  return lengths;
}

std::optional<uint64_t> specialized_bits(const SpecConstant& constant, uint32_t variant) {
  if (variant == 0 || !constant.may_vary) return constant.set_bits;
  // Variant 1 flips every switch and variant 2 every other one.
  if (constant.is_bool) return constant.default_bits ^ (variant == 1 || constant.id % 2 == 0);
  if (constant.scalar.kind != Kind::kFloat) return constant.default_bits + variant;
  const double value = float_value(constant.default_bits, constant.scalar.bytes);
  return float_bits(value / 2 + 0.375 * variant, constant.scalar.bytes);
}

}  // namespace whittle::check
