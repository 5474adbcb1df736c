#include "spirv/simplify/elementary.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

// The x87 keeps extra digits between operations. cmake/CompilerFlags.cmake chooses SSE instead.
static_assert(FLT_EVAL_METHOD == 0 && std::numeric_limits<double>::is_iec559);

namespace whittle::spirv::elementary {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();
constexpr int kDigits = std::numeric_limits<double>::digits;
/// Each series below has converged by then, on the range to which its argument is reduced.
constexpr int kTerms = 14;

/// A magnitude as `digits` times two to the `exponent`. Unless it is zero, it has all 53 digits.
struct Parts {
  explicit Parts(double x) {
    digits = static_cast<uint64_t>(std::ldexp(std::frexp(std::abs(x), &exponent), kDigits));
    exponent -= kDigits;
  }
  uint64_t digits;
  int exponent = 0;
};

/// The Taylor series 1 + s/((n+1)(n+2)) + s^2/((n+1)...(n+4)) + ... of sines and cosines.
double factorial_series(double square, int n) {
  double sum = 1;
  for (int k = n + 2 * kTerms; k > n; k -= 2) sum = 1 + sum * square / (k * (k - 1));
  return sum;
}

/// The series 1 + s/3 + s^2/5 + ... of inverse tangents, for s up to 1/16 in magnitude.
double odd_series(double square) {
  double sum = 0;
  for (int k = 2 * kTerms + 1; k > 0; k -= 2) sum = 1.0 / k + sum * square;
  return sum;
}

/// For x up to 1 in magnitude.
double small_sinh(double x) { return x * factorial_series(x * x, 1); }
double small_exp(double x) { return factorial_series(x * x, 0) + small_sinh(x); }

/// The sine of x plus some quarter turns.
double turned_sin(double x, int quarters) {
  if (std::abs(x) > 0x1p20) return kNoValue;
  // Half of pi in three parts. The first two have 33 digits, so their multiples here are exact.
  constexpr double kHigh = 0x1.921FB544p0;
  constexpr double kMiddle = 0x1.0B4611A6p-34;
  constexpr double kLow = 0x1.3198A2E037073p-69;
  const double turns = std::floor(x * (2 / pi) + 0.5);
  const double rest = x - turns * kHigh - turns * kMiddle - turns * kLow;
  quarters += static_cast<int>(turns);
  const double value = (quarters & 1) == 0 ? rest * factorial_series(-rest * rest, 1)
                                           : factorial_series(-rest * rest, 0);
  return (quarters & 2) == 0 ? value : -value;
}

/// The natural logarithm of a positive x, as `octaves` times ln 2, plus `rest`.
struct Logarithm {
  explicit Logarithm(double x) {
    double fraction = std::frexp(x, &octaves);
    if (fraction < std::numbers::sqrt2 / 2) {
      fraction *= 2;
      --octaves;
    }
    const double ratio = (fraction - 1) / (fraction + 1);
    rest = 2 * ratio * odd_series(ratio * ratio);
  }
  int octaves = 0;
  double rest;
};

}  // namespace

double sqrt(double x) {
  if (x < 0) return kNoValue;
  if (x == 0 || !std::isfinite(x)) return x;
  auto [digits, exponent] = Parts(x);
  if ((exponent & 1) != 0) {
    digits *= 2;
    --exponent;
  }
  // Long division gives one digit of the root for two of the square, until there is one to spare.
  constexpr int kAddedPairs = 27;
  uint64_t root = 0;
  uint64_t remainder = 0;
  for (int pair = kAddedPairs - 1; pair >= -kAddedPairs; --pair) {
    remainder = 4 * remainder + (pair >= 0 ? digits >> 2 * pair & 3 : 0);
    const uint64_t trial = 4 * root + 1;
    root *= 2;
    if (remainder < trial) continue;
    remainder -= trial;
    ++root;
  }
  // No root lies halfway between two doubles, so the spare digit alone decides the rounding.
  const uint64_t rounded = (root + 1) / 2;
  return std::ldexp(static_cast<double>(rounded), exponent / 2 - kAddedPairs + 1);
}

double sin(double x) { return turned_sin(x, 0); }
double cos(double x) { return turned_sin(x, 1); }
double tan(double x) { return sin(x) / cos(x); }

double asin(double x) { return std::abs(x) > 1 ? kNoValue : atan2(x, sqrt((1 - x) * (1 + x))); }
double acos(double x) { return std::abs(x) > 1 ? kNoValue : atan2(sqrt((1 - x) * (1 + x)), x); }

double atan(double x) {
  if (std::abs(x) > 1) return std::copysign(pi / 2, x) - atan(1 / x);
  const auto of_half_the_angle = [](double t) { return t / (1 + sqrt(1 + t * t)); };
  const double t = of_half_the_angle(of_half_the_angle(x));
  return 4 * t * odd_series(-t * t);
}

double atan2(double y, double x) {
  if (x == 0) return y == 0 ? kNoValue : std::copysign(pi / 2, y);
  return x > 0 ? atan(y / x) : atan(y / x) + std::copysign(pi, y);
}

double sinh(double x) { return std::abs(x) < 1 ? small_sinh(x) : (exp(x) - exp(-x)) / 2; }
double cosh(double x) { return (exp(x) + exp(-x)) / 2; }
double tanh(double x) { return std::abs(x) > 32 ? std::copysign(1.0, x) : sinh(x) / cosh(x); }

double asinh(double x) {
  const double root = sqrt(x * x + 1);
  return std::abs(x) < 1 ? atanh(x / root) : std::copysign(log(std::abs(x) + root), x);
}

double acosh(double x) { return x < 1 ? kNoValue : asinh(sqrt((x - 1) * (x + 1))); }

double atanh(double x) {
  if (std::abs(x) >= 1) return kNoValue;
  return std::abs(x) < 0.25 ? x * odd_series(x * x) : log((1 + x) / (1 - x)) / 2;
}

double exp(double x) { return exp2(x * std::numbers::log2e); }

double exp2(double x) {
  // Beyond this, every result is zero or infinite as a float.
  constexpr double kLimit = 1000;
  x = std::clamp(x, -kLimit, kLimit);
  const double whole = std::floor(x + 0.5);
  return std::ldexp(small_exp((x - whole) * ln2), static_cast<int>(whole));
}

double log(double x) {
  if (x <= 0) return kNoValue;
  const Logarithm logarithm(x);
  return logarithm.octaves * ln2 + logarithm.rest;
}

double log2(double x) {
  if (x <= 0) return kNoValue;
  const Logarithm logarithm(x);
  return logarithm.octaves + logarithm.rest / ln2;
}

double pow(double base, double power) {
  if (base <= 0) return !std::signbit(base) && power > 0 ? 0 : kNoValue;
  // A small whole power can lie exactly halfway between two floats. Multiplying finds it exactly.
  constexpr int kMostFactors = 24;
  if (power < 0 || power > kMostFactors || power != std::floor(power)) {
    return exp2(power * log2(base));
  }
  double product = 1;
  for (int factors = static_cast<int>(power); factors > 0; --factors) product *= base;
  return product;
}

bool is_product_exact(double a, double b) {
  if (a == 0 || b == 0) return true;
  const auto odd_part = [](double x) {
    const uint64_t digits = Parts(x).digits;
    return digits >> std::countr_zero(digits);
  };
  return std::isnormal(a * b) && odd_part(a) <= ((uint64_t{1} << kDigits) - 1) / odd_part(b);
}

}  // namespace whittle::spirv::elementary
