#pragma once

#include <span>
#include <string>

#include "sil/lint/finding.h"
#include "sil/lint/sources.h"

/// The three forms of a report.
namespace whittle::sil::lint {

struct Summary {
  size_t targets = 0;
  size_t functions = 0;
  size_t loops = 0;
  size_t skipped = 0;  ///< Functions that were not understood.
  size_t silenced = 0;
  size_t in_baseline = 0;
};

/// As the compiler prints its warnings.
std::string as_text(std::span<const Finding> findings, Sources& sources);
std::string as_json(std::span<const Finding> findings, const Summary& summary, Sources& sources);
std::string as_sarif(std::span<const Finding> findings, Sources& sources);

}  // namespace whittle::sil::lint
