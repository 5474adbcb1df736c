#pragma once

#include <array>
#include <optional>

#include "core/known_bits.h"
#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Tells what is known of an integer from the few instructions that lead up to it, and from the
/// bounds of built-ins. It keeps nothing about values, so it serves in the middle of a walk.
class BitAnalysis {
 public:
  explicit BitAnalysis(Module& module) : module_(module) {}

  /// Of one lane of a scalar or vector of integers. A scalar stands for every lane.
  core::KnownBits of(Id value, uint32_t lane) { return look_back(value, lane, kMaxDepth); }

 private:
  static constexpr uint32_t kMaxDepth = 4;
  /// The greatest extent along each axis; zero where it is not fixed.
  using Extents = std::array<uint64_t, 3>;

  core::KnownBits look_back(Id value, uint32_t lane, uint32_t depth);
  core::KnownBits of_choice(const Inst& choice, uint32_t lane, uint32_t depth);
  core::KnownBits of_built_in(const Inst& load, uint32_t lane);
  const Extents& workgroup_size();

  Module& module_;
  std::optional<Extents> workgroup_size_;
};

}  // namespace whittle::spirv
