#pragma once

#include <llvm/IR/Instructions.h>

#include "llvm/flow_builder.h"
#include "llvm/memory/subscripts.h"

namespace whittle::plugin {

/// Whether `value` is one address less another.
bool is_pointer_distance(const llvm::Value& value);

/// Describes to the solver the instructions that compute addresses and access memory.
class MemoryLowering {
 public:
  explicit MemoryLowering(FlowBuilder& builder) : builder_(builder) {}

  void lower(llvm::AllocaInst& slot);
  /// `step` gives a single pointer.
  void lower(llvm::GetElementPtrInst& step);
  /// For a call that returns its first argument.
  void lower_identity(llvm::CallBase& call);
  void lower(llvm::PtrToIntInst& cast);
  void lower_distance(llvm::BinaryOperator& difference);
  /// None of these is volatile.
  void lower(llvm::LoadInst& load);
  void lower(llvm::StoreInst& store);
  void lower(llvm::AtomicRMWInst& update);
  void lower(llvm::AtomicCmpXchgInst& exchange);
  /// For any of those four.
  void lower_volatile(llvm::Instruction& access);
  /// For a call of code that we do not see.
  void lower_outside_call(llvm::CallBase& call);

 private:
  /// An address as a root pointer and the `getelementptr` that follow it.
  struct Path {
    Displacement displacement;
    /// The root and the indices.
    FlowValues operands;
  };

  /// Returns nothing if the root is unknown.
  std::optional<Path> path_to(llvm::Value* pointer, const llvm::Instruction& user);
  void move(llvm::Instruction& result, llvm::Value* pointer, std::optional<ArrayMember> array);
  void load_field(Path path, llvm::Type* type, FlowValue result,
                  ValueSet otherwise = ValueSet::kAnything);
  void store_field(Path path, llvm::Type* type, FlowValue value);
  bool lower_library_call(llvm::CallBase& call);

  FlowBuilder& builder_;
  /// The `getelementptr` that have no set of their own, since each user adds them up itself, and
  /// how many such steps lead to each.
  llvm::DenseMap<const llvm::Value*, unsigned> fused_depths_;
};

}  // namespace whittle::plugin
