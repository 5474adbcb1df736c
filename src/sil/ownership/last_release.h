#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sil/ir/function.h"

namespace whittle::sil {

/// The instructions at which the last owner of an allocation goes, one on each path that frees it.
///
/// `holders` starts with the allocation's result, and lists every value that keeps it alive. None
/// is a phi, so the number of owners is known at each point. Gives nothing if paths that never
/// return meet with different numbers.
std::optional<std::vector<Instruction*>> find_last_releases(std::span<Value* const> holders);

}  // namespace whittle::sil
