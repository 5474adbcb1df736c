#include "sil/opt/dead_code.h"

#include <algorithm>

#include "sil/ir/scan.h"
#include "sil/ownership/operand_use.h"

namespace whittle::sil {
namespace {

/// Types name an opened archetype by its identifier, not by an operand.
bool opens_archetype(const Instruction& instruction) {
  return info(instruction.op).name.starts_with("open_");
}

/// A scope that means nothing unless its value is used.
bool is_plain_scope(const Instruction* instruction) {
  if (!instruction) return false;
  if (instruction->is(Op::begin_access))
    return instruction->has("static") && instruction->has("read");
  const bool is_borrow = instruction->is(Op::begin_borrow) || instruction->is(Op::load_borrow);
  return is_borrow && !instruction->has("lexical");
}

/// An instruction that stays only as long as its operand does.
bool is_attendant(const Instruction& instruction) {
  if (instruction.is(Op::end_borrow) || instruction.is(Op::end_access)) {
    return is_plain_scope(instruction.operand()->definition());
  }
  if (instruction.is(Op::dealloc_stack)) return instruction.operand()->defined_by(Op::alloc_stack);
  return instruction.is(Op::debug_value) && !instruction.operand()->is_undef();
}

bool is_removable(Instruction& instruction) {
  if (is_plain_scope(&instruction) || instruction.is(Op::alloc_stack)) return true;
  if (effect_of(instruction) > Effect::Read || opens_archetype(instruction)) return false;
  for (uint32_t index = 0; index < instruction.operands().size(); ++index) {
    if (ends_lifetime(operand_use({&instruction, index}))) return false;
  }
  return true;
}

class DeadCodeRemover {
 public:
  explicit DeadCodeRemover(Function& function)
      : function_(function), is_needed_(function.value_id_limit()) {}

  void run() {
    std::vector<Instruction*> instructions;
    for (const Block* block : function_.blocks()) {
      for (Instruction* instruction : *block) instructions.push_back(instruction);
      for (Value* argument : block->arguments()) {
        if (!argument->is_phi() || argument->ownership != Ownership::None) need(argument);
      }
    }
    for (Instruction* instruction : instructions) {
      if (instruction->is(Op::br) || is_attendant(*instruction) || is_removable(*instruction))
        continue;
      for (Value* result : instruction->results()) need(result);
      for (Value* operand : instruction->operands()) need(operand);
    }
    propagate();
    for (Instruction* instruction : instructions) {
      if (is_dead(*instruction)) instruction->erase();
    }
    for (Block* block : function_.blocks()) {
      for (size_t index = block->arguments().size(); index-- > 0;) {
        if (!is_needed_[block->arguments()[index]->id]) block->remove_argument(index);
      }
    }
  }

 private:
  void need(Value* value) {
    if (is_needed_[value->id]) return;
    is_needed_[value->id] = true;
    pending_.push_back(value);
  }

  void propagate() {
    while (!pending_.empty()) {
      const Value* value = pending_.back();
      pending_.pop_back();
      if (const Instruction* definition = value->definition()) {
        for (Value* result : definition->results()) need(result);
        for (Value* operand : definition->operands()) need(operand);
      } else if (value->is_phi()) {
        for (const Block* predecessor : value->block()->predecessors()) {
          need(predecessor->terminator()->operand(value->index()));
        }
      }
    }
  }

  bool is_dead(const Instruction& instruction) const {
    if (instruction.result()) return !is_needed_[instruction.result()->id];
    const bool may_go = instruction.is(Op::debug_value) || instruction.is(Op::end_borrow) ||
                        instruction.is(Op::end_access) || instruction.is(Op::dealloc_stack);
    return may_go && !is_needed_[instruction.operand()->id];
  }

  Function& function_;
  std::vector<bool> is_needed_;
  std::vector<Value*> pending_;
};

}  // namespace

void remove_dead_code(Function& function) { DeadCodeRemover(function).run(); }

}  // namespace whittle::sil
