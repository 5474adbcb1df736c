#pragma once

#include <set>
#include <string>
#include <string_view>

namespace whittle::sil::autodiff {

struct PlainSource {
  std::string text;
  std::set<std::string> imports;  ///< Also those under an `#if`.
};

/// Swift source in which nothing asks swiftc for a derivative. Each token keeps its line and
/// column.
///
///   @differentiable(reverse) func f(…)             =>   func f(…)
///   @differentiable(reverse) (T, @noDerivative U)  =>   (T, U)
///   values.differentiableMap { … }                 =>   values.DifferentiableMap { … }
///
/// swiftc would differentiate all of these in a pass that cannot be turned off, and fail on code
/// that Whittle accepts. They change no value, and Whittle needs no mark on what it differentiates.
/// The two methods of arrays get WhittleDiff's names because an import cannot hide an extension.
PlainSource plain_source(std::string_view source);

}  // namespace whittle::sil::autodiff
