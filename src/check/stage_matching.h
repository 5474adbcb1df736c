#pragma once

#include "check/interface.h"

namespace whittle::check {

/// One way in which a stage's inputs break Vulkan's rules for matching the previous one's outputs.
struct InterfaceFault {
  enum Rule : uint8_t {
    /// A component of an input has no output of its type and rate.
    kUnfed,
    /// The components are there, but in variables of other types.
    kOtherShape,
    /// The output is a longer vector, which only the feature `maintenance4` allows.
    kLongerOutput,
    /// Two variables of one stage have the same component.
    kOverlap,
  };

  Rule rule;
  /// Whether the stage reads a value that is undefined for this reason.
  bool leaves_input_undefined;
  std::string text;
};

/// The faults between all neighbours among stages that are in order. A driver need not notice
/// them, and lavapipe does not.
std::vector<InterfaceFault> interface_faults(std::span<const Shader> stages);

}  // namespace whittle::check
