#pragma once

#include <array>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// What an inexact float rule may assume. The first bits are those of FPFastMathMode.
enum FloatPermission : uint32_t {
  kNoNan = static_cast<uint32_t>(spv::FPFastMathModeMask::NotNaN),
  kNoInfinity = static_cast<uint32_t>(spv::FPFastMathModeMask::NotInf),
  kNoSignedZero = static_cast<uint32_t>(spv::FPFastMathModeMask::NSZ),
  /// An operation that would flush a denormal may be left out.
  kNoFlush = 1U << 30,
  kAllFloatPermissions = kNoNan | kNoInfinity | kNoSignedZero | kNoFlush,
};

/// The module's float controls. Entry points share functions, so the strictest one decides.
class FloatControls {
 public:
  explicit FloatControls(const Module& module);

  /// Whether `inst`, which computes with floats of this width, has all the permissions.
  bool permits(const Inst& inst, uint32_t width, uint32_t permissions) const;
  /// Whether the host's rounding is the shader's.
  bool rounds_to_nearest(uint32_t width) const {
    return !widths_[width_index(width)].rounds_to_zero;
  }

 private:
  struct Width {
    uint32_t permissions = ~0U;
    bool rounds_to_zero = false;
  };

  static size_t width_index(uint32_t width) { return width / 32; }
  void restrict_to_fast_math_defaults(Id entry_function);

  const Module& module_;
  std::array<Width, 3> widths_;
};

}  // namespace whittle::spirv
