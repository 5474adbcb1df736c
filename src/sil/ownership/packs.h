#pragma once

#include <optional>
#include <vector>

#include "sil/ownership/verifier.h"

/// Parameter packs. An indirect pack, `Pack{A, B}`, holds the addresses of its elements, so a call
/// that takes the pack uses those addresses by the pack's convention. A `@direct Pack{A, B}` holds
/// the elements themselves.
namespace whittle::sil {

bool is_direct_pack(Type type);

/// The position that a `scalar_pack_index` names.
std::optional<size_t> scalar_pack_position(const Value* index);

/// For a `pack_element_set` into an indirect pack of this function: the calls that then read the
/// element. Gives nothing unless all that takes the pack is a call, as `@pack_guaranteed`.
std::optional<std::vector<Instruction*>> readers_of_element(const Instruction& set);

/// Checks indices, the kinds of elements, what the pack conventions are given, and that a pack of
/// this function is passed only with all its elements set.
std::vector<Violation> verify_packs(Function& function);

}  // namespace whittle::sil
