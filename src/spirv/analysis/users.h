#pragma once

#include "core/buckets.h"
#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Who has an id among their operands, as of when this was made. Debug information does not count,
/// nor do the interfaces of shaders. That of a graph does, since its order gives the graph's
/// inputs. Users come in the order of the module, each once.
class Users {
 public:
  explicit Users(const Module& module);

  std::span<const Id> of(Id id) const {
    return id.index < users_.key_count() ? users_[id.index] : std::span<const Id>();
  }

 private:
  core::BucketsOf<Id> users_;
};

/// Erases those of `candidates` that nothing else uses. Users come later than what they use.
void erase_unused(Module& module, std::span<const Id> candidates);

}  // namespace whittle::spirv
