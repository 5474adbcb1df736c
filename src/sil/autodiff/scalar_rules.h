#pragma once

#include <compare>
#include <string_view>
#include <vector>

#include "sil/autodiff/editing.h"

namespace whittle::sil::autodiff {

/// What the leaves of shadows hold. Forward, each of `lanes` shadows holds a tangent. In reverse,
/// the bits of the one shadow are the number of the step on the tape that computed the leaf.
struct Mode {
  bool is_reverse = false;
  size_t lanes = 1;

  auto operator<=>(const Mode&) const = default;
};

struct RuleOperand {
  Value* value = nullptr;
  Values shadows;  ///< One a lane; none for a constant.
};

/// The chain rule for one primitive: returns the shadows of `result`. It goes through vectors lane
/// by lane. `tape` is null going forward.
Values apply_rule(Builder& builder, std::string_view rule, const std::vector<RuleOperand>& operands,
                  Value* result, Value* tape);

/// The same for a call of a rule, which returns partial derivatives: the rule's own curvature gives
/// their shadows. `arguments` are the call's, and `operands` its first two.
Values apply_curvature(Builder& builder, std::string_view rule,
                       const std::vector<RuleOperand>& operands, const Values& arguments,
                       Value* tape);

}  // namespace whittle::sil::autodiff
