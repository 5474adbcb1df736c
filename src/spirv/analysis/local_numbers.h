#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Numbers ids densely, for the core's algorithms. Uses their `scratch`; a stale one cannot pass
/// for a number, so nothing needs clearing.
class LocalNumbers {
 public:
  explicit LocalNumbers(Module& module) : module_(module) {}

  bool contains(Id id) const {
    const uint32_t number = module_[id].scratch;
    return number < ids_.size() && ids_[number] == id;
  }

  /// Gives `id` the next number if it has none.
  uint32_t number(Id id) {
    if (!contains(id)) {
      module_[id].scratch = static_cast<uint32_t>(ids_.size());
      ids_.push_back(id);
    }
    return module_[id].scratch;
  }

  /// By number.
  std::span<const Id> ids() const { return ids_; }

 private:
  Module& module_;
  std::vector<Id> ids_;
};

}  // namespace whittle::spirv
