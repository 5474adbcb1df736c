#pragma once

#include <llvm/IR/Module.h>

#include <optional>
#include <vector>

#include "core/sparse_solver.h"
#include "llvm/domain.h"
#include "llvm/lowering.h"

namespace whittle::plugin {

/// The name under which the pass and its remarks go.
constexpr const char* kPassName = "whittle-values";

using Solver = core::SparseSolver<Domain>;

struct CallTargets {
  llvm::SmallVector<llvm::Function*, 4> functions;
  /// Whether the pointer may hold a second address of one of them, and so equal none.
  bool may_be_twin = false;
};

/// What is known of one function, over all its calls or in one supposed call.
class FunctionValues {
 public:
  FunctionValues(Solver& solver, Domain& domain, uint32_t index, const FlowNames& names,
                 std::optional<Solver::FrameId> frame = std::nullopt)
      : solver_(solver), domain_(domain), index_(index), names_(names), frame_(frame) {}

  bool runs(const llvm::BasicBlock& block) const;
  /// Whether a terminator in a block that runs can go to its successor number `successor`.
  bool takes(const llvm::Instruction& terminator, unsigned successor) const;

  /// What an argument, or an instruction in a block that runs, can be.
  ValueSet element(const llvm::Value& value) const;
  /// The same if it is a set of integers, and otherwise "anything".
  ValueSet set(const llvm::Value& value) const;
  /// The only value that an integer can have, or null.
  llvm::ConstantInt* constant(const llvm::Value& value) const;
  /// Where an indirect call may go. It has no functions unless all are known.
  CallTargets targets(const llvm::CallBase& call) const;
  ValueSet result() const { return solver_.result(index_, 0); }

 private:
  ValueSet flow_set(core::FlowFunction::Value value) const;
  bool flow_runs(core::FlowFunction::Block block) const;

  Solver& solver_;
  Domain& domain_;
  uint32_t index_;
  const FlowNames& names_;
  std::optional<Solver::FrameId> frame_;
};

/// The value sets of a whole module. Valid until the module changes.
class ModuleValues {
 public:
  ModuleValues(llvm::Module& module, llvm::FunctionAnalysisManager& analyses, uint32_t threshold);
  ModuleValues(const ModuleValues&) = delete;

  /// `function` has a body.
  FunctionValues of(const llvm::Function& function);
  /// What holds where the integer `parameter` is `member`. Other facts may grow less precise.
  FunctionValues supposing(const llvm::Argument& parameter, Domain::Member member);

  Domain& domain() { return domain_; }

 private:
  FunctionIndices functions_;
  Domain domain_;
  core::FlowProgram program_;
  std::vector<FlowNames> names_;
  Solver solver_;
};

}  // namespace whittle::plugin
