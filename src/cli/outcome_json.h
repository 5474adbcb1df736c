#pragma once

#include <string>

#include "cli/outcome.h"

namespace whittle::cli {

struct Totals {
  size_t succeeded = 0;
  size_t failed = 0;
  size_t unchecked = 0;  ///< Among the failed.
  size_t skipped = 0;    ///< Inputs that an interrupt kept the batch from.
  api::ModuleSize before;
  api::ModuleSize after;
  double cpu_seconds = 0;
};

/// All but its remarks.
JsonObject outcome_object(const Outcome& outcome);
JsonObject remark_object(const spirv::Remark& remark);

// Each gives one line. Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Outcome& outcome, bool with_remarks);
std::string to_json(const Totals& totals);

}  // namespace whittle::cli
