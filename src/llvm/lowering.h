#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

#include "core/flow_program.h"
#include "llvm/domain.h"
#include "llvm/global_slots.h"

namespace whittle::plugin {

/// Where the parts of an LLVM function are in its FlowFunction.
struct FlowNames {
  /// A value that is missing here is unknown. A small aggregate has a value for each field.
  llvm::DenseMap<const llvm::Value*, core::FlowFunction::Value> values;
  /// A block that is missing here is unreachable.
  llvm::DenseMap<const llvm::BasicBlock*, core::FlowFunction::Block> blocks;
  /// The edge to a conditional branch's or switch's first successor. The others' follow it.
  llvm::DenseMap<const llvm::Instruction*, core::FlowFunction::Block> first_edges;
  /// The callee of an indirect call, as refined by the branches that lead to it.
  llvm::DenseMap<const llvm::Instruction*, core::FlowFunction::Value> callees;
};

/// Describes `function` to the solver. Leaves `code` to be finished.
FlowNames lower(llvm::Function& function, Domain& domain, const GlobalSlots& globals,
                const FunctionIndices& functions, core::FlowFunction& code);

}  // namespace whittle::plugin
