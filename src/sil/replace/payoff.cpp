#include "sil/replace/payoff.h"

#include <algorithm>

#include "core/loops.h"
#include "sil/ir/control_flow.h"
#include "sil/ownership/operand_use.h"

namespace whittle::sil {
namespace {

/// A function of this many instructions must save one call.
constexpr int64_t kInstructionsPerCall = 24;
constexpr int64_t kTripsPerLoop[] = {1, 8, 64};

/// In calls, most of them into the runtime. Beside those, all else is cheap without optimization.
int64_t cost_of(const Instruction& instruction) {
  if (instruction.is(Op::alloc_box) || instruction.is(Op::alloc_ref)) return 4;
  if (instruction.is(Op::partial_apply)) return instruction.has("on_stack") ? 0 : 4;
  if (instruction.is(Op::begin_access)) return instruction.has("dynamic") ? 3 : 0;
  // A copy has its release.
  if (is_copy(instruction)) return 2;
  return instruction.is_apply() || instruction.is(Op::class_method) ? 1 : 0;
}

int64_t cost_of(Function& function) {
  const bool runs_once = function.name == "main" || function.has("global_init_once_fn");
  const core::Loops loops(function.control_flow().graph());
  int64_t cost = 0;
  for (const Instruction* instruction : function.instructions()) {
    const size_t depth = loops.depth(instruction->block()->id);
    if (runs_once && depth == 0) continue;
    cost += cost_of(*instruction) * kTripsPerLoop[std::min(depth, std::size(kTripsPerLoop) - 1)];
  }
  return cost;
}

}  // namespace

bool pays_to_replace(Function& original, Function& improved) {
  return (cost_of(original) - cost_of(improved)) * kInstructionsPerCall >=
         std::ssize(improved.instructions());
}

}  // namespace whittle::sil
