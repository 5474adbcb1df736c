#pragma once

#include <optional>

#include "sil/autodiff/closures.h"

/// `map`, `reduce` and the like as plain loops, which are differentiated like the user's own.
namespace whittle::sil::autodiff {

enum class Fold : uint8_t { Map, CompactMap, FlatMap, Filter, ForEach, Reduce, ReduceInto };

std::optional<Fold> fold_kind(const Function* callee);

/// The type of the elements that the fold hands to `body`.
Type element_type(Fold fold, const Closure& body);

/// A function that takes what the fold does, but an array for the sequence and the captures of
/// `body`, last, for the closure. Null for elements or results that it cannot handle, such as
/// functions and metatypes, which SIL and Swift spell differently.
Function* make_loop(Fold fold, const Closure& body, const Instruction& site);

}  // namespace whittle::sil::autodiff
