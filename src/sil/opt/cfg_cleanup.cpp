#include "sil/opt/cfg_cleanup.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/ir/control_flow.h"
#include "sil/ir/scan.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/operand_use.h"
#include "sil/text/builder.h"

namespace whittle::sil {
namespace {

/// The `br` of a block that holds nothing else, or null.
Instruction* sole_branch(const Block* block) {
  return block->arguments().empty() && block->first()->is(Op::br) ? block->first() : nullptr;
}

void fold_alike_arms(Block* block) {
  Instruction* terminator = block->terminator();
  if (!terminator->is(Op::cond_br)) return;
  const Instruction* left = sole_branch(terminator->successors()[0]);
  const Instruction* right = sole_branch(terminator->successors()[1]);
  if (left && right && left->successors().front() == right->successors().front() &&
      std::ranges::equal(left->operands(), right->operands())) {
    fold_terminator(*terminator, 0);
  }
}

/// Returns whether the block's successor could be appended to it.
bool merge_successor(Block* block) {
  Instruction* branch = block->terminator();
  if (!branch->is(Op::br)) return false;
  Block* next = branch->successors().front();
  if (next == block || !next->single_predecessor()) return false;
  for (Value* phi : next->arguments()) {
    Value* incoming = branch->operand(phi->index());
    if (Instruction* borrowed = borrowed_from(phi)) {
      borrowed->result()->replace_all_uses_with(incoming);
      borrowed->erase();
    }
    phi->replace_all_uses_with(incoming);
  }
  branch->erase();
  for (Instruction* instruction : *next) instruction->move_to(block, nullptr);
  next->erase();
  return true;
}

/// `#Optional.some!enumelt` for one successor of a `switch_enum`; empty for the default.
std::string_view case_of(const Instruction& switch_enum, size_t successor) {
  std::string_view item = split_list(switch_enum.syntax)[successor + 1];
  return consume(item, "case") ? trim(item.substr(0, item.rfind(':'))) : std::string_view();
}

}  // namespace

void fold_terminator(Instruction& terminator, size_t successor) {
  Block* target = terminator.successors()[successor];
  Builder builder = Builder::before(&terminator);
  if (terminator.is(Op::switch_enum)) {
    Value* subject = terminator.operand();
    const std::string_view member = case_of(terminator, successor);
    if (!target->arguments().empty()) {
      Value* payload = target->arguments().front();
      if (!member.empty()) {
        subject = builder.value(fmt::format("unchecked_enum_data %0, {}", member), {subject});
        subject->ownership = payload->ownership;
      }
      payload->replace_all_uses_with(subject);
      target->remove_argument(0);
    } else if (operand_use({&terminator, 0}) == OperandUse::Move) {
      builder.destroy_value(subject);
    }
  }
  builder.br(target);
  terminator.erase();
}

void clean_up_control_flow(Function& function) {
  // The text of an untouched function still has the blocks that the parser has dropped.
  if (function.revision() == 0 && function.blocks().size() < function.block_id_limit()) {
    function.touch();
  }
  for (Block* block : function.blocks()) fold_alike_arms(block);
  remove_unreachable_blocks(function);
  for (Block* block : function.blocks()) {
    while (!block->is_erased() && merge_successor(block)) {
    }
  }
}

}  // namespace whittle::sil
