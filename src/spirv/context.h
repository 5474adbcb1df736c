#pragma once

#include "spirv/analysis/float_controls.h"
#include "spirv/ir/module.h"
#include "spirv/settings.h"

namespace whittle::spirv {

enum class Goal : uint8_t {
  Speed,
  Size,
  /// As Speed, but inline whatever it costs.
  InlineAll,
  /// Inline and unroll all that can be: invalid HLSL output only becomes valid that way.
  Legalize,
};

/// One run of the pipeline over one module: what is switched on, and what holds module-wide.
class Context {
 public:
  Context(Module& module, const Settings& settings, TransformSet transforms, Goal goal);

  bool is_on(Transform transform) const { return enabled_.contains(transform); }

  /// Takes this many new instructions from the module's allowance, if it has them.
  bool may_grow_by(uint64_t instructions) {
    if (instructions > growth_left_) return false;
    growth_left_ -= instructions;
    return true;
  }

  /// `message()` makes the text, and is only called if someone listens.
  template <typename Message>
  void remark(Transform transform, bool is_applied, Id at, const Message& message) const {
    if (settings.on_remark) send_remark(transform, is_applied, at, message());
  }
  /// For remarks: the quoted name of `id`, or else `kind`.
  std::string describe(std::string_view kind, Id id) const;

  /// Ends a stage: prints the IR and verifies it, where the settings ask for that.
  void trace(std::string_view stage) const;
  void trace(std::string_view stage, const Function& function) const;

  Module& module;
  const Settings& settings;
  const Goal goal;
  const FloatControls floats;
  const bool has_physical_addressing;
  /// Pointers can be cast or are not yet legal, so storage classes say nothing about aliasing.
  const bool has_one_memory;
  /// Workgroup variables may overlay each other.
  const bool has_workgroup_blocks;
  const bool has_debug_info;

 private:
  void send_remark(Transform transform, bool is_applied, Id at, std::string message) const;

  TransformSet enabled_;
  uint64_t growth_left_;
};

}  // namespace whittle::spirv
