#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "sil/ir/function.h"

/// What the functions of the standard library and of Data do to owners and buffers. A walk runs
/// their specializations, but has no body for the rest, or one that handles its types through
/// witnesses that it cannot see.
namespace whittle::sil::lint {

class Walk;
struct Outcome;
struct Term;

struct LibraryCall {
  const Instruction& instruction;
  std::string_view name;             ///< As in `Array.append(_:)`.
  std::span<Term* const> arguments;  ///< Those that are passed in memory are addresses.
  bool has_specialized_body;
};

/// Does what the call would, or gives nothing if no model fits it.
std::optional<Outcome> model_library_call(Walk& walk, const LibraryCall& call);

bool library_call_may_mutate(const Instruction& instruction, std::string_view name);

/// Whether the call runs a closure for each element, as `forEach` and `reduce` do.
bool is_iteration(const Instruction& instruction, std::string_view name);

/// False for a function that only computes numbers from what it borrows, as hashing does.
bool library_call_has_effect(const Function& function);

}  // namespace whittle::sil::lint
