#pragma once

#include <vector>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Who has an id among their operands, as of when this was made. Interfaces do not count. Users
/// come in the order of the module, each once.
class Users {
 public:
  explicit Users(const Module& module);

  std::span<const Id> of(Id id) const { return list(key(id, /*is_debug_info=*/false)); }
  /// Debug information, which `of` leaves out.
  std::span<const Id> describing(Id id) const { return list(key(id, /*is_debug_info=*/true)); }

 private:
  static uint32_t key(Id id, bool is_debug_info) { return 2 * id.index + is_debug_info; }
  std::span<const Id> list(uint32_t key) const {
    if (key + 1 >= starts_.size()) return {};
    return {users_.data() + starts_[key], users_.data() + starts_[key + 1]};
  }

  /// All lists lie in `users_`, one after the other.
  std::vector<uint32_t> starts_;
  std::vector<Id> users_;
};

/// Erases those of `candidates` that nothing else uses. Users come later than what they use.
void erase_unused(Module& module, std::span<const Id> candidates);

}  // namespace whittle::spirv
