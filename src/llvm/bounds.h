#pragma once

#include <llvm/IR/BasicBlock.h>
#include <llvm/IR/ConstantRange.h>

#include <optional>

namespace whittle::plugin {

/// What an edge shows of a value that its branch compares with a constant.
struct Bound {
  llvm::Value* value;
  llvm::ConstantRange range;
};

/// Joins the edge's bound with that of a branch just before it, if both bound one value.
/// Neither half of `x >= 1 && x <= 3` leaves few values, but both together do.
std::optional<Bound> bound_with_earlier_edges(const llvm::BasicBlock& source,
                                              const llvm::BasicBlock& target);

}  // namespace whittle::plugin
