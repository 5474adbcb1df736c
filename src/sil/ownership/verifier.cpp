#include "sil/ownership/verifier.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>

#include "sil/ir/control_flow.h"
#include "sil/ir/hidden_types.h"
#include "sil/ir/module.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/liveness.h"
#include "sil/ownership/memory.h"
#include "sil/ownership/operand_types.h"
#include "sil/ownership/operand_use.h"
#include "sil/ownership/packs.h"
#include "sil/text/printer.h"

namespace whittle::sil {
namespace {

std::string_view requirement(OperandUse use) {
  if (use == OperandUse::Trivial) return "a value without ownership";
  return accepts(use, Ownership::Owned) ? "an owned value" : "a guaranteed value";
}

Ownership ownership_of(Convention convention) {
  if (convention == Convention::Owned) return Ownership::Owned;
  return convention == Convention::Guaranteed ? Ownership::Guaranteed : Ownership::None;
}

bool has_owned_result(const FunctionType& type) {
  return std::ranges::count(type.results, Convention::Owned, &Parameter::convention) > 0;
}

class Verifier {
 public:
  explicit Verifier(Function& function)
      : function_(function),
        flow_(function.control_flow()),
        liveness_(function),
        reported_(function.value_id_limit()) {}

  std::vector<Violation> run(bool checks_types) {
    const std::vector<Instruction*> instructions = function_.instructions();
    for (const Instruction* instruction : instructions) check_dominance(*instruction);
    if (!violations_.empty()) return std::move(violations_);
    violations_ = verify_packs(function_);
    if (violations_.empty() && checks_types) violations_ = verify_operand_types(function_);
    if (!violations_.empty()) return std::move(violations_);
    check_stack_nesting();
    if (!function_.is_ossa()) return std::move(violations_);

    for (const Block* block : flow_.reverse_postorder()) {
      check_edges(*block);
      check_arguments(*block);
    }
    for (Instruction* instruction : instructions) {
      check_operands(*instruction);
      check_qualifiers(*instruction);
    }
    for (Value* value : function_.values()) {
      if (value->may_be_trivial || reported_[value->id]) continue;
      if (value->ownership == Ownership::Owned || opens_scope(value)) check_lifetime(value);
      if (value->defined_by(Op::begin_access)) check_access_scope(value);
      if (value->defined_by(Op::alloc_stack)) check_no_use_after_free(value);
    }
    return std::move(violations_);
  }

 private:
  /// `problem` goes on from the value's name.
  void report(const Value* value, const Instruction* offender, std::string_view problem,
              const Instruction* cause = nullptr, std::string_view cause_role = {}) {
    if (reported_[value->id]) return;
    reported_[value->id] = true;
    violations_.push_back(
        {fmt::format("{} {}", to_string(*value), problem), value, offender, cause, cause_role});
  }

  void check_dominance(const Instruction& instruction) {
    for (const Value* operand : instruction.operands()) {
      if (operand->is_undef()) continue;
      if (!operand->block() || !flow_.is_reachable(operand->block()) ||
          !flow_.is_available(operand, &instruction)) {
        report(operand, &instruction, "is used where its definition does not dominate");
      }
    }
  }

  /// A stack is named by its top allocation, and each allocation remembers what was below it.
  /// Paths that never leave the function may disagree where they meet.
  void check_stack_nesting() {
    std::vector<const Instruction*> below(function_.instruction_id_limit());
    std::vector<std::optional<const Instruction*>> entry_tops(function_.block_id_limit());
    std::vector<bool> is_unknown(function_.block_id_limit());
    for (const Block* block : flow_.reverse_postorder()) {
      const Instruction* top = entry_tops[block->id].value_or(nullptr);
      for (const Instruction* instruction : *block) {
        if (allocates_stack(*instruction)) {
          below[instruction->id] = std::exchange(top, instruction);
        } else if (deallocates_stack(*instruction) && !is_unknown[block->id]) {
          const Value* freed = instruction->operand();
          if (!top || freed->definition() != top) {
            report(freed, instruction, "is freed while it is not on top of the stack", top,
                   "the top is");
            return;
          }
          top = below[top->id];
        } else if (is_function_exit(*instruction) && top) {
          report(top->results().back(), instruction, "is still on the stack at this exit");
          return;
        }
      }
      for (const Block* successor : block->successors()) {
        std::optional<const Instruction*>& expected = entry_tops[successor->id];
        if (!expected) expected = top;
        if (*expected != top && !flow_.is_dead_end(successor)) {
          report((top ? top : *expected)->results().back(), block->terminator(),
                 "is on top of the stack on only some paths to this join");
          return;
        }
        if (*expected != top || is_unknown[block->id]) is_unknown[successor->id] = true;
      }
    }
  }

