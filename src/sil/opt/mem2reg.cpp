#include "sil/opt/mem2reg.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "core/ssa_builder.h"
#include "sil/ir/control_flow.h"
#include "sil/ir/hidden_types.h"
#include "sil/opt/lifetime_extender.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/memory.h"
#include "sil/text/builder.h"

namespace whittle::sil {
namespace {

using Definition = core::SsaBuilder::Definition;

bool is_take(const Instruction& at) { return at.is(Op::load) && at.has("take"); }

/// Appends a user and the users of its projections, if all they do is copy or borrow.
bool gather_reads(Use use, std::vector<Instruction*>& reads) {
  std::vector<Instruction*> pending = {use.user};
  while (!pending.empty()) {
    Instruction* user = pending.back();
    pending.pop_back();
    reads.push_back(user);
    if (is_field_address(*user)) {
      for (const Use inner : user->result()->uses()) pending.push_back(inner.user);
    } else if (user->is(Op::load_borrow)) {
      if (find_dependents(user->result()).reaches_phi()) return false;
    } else if (!user->is(Op::debug_value) && (!user->is(Op::load) || user->has("take"))) {
      return false;
    }
  }
  return true;
}

/// Replaces a `load` or `load_borrow` of a slot, or of a field in it, given what the slot holds.
void replace_read(Instruction* read, Value* whole) {
  std::vector<const Instruction*> path;
  for (const Instruction* step = read->operand()->definition(); is_field_address(*step);
       step = step->operand()->definition()) {
    path.push_back(step);
  }
  Builder builder = Builder::before(read);
  const bool is_borrow = read->is(Op::load_borrow);
  const bool needs_scope = is_borrow || (!path.empty() && whole->ownership == Ownership::Owned);
  Value* scope = needs_scope ? builder.begin_borrow(whole) : nullptr;
  Value* part = scope ? scope : whole;
  for (size_t index = path.size(); index-- > 0;) {
    const Instruction& step = *path[index];
    part = builder.value(step.is(Op::tuple_element_addr)
                             ? fmt::format("tuple_extract %0, {}", step.literal())
                             : fmt::format("struct_extract %0, #{}", step.member()),
                         {part});
  }
  if (!is_borrow && read->has("copy")) part = builder.copy_value(part);
  if (!is_borrow && read->has("trivial") && !path.empty()) part->ownership = Ownership::None;
  if (is_borrow) {
    for (Instruction* user : users_of(read->result()->uses())) {
      if (user->is(Op::end_borrow)) user->set_operand(0, scope);
    }
  } else if (scope) {
    builder.end_borrow(scope);
  }
  read->result()->replace_all_uses_with(part);
}

/// Promotes a slot that is filled only by `store_borrow` and then only read.
void promote_borrowed_slot(Instruction* slot) {
  std::vector<std::pair<Instruction*, std::vector<Instruction*>>> stores;
  for (const Use use : slot->result()->uses()) {
    if (use.user->is(Op::dealloc_stack) || use.user->is(Op::debug_value)) continue;
    if (!use.user->is(Op::store_borrow) || use.index != 1) return;
    auto& reads = stores.emplace_back(use.user, std::vector<Instruction*>()).second;
    for (const Use read : use.user->result()->uses()) {
      if (!read.user->is(Op::end_borrow) && !gather_reads(read, reads)) return;
    }
  }
  for (const auto& [store, reads] : stores) {
    const bool needs_lexical = slot->has("lexical") && !is_lexical(store->source());
    Value* scope = Builder::before(store).value(
        needs_lexical ? "begin_borrow [lexical] %0" : "begin_borrow %0", {store->source()});
    for (Instruction* read : reads) {
      if (read->is(Op::load) || read->is(Op::load_borrow)) replace_read(read, scope);
    }
    for (Instruction* read : reads) read->erase();
    for (Instruction* end : users_of(store->result()->uses())) end->set_operand(0, scope);
  }
  for (Instruction* user : users_of(slot->result()->uses())) user->erase();
  slot->erase();
}

class Promoter {
 public:
  explicit Promoter(Function& function)
      : function_(function), slot_of_(function.instruction_id_limit(), core::kNone) {}

  void run() {
    for (Instruction* instruction : function_.instructions()) {
      if (instruction->is(Op::alloc_stack)) consider(instruction);
    }
    if (slots_.empty()) return;
    build(true);
    reject_partly_initialized();
    build(false);
    rewrite();
  }

 private:
  struct Slot {
    Instruction* allocation;
    bool is_trivial;
    bool is_promotable = true;
  };

  struct Step {
    Instruction* instruction;
    uint32_t slot;
    core::SsaBuilder::Read read = core::kNone;
    Definition write = core::kNone;
  };

  /// What a definition may hold, as a set of bits.
  enum Contents : uint8_t { kFull = 1, kEmpty = 2 };

  void consider(Instruction* allocation) {
    std::vector<Instruction*> users = {allocation};
    size_t stores = 0;
    size_t trivial_stores = 0;
    for (const Use use : allocation->result()->uses()) {
      Instruction* user = use.user;
      if (user->is(Op::store) && use.index == 1) {
        ++stores;
        trivial_stores += user->has("trivial");
      } else if (!user->is(Op::dealloc_stack) && !user->is(Op::destroy_addr) &&
                 !user->is(Op::load)) {
        if (!gather_reads(use, users)) return;
        continue;
      }
      users.push_back(user);
    }
    // An enum's empty case may be stored as trivial, so those stores alone prove nothing.
    const bool is_trivial = is_trivial_in(function_, allocation->types.front());
    if (stores == 0 || (!is_trivial && trivial_stores > 0)) return;
    for (const Instruction* user : users) slot_of_[user->id] = static_cast<uint32_t>(slots_.size());
    slots_.push_back({allocation, is_trivial});
  }

