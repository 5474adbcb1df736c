#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "core/buckets.h"
#include "core/graph.h"
#include "core/operation.h"

namespace whittle::core {

/// Names a fixed element of the solver's lattice, such as a constant. The domain gives the meaning.
enum class Literal : uint32_t { kNothing, kAnything };

/// A function as the solver sees it: the part of a front end's function that computes the values
/// of interest, in SSA form.
///
///   r = x < 4 ? x : 0       compute(c, kULess, {x, four})
///                           yes = branch(c, keep 1);  no = branch(c, keep 0)
///                           set_block(yes);  copy(r, x);     jump(join)
///                           set_block(no);   copy(r, zero);  jump(join)
///
/// A phi is a value that each incoming edge copies to. Blocks may be filled in any order, and a
/// block may go on to any number of others.
class FlowFunction {
 public:
  using Value = uint32_t;
  using Block = Node;
  using StepId = uint32_t;

  enum class Kind : uint8_t {
    kCompute,
    /// Operands: what is now known of an operation's result, then that operation's operands. The
    /// result is what follows for operand number `target`.
    kNarrow,
    kCopy,
    kJump,
    /// Computes a filter and goes to `target` if any value passes.
    kBranch,
    kCall,
    /// The callee comes first among the operands.
    kIndirectCall,
    kReturn,
    /// Reads or changes a StatefulDomain's own state. It may have no result.
    kEffect,
  };

  struct Step {
    Kind kind;
    Operation operation;
    Value result = kNone;
    /// A call's results are consecutive values.
    uint32_t result_count = 1;
    /// A block or a function, according to the kind.
    uint32_t target = kNone;
    uint32_t first_operand = 0;
    uint32_t operand_count = 0;
  };

  /// Starts afresh in block 0, the entry. The parameters are the first values.
  void reset(uint32_t parameter_count = 0, uint32_t result_count = 0);

  /// A value that steps will define.
  Value add_value() { return add_literal(Literal::kNothing); }
  /// A value that comes from outside the model, such as a load. Branches can still refine it.
  Value add_unknown() { return add_literal(Literal::kAnything); }
  Value add_literal(Literal literal) {
    literals_.push_back(literal);
    return literals_.size() - 1;
  }
  /// Turns a value from `add_value`, which no step defines, into an unknown or a constant.
  void set_literal(Value value, Literal literal) { literals_[value] = literal; }

  Block add_block() { return block_count_++; }
  /// Chooses the block that receives the next steps.
  void set_block(Block block) { block_ = block; }
  Block block() const { return block_; }

  void compute(Value result, Operation operation, std::span<const Value> operands);
  void compute(Value result, Operation operation, std::initializer_list<Value> operands) {
    compute(result, operation, std::span(operands));
  }
  void copy(Value result, Value value);
  void jump(Block target);
  /// Returns a new block, reached where `tested` passes `filter`.
  Block branch(Value tested, Operation filter);
  /// The counts of arguments and results are those of `callee`, an index in the program.
  StepId call(uint32_t callee, std::span<const Value> arguments, Value first_result,
              uint32_t result_count);
  /// The domain resolves `site` and the callee's value to functions.
  StepId call_indirect(Operation site, std::span<const Value> callee_and_arguments,
                       Value first_result, uint32_t result_count);
  void leave(std::span<const Value> results);
  /// `result` may be kNone.
  void effect(Value result, Operation operation, std::span<const Value> operands);

  /// Ends the building. BranchRefiner::finish does the same, and finds more.
  void finish() { block_steps_.finish(block_count_); }

  uint32_t parameter_count() const { return parameter_count_; }
  uint32_t result_count() const { return result_count_; }
  uint32_t block_count() const { return block_count_; }
  /// What each value holds before any step runs.
  std::span<const Literal> literals() const { return literals_; }
  std::span<const Step> steps() const { return steps_; }
  std::span<const StepId> steps_of(Block block) const { return block_steps_[block]; }
  std::span<const Value> operands(const Step& step) const {
    return std::span(operands_).subspan(step.first_operand, step.operand_count);
  }

 private:
  friend class BranchRefiner;

  StepId add(Step step, std::span<const Value> operands);

  uint32_t parameter_count_ = 0;
  uint32_t result_count_ = 0;
  uint32_t block_count_ = 1;
  Block block_ = 0;
  std::vector<Literal> literals_;
  std::vector<Step> steps_;
  std::vector<Value> operands_;
  Buckets block_steps_;
};

struct FlowProgram {
  std::vector<FlowFunction> functions;
};

/// Where an indirect call leads.
struct Callees {
  /// Functions that take this call's arguments and give its results.
  std::vector<uint32_t> entered;
  /// Whether it may return something that `entered` does not.
  bool returns_anything = false;
};

/// What has happened to a StatefulDomain's state.
struct StateChanges {
  /// The domain's own numbers for the parts that have changed.
  std::vector<uint32_t> signals;
  /// Functions that may now be called from outside.
  std::vector<uint32_t> exposed;
};

}  // namespace whittle::core
