#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

#include "core/flow_program.h"
#include "llvm/domain.h"

namespace whittle::plugin {

using FlowValue = core::FlowFunction::Value;
using FlowBlock = core::FlowFunction::Block;
using FlowValues = llvm::SmallVector<FlowValue, 8>;

/// Where the parts of an LLVM function are in its FlowFunction.
struct FlowNames {
  /// A value that is missing here is unknown. A small aggregate has a value for each field.
  llvm::DenseMap<const llvm::Value*, FlowValue> values;
  /// A block that is missing here is unreachable.
  llvm::DenseMap<const llvm::BasicBlock*, FlowBlock> blocks;
  /// The edge to a conditional branch's or switch's first successor. The others' follow it.
  llvm::DenseMap<const llvm::Instruction*, FlowBlock> first_edges;
  /// The callee of an indirect call, as refined by the branches that lead to it.
  llvm::DenseMap<const llvm::Instruction*, FlowValue> callees;
};

/// How many flow values stand for a value of `type`: one for an integer or a pointer, and one for
/// each field of a small struct, array or vector. A field of any other type is always unknown.
uint32_t field_count(const llvm::Type* type);
llvm::Type* field_type(llvm::Type* type, uint32_t field);

/// Gives LLVM's values their flow values while a function is lowered.
class FlowBuilder {
 public:
  FlowBuilder(Domain& domain, core::FlowFunction& code, FlowNames& names)
      : domain_(domain), code_(code), names_(names) {}

  Domain& domain() { return domain_; }
  core::FlowFunction& code() { return code_; }

  /// The first field of a result that steps will define.
  FlowValue define(const llvm::Instruction& instruction);
  void alias(const llvm::Value& result, FlowValue name) { names_.values[&result] = name; }
  /// The first field of an operand. One that nothing has defined is unknown.
  FlowValue value(llvm::Value* operand);
  FlowValue add_fields(const llvm::Type* type, core::Literal literal);
  FlowValue add_unknown(const llvm::Type& type) { return code_.add_literal(domain_.unknown(type)); }
  /// Whether it is clear without solving that the pointer leads only to escaped objects.
  bool is_unknown(llvm::Value* pointer);

  void append_fields(llvm::Value* operand, FlowValues& values);
  /// Only those fields that are pointers, and may have sets.
  void append_pointers(llvm::Value* operand, FlowValues& values);

  void effect(Effect effect, llvm::ArrayRef<FlowValue> operands, FlowValue result = core::kNone);
  /// Says that the addresses in `operand` go where no set follows them.
  void escape(llvm::Value* operand);

 private:
  Domain& domain_;
  core::FlowFunction& code_;
  FlowNames& names_;
};

}  // namespace whittle::plugin
