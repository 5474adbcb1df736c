#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/observer.h"
#include "api/request.h"
#include "support/error.h"

namespace whittle::api {

/// One module of a graphics pipeline, and what came of it. A module may hold several stages.
struct StageModule {
  std::string name;  ///< For messages.
  std::string_view binary;

  std::vector<uint32_t> result = {};
  std::vector<std::string> warnings = {};
  Findings findings = {};
};

/// A fault of one module. The message does not name it.
class StageError : public Error {
 public:
  StageError(size_t index, const std::string& message) : Error(message), index(index) {}

  size_t index;
};

/// Runs the request on the modules of one graphics pipeline, which come in any order, and optimizes
/// what passes between its stages. That happens after the last -O or -Os, and -O is added to a
/// request with neither. Warnings go to the modules, and not to `request.warn`.
///
/// Throws a StageError, or an Error that names the modules if they do not fit together.
void run_stages(std::span<StageModule> modules, const Request& request, const Watch& watch = {});

}  // namespace whittle::api