  /// A lifetime that ends on an edge needs a block of its own to end in.
  void check_edges(const Block& block) {
    if (block.successors().size() < 2 ||
        std::ranges::all_of(block.successors(), &Block::single_predecessor)) {
      return;
    }
    violations_.push_back({"ownership SSA allows no critical edge", nullptr, block.terminator()});
  }

  void check_arguments(const Block& block) {
    for (const Value* argument : block.arguments()) {
      if (argument->ownership != Ownership::None && is_trivial_in(function_, argument->type)) {
        report(argument, block.first(), "is trivial, so it can have no ownership");
      }
      if (argument->is_phi() || argument->type.triviality() != Triviality::NonTrivial) continue;
      const Instruction* source =
          block.is_entry() ? block.first() : block.predecessors().front()->terminator();
      Ownership expected = argument->ownership;
      if (block.is_entry()) {
        const Convention convention = function_.signature().arguments[argument->index()].convention;
        if (convention != Convention::Unowned) expected = ownership_of(convention);
      } else if (source->is(Op::try_apply)) {
        const bool is_error = &block == source->successors().back();
        if (is_error || has_owned_result(source->callee_type())) expected = Ownership::Owned;
      } else if (info(source->op).first_use == OperandUse::Forward) {
        expected = forwarded_ownership(*source);
        if (expected == Ownership::None || source->operand()->may_be_trivial) continue;
      }
      if (argument->ownership != expected) {
        report(argument, source,
               fmt::format("is marked {} but receives {} values", to_string(argument->ownership),
                           to_string(expected)));
      }
    }
  }

  void check_operands(Instruction& instruction) {
    for (uint32_t index = 0; index < instruction.operands().size(); ++index) {
      const Value* operand = instruction.operand(index);
      if (operand->ownership == Ownership::None || operand->may_be_trivial) continue;
      const OperandUse use = operand_use({&instruction, index});
      if (!accepts(use, operand->ownership)) {
        report(operand, &instruction,
               fmt::format("is {}, but this use needs {}", to_string(operand->ownership),
                           requirement(use)));
      } else if (instruction.is(Op::return_) && !has_owned_result(function_.signature())) {
        report(operand, &instruction, "is owned, but the function has no owned result");
      } else if (use == OperandUse::EndBorrow || use == OperandUse::Reborrow) {
        const Instruction* borrowed = operand->defined_by(Op::borrowed);
        if (!opens_scope(borrowed ? borrowed->operand() : operand)) {
          report(operand, &instruction, "opens no borrow scope that could end here");
        }
      }
    }
  }

  void check_qualifiers(const Instruction& instruction) {
    if (instruction.is(Op::load) || instruction.is(Op::store)) {
      const Value* address = instruction.operands().back();
      const Triviality triviality = address->type.object().triviality();
      const bool is_qualified = instruction.is(Op::load)
                                    ? instruction.has("take") || instruction.has("copy")
                                    : instruction.has("init") || instruction.has("assign");
      if (!is_qualified && !instruction.has("trivial")) {
        report(address, &instruction, "is accessed without an ownership qualifier");
      } else if (instruction.attributes.size() > 1) {
        report(address, &instruction, "is accessed with more than one ownership qualifier");
      } else if (is_qualified && is_trivial_in(function_, address->type.object())) {
        report(address, &instruction, "holds a trivial type, so the access must be [trivial]");
      } else if (triviality == Triviality::NonTrivial && instruction.is(Op::load) &&
                 instruction.has("trivial")) {
        report(address, &instruction, "holds a type that is not trivial");
      }
    } else if (instruction.is(Op::copy_value) || instruction.is(Op::destroy_value)) {
      const Value* operand = instruction.operand();
      if (is_trivial_in(function_, operand->type)) {
        report(operand, &instruction, "is trivial, so it cannot be copied or destroyed");
      }
    } else if (instruction.is(Op::strong_retain) || instruction.is(Op::strong_release) ||
               instruction.is(Op::retain_value) || instruction.is(Op::release_value)) {
      report(instruction.operand(), &instruction, "is counted by hand in ownership SSA");
    }
  }

  void check_lifetime(Value* value) {
    const Dependents dependents = find_dependents(value, Doubt::Ignore);
    liveness_.reset(value);
    liveness_.add(dependents.ends);
    check_single_end(value, dependents.ends);
    // An unknown use may be an end.
    if (!dependents.has_unknown_use) check_no_leak(value);
    if (value->defined_by(Op::load_borrow)) check_unwritten(value);

    liveness_.add(dependents.uses);
    for (const Use end : dependents.ends) {
      const Instruction* late = nullptr;
      if (liveness_.is_live_after(end.user)) {
        late = liveness_.user_after(end.user);
      } else if (end.user->is_apply() && std::ranges::count(end.user->operands(), value) > 1) {
        late = end.user;
      }
      if (!late) continue;
      const bool is_owned = value->ownership == Ownership::Owned;
      report(value, late,
             is_owned ? "is used after it is consumed" : "is used outside its borrow scope",
             end.user, is_owned ? "consumed by" : "the scope ends at");
    }
  }

