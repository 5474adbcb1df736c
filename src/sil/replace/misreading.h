#pragma once

#include <string>
#include <string_view>

#include "sil/replace/llvm_text.h"

namespace whittle::sil {

inline constexpr std::string_view kOtherParameters =
    "swiftc reads its SIL with other parameters than a function has";

/// SIL text names a method without its argument labels, and a type without its module or scope.
/// Where two then look alike, swiftc silently takes one for the other. The text cannot show that,
/// but the function's LLVM IR does.
class Misreadings {
 public:
  /// Both are compiled without optimization.
  Misreadings(const LlvmModule& of_sources, const LlvmModule& of_text);

  /// Says how the function differs between the two, or nothing.
  std::string explain(std::string_view function) const;

 private:
  const LlvmModule& of_sources_;
  const LlvmModule& of_text_;
  std::unordered_set<std::string_view> clashing_types_;
};

}  // namespace whittle::sil
