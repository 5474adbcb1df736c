#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sil/ir/function.h"

namespace whittle::sil {

/// Makes instructions from their SIL text, and infers the types and ownership of their results.
///
///   Builder builder = Builder::before(call);
///   Value* field = builder.value("struct_extract %0, #Point.x", {point});
///   builder.emit("cond_br %0, bb0, bb1", {flag}, {then_block, else_block});
///
/// In the text `%N` is the Nth of the given operands and `bbN` the Nth of the given successors.
/// Operand types can be left out. Text that does not parse is a bug, and throws std::logic_error.
class Builder {
 public:
  using Values = std::vector<Value*>;

  /// These take the source location of the instruction that they are given.
  static Builder before(Instruction* position);
  /// `position` is no terminator.
  static Builder after(Instruction* position);
  static Builder at_start(Block* block);
  /// For a block that has no terminator yet.
  static Builder at_end(Block* block);

  /// Gives later instructions the source location of `model`.
  Builder& locate_at(const Instruction* model);
  Block* block() const { return block_; }

  /// A `destructure_…` names its results, with any names, unless their number is known from the
  /// operand's type: `(%a, %b) = destructure_struct %0`.
  Instruction* emit(std::string_view text, const Values& operands = {},
                    const std::vector<Block*>& successors = {});
  Value* value(std::string_view text, const Values& operands = {}) {
    return emit(text, operands)->result();
  }

  /// Copies an instruction, which may be of another function, onto other operands and successors.
  /// The results keep their types and ownership.
  Instruction* clone(const Instruction& original, const Values& operands,
                     const std::vector<Block*>& successors = {});

  Value* copy_value(Value* value) { return this->value("copy_value %0", {value}); }
  void destroy_value(Value* value) { emit("destroy_value %0", {value}); }
  Value* begin_borrow(Value* value) { return this->value("begin_borrow %0", {value}); }
  void end_borrow(Value* value) { emit("end_borrow %0", {value}); }
  Value* integer_literal(Type type, int64_t number);
  Value* function_ref(const Function& function);
  /// `callee` has an exact type. `substitutions` is empty, or like `<Int, String>`.
  Value* apply(Value* callee, const Values& arguments, std::string_view substitutions = {});
  Value* tuple(const Values& elements);
  Value* structure(Type type, const Values& fields);
  Instruction* br(Block* target, const Values& arguments = {});

  /// `%first, %first+1, …`, for writing the text of an instruction with many operands.
  static std::string operand_list(size_t count, size_t first = 0);

 private:
  Builder(Block* block, Instruction* position) : block_(block), position_(position) {}
  void place(Instruction* instruction);

  Block* block_;
  Instruction* position_;
  SourceLocation location_;
  std::string_view debug_suffix_;
};

}  // namespace whittle::sil
