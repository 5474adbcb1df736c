#pragma once

// What functions and entry points reach by their calls.

#include <boost/unordered/unordered_flat_set.hpp>
#include <optional>
#include <vector>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// `roots` and all functions that they name, directly or not.
std::vector<Id> call_tree(const Module& module, Operands roots);

/// Ids by their index.
using IdSet = boost::unordered_flat_set<uint32_t>;

/// The globals that an entry point's call tree names.
IdSet globals_used_by(const Module& module, const Inst& entry);

spv::ExecutionModel stage_of(const Inst& entry);
/// The stage that all entry points share.
std::optional<spv::ExecutionModel> only_stage(const Module& module);

}  // namespace whittle::spirv
