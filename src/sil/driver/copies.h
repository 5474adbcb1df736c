#pragma once

#include <optional>

#include "sil/driver/swiftc.h"

namespace whittle::sil {

/// `whittle sil copies`: lists the copies that optimization leaves, each with its reason.
struct CopiesCommand {
  SwiftOptions swift;  ///< A single source that ends in `.sil` is read as it is.
  bool json = false;
  std::optional<size_t> budget;

  int run() const;
};

}  // namespace whittle::sil
