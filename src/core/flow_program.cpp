#include "core/flow_program.h"

namespace whittle::core {

void FlowFunction::reset(uint32_t parameter_count, uint32_t result_count) {
  parameter_count_ = parameter_count;
  result_count_ = result_count;
  block_count_ = 1;
  block_ = 0;
  literals_.assign(parameter_count, Literal::kNothing);
  steps_.clear();
  operands_.clear();
  block_steps_.clear();
}

FlowFunction::StepId FlowFunction::add(Step step, std::span<const Value> operands) {
  step.first_operand = operands_.size();
  step.operand_count = operands.size();
  for (Value operand : operands) operands_.push_back(operand);
  block_steps_.add(block_, steps_.size());
  steps_.push_back(step);
  return steps_.size() - 1;
}

void FlowFunction::compute(Value result, Operation operation, std::span<const Value> operands) {
  add({.kind = Kind::kCompute, .operation = operation, .result = result}, operands);
}

void FlowFunction::copy(Value result, Value value) {
  add({.kind = Kind::kCopy, .result = result}, {&value, 1});
}

void FlowFunction::jump(Block target) { add({.kind = Kind::kJump, .target = target}, {}); }

FlowFunction::Block FlowFunction::branch(Value tested, Operation filter) {
  const Block target = add_block();
  add({.kind = Kind::kBranch, .operation = filter, .result = add_value(), .target = target},
      {&tested, 1});
  return target;
}

FlowFunction::StepId FlowFunction::call(uint32_t callee, std::span<const Value> arguments,
                                        Value first_result, uint32_t result_count) {
  return add({Kind::kCall, Operation{}, first_result, result_count, callee}, arguments);
}

FlowFunction::StepId FlowFunction::call_indirect(Operation site,
                                                 std::span<const Value> callee_and_arguments,
                                                 Value first_result, uint32_t result_count) {
  return add({Kind::kIndirectCall, site, first_result, result_count}, callee_and_arguments);
}

void FlowFunction::leave(std::span<const Value> results) { add({.kind = Kind::kReturn}, results); }

void FlowFunction::effect(Value result, Operation operation, std::span<const Value> operands) {
  add({.kind = Kind::kEffect, .operation = operation, .result = result}, operands);
}

}  // namespace whittle::core