  void check_access_scope(Value* access) {
    std::vector<Use> ends = access->uses();
    std::erase_if(ends, [](Use use) { return !use.user->is(Op::end_access); });
    liveness_.reset(access);
    liveness_.add(ends);
    check_single_end(access, ends);
    check_no_leak(access);
  }

  void check_no_use_after_free(Value* slot) {
    liveness_.reset(slot);
    for (const Use use : find_dependents(slot, Doubt::Ignore).uses) {
      if (use.value()->type.is_address() && !use.user->is(Op::debug_value)) liveness_.add(use.user);
    }
    for (const Use use : slot->uses()) {
      if (use.user->is(Op::dealloc_stack) && liveness_.is_live_after(use.user)) {
        report(slot, liveness_.user_after(use.user), "is used after it is freed", use.user,
               "freed by");
      }
    }
  }

  void check_single_end(const Value* value, std::vector<Use> ends) {
    std::ranges::sort(ends, {}, [](Use use) { return use.user->id; });
    for (size_t index = 0; index < ends.size(); ++index) {
      const Instruction* end = ends[index].user;
      const bool is_repeated = index > 0 && ends[index - 1].user == end;
      if (!is_repeated && !liveness_.is_live_after(end)) continue;
      const bool is_owned = value->ownership == Ownership::Owned;
      report(value, is_repeated ? end : liveness_.user_after(end),
             is_owned ? "is consumed twice" : "has its scope ended twice", end, "first by");
      return;
    }
  }

  /// The liveness holds the ends. A path that leaves it in another way leaks.
  void check_no_leak(const Value* value) {
    const auto leak_in = [&](const Block* block, const Instruction* offender) {
      if (flow_.is_dead_end(block)) return;
      report(value, offender,
             value->ownership == Ownership::Owned
                 ? "leaks: a path through here never consumes it"
                 : "is left open: a path through here never ends its scope");
    };
    for (const Block* block : liveness_.blocks()) {
      if (liveness_.last_user(block)) continue;
      if (!liveness_.is_live_out(block)) leak_in(block, block->terminator());
      for (const Block* successor : block->successors()) {
        if (!liveness_.is_live_in(successor)) leak_in(successor, successor->terminator());
      }
    }
  }

  /// The liveness holds the scope of the `load_borrow`.
  void check_unwritten(const Value* loaded) {
    const AccessPath path(loaded->definition()->operand());
    const auto [writes, is_new] = writes_by_base_.try_emplace(path.base);
    if (is_new) writes->second = writes_through(path.base);
    for (const Use write : writes->second) {
      if (projects_address(write) || address_access(write) != Access::Write) continue;
      if (liveness_.is_live_after(write.user) &&
          path.contains_or_is_in(AccessPath(write.value()))) {
        report(loaded, write.user, "borrows memory that is written here");
      }
    }
  }

  Function& function_;
  const ControlFlow& flow_;
  Liveness liveness_;
  std::vector<bool> reported_;
  std::unordered_map<const Value*, std::vector<Use>> writes_by_base_;
  std::vector<Violation> violations_;
};

}  // namespace

std::vector<Violation> verify(Function& function) {
  return function.has_body() ? Verifier(function).run(true) : std::vector<Violation>();
}

std::vector<Violation> verify_transformed(Function& function) {
  return function.has_body() ? Verifier(function).run(false) : std::vector<Violation>();
}

std::string describe(const Violation& violation) {
  const Function& function = violation.offender->function();
  const auto place = [&](uint32_t line, uint32_t column) {
    return fmt::format("{}:{}:{}", function.module().path, line == 0 ? function.line : line,
                       std::max(column, 1U));
  };
  const auto note = [&](std::string_view role, const Instruction& instruction) {
    return fmt::format("\n{}: note: {}: {}", place(instruction.line, instruction.column), role,
                       to_string(instruction));
  };
  const Instruction& offender = *violation.offender;
  std::string text = fmt::format("{}: error: in @{}: {}: {}", place(offender.line, offender.column),
                                 function.name, violation.message, to_string(offender));
  const Value* value = violation.value;
  if (value && value->definition() && !value->definition()->is_erased()) {
    text += note("defined by", *value->definition());
  } else if (value && value->is_argument()) {
    text += fmt::format("\n{}: note: defined as argument {} of {}", place(value->block()->line, 1),
                        value->index(), value->block()->name);
  }
  if (violation.cause) text += note(violation.cause_role, *violation.cause);
  if (offender.location) {
    text += fmt::format("\n{}: note: in the Swift source", offender.location.to_string());
  }
  return text;
}

}  // namespace whittle::sil
