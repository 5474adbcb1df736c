#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sil/lint/buffer_copies.h"

/// Why a buffer has a second owner. Optimized SIL has lost the variables, so the same loop is
/// walked again in ownership SSA, where each copy belongs to a line of the source.
namespace whittle::sil::lint {

struct Cause {
  enum class Kind : uint8_t {
    CopyOut,    ///< `var a = d[k]!; a.append(x); d[k] = a`, or the same with an enum's payload.
    Accessors,  ///< A getter and a setter.
    Observer,   ///< `didSet` with `oldValue`, or `willSet`.
    Reduce,
    Operator,  ///< `a = a + b`.
    Helper,    ///< A function that copies its parameter.
    Slice,
    Iteration,  ///< A `for` loop over the container that it mutates.
    Snapshot,   ///< Any other variable.
  };

  Kind kind = Kind::Snapshot;
  bool is_thrown_away = false;  ///< The copy does not take the original's place.
  std::string_view operation;   ///< The library's function that mutates.
  std::optional<Holder> mutated;
  std::optional<Holder> owner;
  Place owner_place;          ///< The owner's declaration, or the accessor or observer.
  std::string_view property;  ///< Of an accessor or an observer, as `Store.items`.
  std::string_view storage;   ///< The stored property behind an accessor, if it is known.
  Place shared_at;
};

/// One for each copy, or nothing where the ownership SSA of `program` does not show that copy.
std::vector<std::optional<Cause>> find_causes(Program& program, std::span<const SlowCopy> copies);

/// A holder's path without the steps inside the library's types.
std::span<const Key> visible_path(const Holder& holder);

/// The deepest level that the user wrote, if there is one.
Place innermost_of(const Stack& stack);

}  // namespace whittle::sil::lint
