#include "sil/opt/stack_nesting.h"

#include <algorithm>
#include <optional>

#include "sil/ir/control_flow.h"
#include "sil/ownership/operand_use.h"
#include "sil/text/builder.h"

namespace whittle::sil {
namespace {

struct Slot {
  const Instruction* allocation = nullptr;
  const Instruction* delayed = nullptr;  ///< A deallocation that waits for the slots above.
  Value* freed = nullptr;                ///< Its operand.

  bool operator==(const Slot& other) const {
    return allocation == other.allocation && freed == other.freed;
  }
};

using Stack = std::vector<Slot>;

void deallocate(Instruction& deallocation, Stack& stack) {
  Value* freed = deallocation.operand();
  const auto slot =
      std::ranges::find(stack.rbegin(), stack.rend(), freed->definition(), &Slot::allocation);
  if (slot == stack.rbegin() && !stack.empty()) {
    Builder builder = Builder::after(&deallocation);
    for (stack.pop_back(); !stack.empty() && stack.back().delayed; stack.pop_back()) {
      builder.clone(*stack.back().delayed, {stack.back().freed});
    }
    return;
  }
  if (slot != stack.rend()) *slot = {slot->allocation, &deallocation, freed};
  deallocation.erase();
}

}  // namespace

void repair_stack_nesting(Function& function) {
  std::vector<std::optional<Stack>> on_entry(function.block_id_limit());
  for (const Block* block : function.control_flow().reverse_postorder()) {
    Stack stack = std::move(on_entry[block->id]).value_or(Stack());
    for (Instruction* instruction : *block) {
      if (allocates_stack(*instruction)) stack.push_back({instruction});
      if (deallocates_stack(*instruction)) deallocate(*instruction, stack);
    }
    for (const Block* successor : block->successors()) {
      std::optional<Stack>& expected = on_entry[successor->id];
      // Only paths that never return can disagree. What they have allocated then stays.
      expected = !expected || *expected == stack ? stack : Stack();
    }
  }
}

}  // namespace whittle::sil
