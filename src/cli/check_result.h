#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "api/request.h"
#include "cli/outcome.h"

namespace whittle::cli {

/// The binaries of one module, or of the stages of one pipeline.
using ModuleSet = std::vector<std::string>;

/// Does again to such a set what made the result that is checked. Throws Error.
using Optimize = std::function<ModuleSet(const ModuleSet& inputs, const api::Request& request)>;

enum class Checked : uint8_t { Module, Pipeline };

/// Runs `whittle check` on modules and on what the request made of them. `flags` are the checker's,
/// separated by spaces. If the two differ, throws an Error that names the transform at fault and
/// the switch that turns it off. Throws UncheckedError if the inputs cannot be run.
void check_result(Checked checked, ModuleSet inputs, const ModuleSet& outputs, api::Request request,
                  std::string_view flags, const Optimize& optimize);

}  // namespace whittle::cli
