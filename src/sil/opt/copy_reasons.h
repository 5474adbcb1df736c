#pragma once

#include <string>
#include <string_view>

#include "sil/ir/function.h"

namespace whittle::sil {

struct CopyReason {
  std::string_view code;  ///< Stable, for programs: see docs/sil.md.
  std::string text;
};

/// Why an instruction for which `is_copy` holds has to stay.
CopyReason explain_copy(Instruction& copy);

}  // namespace whittle::sil