  static bool needs_contents(const Instruction& at) {
    return at.is(Op::load) || at.is(Op::load_borrow) || at.is(Op::destroy_addr) ||
           (at.is(Op::store) && at.has("assign"));
  }

  /// With `check_empty`, what needs the slot to be empty counts as a read too.
  void build(bool check_empty) {
    ssa_.reset(slots_.size());
    steps_.clear();
    for (Instruction* at : function_.instructions()) {
      const uint32_t slot = slot_of_[at->id];
      if (slot == core::kNone || !slots_[slot].is_promotable) continue;
      const bool is_trivial = slots_[slot].is_trivial;
      const core::Node node = at->block()->id;
      Step& step = steps_.emplace_back(Step{at, slot});
      const bool needs_empty = (at->is(Op::store) || at->is(Op::dealloc_stack)) && !is_trivial &&
                               !function_.control_flow().is_dead_end(at->block());
      const bool is_read = needs_contents(*at) && !(is_trivial && at->is(Op::destroy_addr));
      if (is_read || (check_empty && needs_empty)) step.read = ssa_.add_read(node, slot);
      const bool empties = !is_trivial && (at->is(Op::destroy_addr) || is_take(*at));
      if (at->is(Op::store) || at->is(Op::alloc_stack) || empties)
        step.write = ssa_.add_write(node, slot);
    }
    ssa_.build(function_.control_flow().graph());
  }

  void reject_partly_initialized() {
    std::vector<uint8_t> contents(ssa_.definition_count());
    contents[core::SsaBuilder::kUndefined] = kEmpty;
    for (const Step& step : steps_) {
      if (step.write != core::kNone)
        contents[step.write] = step.instruction->is(Op::store) ? kFull : kEmpty;
    }
    for (bool changed = true; std::exchange(changed, false);) {
      for (const auto& phi : ssa_.phis()) {
        const uint8_t before = contents[phi.result];
        for (const Definition operand : ssa_.operands(phi))
          contents[phi.result] |= contents[operand];
        changed |= contents[phi.result] != before;
      }
    }
    for (const auto& phi : ssa_.phis()) {
      const auto predecessors = function_.block(phi.node)->predecessors();
      slots_[phi.variable].is_promotable &= std::ranges::all_of(
          predecessors, [](const Block* from) { return from->terminator()->is(Op::br); });
    }
    for (const Step& step : steps_) {
      if (step.read == core::kNone) continue;
      const uint8_t expected = needs_contents(*step.instruction) ? kFull : kEmpty;
      slots_[step.slot].is_promotable &= contents[ssa_.definition_of(step.read)] == expected;
    }
  }

  void rewrite() {
    values_.assign(ssa_.definition_count(), nullptr);
    for (const auto& phi : ssa_.phis()) {
      const Slot& slot = slots_[phi.variable];
      values_[phi.result] = function_.block(phi.node)->add_argument(
          slot.allocation->types.front(), slot.is_trivial ? Ownership::None : Ownership::Owned);
    }
    for (const Step& step : steps_) rewrite(step);
    const core::Graph& graph = function_.control_flow().graph();
    for (const auto& phi : ssa_.phis()) {
      const auto predecessors = graph.predecessors(phi.node);
      for (size_t edge = 0; edge < predecessors.size(); ++edge) {
        function_.block(predecessors[edge])
            ->terminator()
            ->add_operand(values_[ssa_.operands(phi)[edge]]);
      }
    }
    for (const Step& step : steps_) step.instruction->erase();
  }

  void rewrite(const Step& step) {
    Instruction* at = step.instruction;
    const Slot& slot = slots_[step.slot];
    Value* held = step.read == core::kNone ? nullptr : values_[ssa_.definition_of(step.read)];
    Builder builder = Builder::before(at);
    if (at->is(Op::store)) {
      Value* stored = at->source();
      if (!slot.is_trivial && slot.allocation->has("lexical") && !is_lexical(stored)) {
        stored = builder.value("move_value [lexical] %0", {stored});
      }
      values_[step.write] = stored;
      if (held && !slot.is_trivial) builder.destroy_value(held);
    } else if (at->is(Op::destroy_addr)) {
      if (held) builder.destroy_value(held);
    } else if (is_take(*at)) {
      at->result()->replace_all_uses_with(held);
    } else if (held) {
      replace_read(at, held);
    }
  }

  Function& function_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> slot_of_;  ///< By instruction.
  std::vector<Step> steps_;        ///< Definitions before uses.
  core::SsaBuilder ssa_;
  std::vector<Value*> values_;  ///< By definition.
};

}  // namespace

void promote_stack_slots(Function& function) {
  for (Instruction* instruction : function.instructions()) {
    if (!instruction->is_erased() && instruction->is(Op::alloc_stack))
      promote_borrowed_slot(instruction);
  }
  Promoter(function).run();
}

}  // namespace whittle::sil
