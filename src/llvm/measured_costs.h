#pragma once

// The machine instructions that one call gains or loses on x86-64, in position-independent code.
// `./dev bench llvm_costs` measures them, and fails if one here is off. Each comment names its
// rows.

namespace whittle::plugin::measured {

/// Added by each comparison that a call passes on the way to its target, with its share of loading
/// the pointer and of jumping back. "chain of 2" to "chain of 4": 3.5, 6.7 and 8.5 for 1, 1.7 and
/// 2.25 comparisons.
constexpr double kComparison = 3.8;
/// Added instead where the branch replaces the select that made the pointer. "chain of 2 on a
/// select".
constexpr double kChainOnSelect = -1.5;
/// Saved where the caller tests a result that is constant. "result tested" less "result known".
constexpr double kKnownResult = 2;
/// Saved by inlining a function that calls nothing. "inlining, 1 argument" saves 4, and "inlining,
/// 4 arguments" 7.
constexpr double kInlinedCall = 3;
constexpr double kInlinedArgument = 1;
/// Saved by inlining a function that only passes the call on. "inlining a wrapper".
constexpr double kInlinedWrapper = 1;
/// Added by a switch among versions, for each of them. "switch among 2 versions" to "switch among 4
/// versions": 2.5, 5 and 6.25.
constexpr double kDispatchPerVersion = 1.5;

}  // namespace whittle::plugin::measured
