#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace whittle::check {

/// In rising order of weight: several results together have the weightiest verdict.
enum class Verdict : uint8_t { kSame, kNonDeterministic, kNotRun, kDifferent };

struct Result {
  Verdict verdict;
  std::string detail;
};

constexpr int exit_status(Verdict verdict) {
  if (verdict == Verdict::kSame) return 0;
  return verdict == Verdict::kDifferent ? 1 : 2;
}

constexpr std::string_view to_string(Verdict verdict) {
  switch (verdict) {
    case Verdict::kSame: return "same";
    case Verdict::kNonDeterministic: return "non-deterministic";
    case Verdict::kDifferent: return "different";
    default: return "not run";
  }
}

}  // namespace whittle::check
