#pragma once

#include <vector>

#include "core/flow_program.h"
#include "core/value_sets.h"
#include "spirv/ir/types.h"

namespace whittle::spirv {

inline bool is_flow_type(const Module& module, Id type) {
  const Shape scalar = shape(module, type);
  return (scalar.scalar == Scalar::Int || scalar.scalar == Scalar::Bool) && !scalar.is_vector() &&
         !scalar.is_storage_only;
}

/// A function's scalar integers and Booleans, described for the core's solver.
struct ValueFlow {
  struct Result {
    Id id;
    core::FlowFunction::Value value;
  };
  /// An If or a conditional Latch, and the blocks that stand for its two edges.
  struct Choice {
    Id id;
    core::FlowFunction::Block if_true;
    core::FlowFunction::Block if_false;
  };
  struct Case {
    Id id;
    core::FlowFunction::Block block;
    bool is_in_continuing;  ///< It stands in the continuing part of some loop.
  };

  std::vector<Result> results;
  std::vector<Choice> choices;
  std::vector<Case> cases;
};

/// Adds the function to `program`. With `follows_calls`, parameters, arguments and results take
/// part, and each function must be added, in the module's order. Otherwise nothing is known of
/// them.
ValueFlow describe_value_flow(const Module& module, const Function& function, core::ValueSets& sets,
                              core::FlowProgram& program, bool follows_calls);

}  // namespace whittle::spirv
