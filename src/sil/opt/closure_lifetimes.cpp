#include "sil/opt/closure_lifetimes.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "sil/ir/module.h"
#include "sil/ir/scan.h"
#include "sil/opt/stack_nesting.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/liveness.h"
#include "sil/ownership/operand_use.h"
#include "sil/text/builder.h"

namespace whittle::sil {
namespace {

/// Whether the address is a slot that is filled just for the closure, which empties it.
bool is_capture_slot(const Value* address, const Instruction& closure) {
  if (!address->defined_by(Op::alloc_stack) || address->block() != closure.block()) return false;
  return std::ranges::all_of(address->uses(), [&](Use use) {
    const Instruction& user = *use.user;
    if (&user == &closure || user.is(Op::dealloc_stack)) return true;
    const bool fills = user.is(Op::copy_addr) || user.is(Op::store) || user.is(Op::apply);
    return fills && user.block() == closure.block() && user.comes_before(&closure);
  });
}

bool can_borrow_captures(const Instruction& closure) {
  for (size_t index = 1; index < closure.operands().size(); ++index) {
    const Value* capture = closure.operand(index);
    switch (closure.parameter_of(index).convention) {
      case Convention::Guaranteed:
        if (capture->may_be_trivial) return false;
        break;
      case Convention::Unowned:
        if (capture->ownership != Ownership::None && !capture->may_be_trivial) return false;
        break;
      case Convention::InGuaranteed:
        if (!is_capture_slot(capture, closure)) return false;
        break;
      case Convention::InoutAliasable: break;
      default: return false;
    }
  }
  return closure.callee()->ownership == Ownership::None;
}

/// Whether swiftc's mandatory passes need to find the closure on the heap. They take one on the
/// stack for escaping if it captures an `inout` or a non-escaping closure, and they cannot check
/// the copy of a noncopyable capture that it borrows.
bool awaits_diagnostics(const Instruction& closure) {
  if (closure.function().module().stage != Stage::Raw) return false;
  Function* callee = closure.direct_callee();
  if (!callee) return true;
  if (callee->has("reabstraction_thunk")) return false;
  for (size_t index = 1; index < closure.operands().size(); ++index) {
    const Parameter& capture = closure.parameter_of(index);
    if (capture.convention == Convention::InoutAliasable ||
        mentions(capture.type.text(), "noescape"))
      return true;
  }
  return std::ranges::any_of(callee->instructions(), [](const Instruction* instruction) {
    return instruction->is(Op::mark_unresolved_non_copyable_value);
  });
}

bool is_builtin(const Instruction& instruction, std::string_view name) {
  return instruction.is(Op::builtin) && instruction.quoted() == name;
}

/// For the closure of an `async let`: the instructions by which its task has ended. Empty for any
/// other use, and if the task's handle goes where it cannot be followed.
std::vector<Instruction*> ends_of_async_let(Use closure) {
  if (!is_builtin(*closure.user, "startAsyncLetWithLocalBuffer") || closure.index != 1) return {};
  std::vector<Instruction*> ends;
  for (const Use use : closure.user->result()->uses()) {
    const Instruction& user = *use.user;
    if (is_builtin(user, "endAsyncLetLifetime") && user.operands().size() == 1) {
      ends.push_back(use.user);
    } else if (!is_builtin(user, "finishAsyncLet") && !user.is(Op::apply) &&
               !user.is(Op::try_apply)) {
      return {};
    }
  }
  return ends;
}

class ClosurePromoter {
 public:
  ClosurePromoter(Instruction& conversion, Liveness& liveness)
      : conversion_(conversion), liveness_(liveness) {}

  void run() {
    if (!find_closure() || !can_borrow_captures(*closure_) || awaits_diagnostics(*closure_) ||
        !find_users())
      return;
    liveness_.reset(closure_->result());
    for (Instruction* end : task_ends_) liveness_.add(end);
    const auto ends_before_task = [&](Use use) {
      return ends_lifetime(operand_use(use)) && liveness_.is_live_after(use.user);
    };
    if (std::ranges::any_of(conversion_.result()->uses(), ends_before_task)) return;
    for (Instruction* user : users_) liveness_.add(user);
    const auto is_early = [&](const Instruction* destroy) {
      return liveness_.is_live_after(destroy);
    };
    if (std::ranges::any_of(destroys_, is_early)) return;
    for (Instruction* destroy : destroys_) liveness_.add(destroy);

    for (size_t index = 1; index < closure_->operands().size(); ++index) release_capture(index);
    for (Instruction* destroy : destroys_) destroy->erase();
    for (Instruction* end : task_ends_) keep_until(*end);
    retype();
  }

 private:
  /// Goes from the conversion up to a `partial_apply` that nothing else uses.
  bool find_closure() {
    Value* value = conversion_.operand();
    for (const Use use : value->uses()) {
      if (use.user == &conversion_) continue;
      if (!use.user->is(Op::destroy_value)) return false;
      destroys_.push_back(use.user);
    }
    while (Instruction* cast = value->defined_by(Op::convert_function)) {
      casts_.push_back(cast);
      value = cast->operand();
      if (value->uses().size() != 1) return false;
    }
    closure_ = value->defined_by(Op::partial_apply);
    return closure_ && closure_->block() == conversion_.block() &&
           closure_->attributes.size() == 1 && closure_->has("callee_guaranteed");
  }

  /// All that needs the non-escaping closure. Fails if it could be kept for longer.
  bool find_users() {
    std::vector<const Value*> pending = {conversion_.result()};
    while (!pending.empty()) {
      const Value* value = pending.back();
      pending.pop_back();
      for (const Use use : value->uses()) {
        const Instruction& user = *use.user;
        users_.push_back(use.user);
        const bool forwards = user.is(Op::copy_value) || user.is(Op::begin_borrow) ||
                              user.is(Op::convert_function) ||
                              (user.is(Op::mark_dependence) && use.index == 0) ||
                              (user.is(Op::partial_apply) && user.has("on_stack"));
        const bool calls =
            (user.is(Op::apply) || user.is(Op::try_apply)) && !ends_lifetime(operand_use(use));
        const std::vector<Instruction*> task_ends = ends_of_async_let(use);
        if (forwards) {
          pending.push_back(user.result());
        } else if (!task_ends.empty() && value == conversion_.result()) {
          task_ends_.insert(task_ends_.end(), task_ends.begin(), task_ends.end());
        } else if (!calls && !user.is(Op::destroy_value) && !user.is(Op::end_borrow) &&
                   !user.is(Op::debug_value)) {
          return false;
        }
      }
    }
    return true;
  }

  bool outlives_closure(Value* value) const {
    const bool is_owned = value->ownership == Ownership::Owned;
    const std::vector<Value*> owners = is_owned ? std::vector{value} : borrow_introducers(value);
    for (Value* owner : owners) {
      const Dependents dependents = find_dependents(owner);
      const auto is_early = [&](Use end) { return liveness_.is_live_before(end.user); };
      const bool ends_before = std::ranges::any_of(dependents.ends, [&](Use end) {
        return end.user->block() == closure_->block() && !closure_->comes_before(end.user);
      });
      if (dependents.has_unknown_use || ends_before ||
          std::ranges::any_of(dependents.ends, is_early)) {
        return false;
      }
    }
    return !owners.empty();
  }

  void release_capture(size_t index) {
    Value* capture = closure_->operand(index);
    const Convention convention = closure_->parameter_of(index).convention;
    if (convention == Convention::InGuaranteed) {
      for (const Use use : std::vector(capture->uses())) {
        if (use.user->is(Op::dealloc_stack)) use.user->erase();
      }
      for (Instruction* destroy : destroys_) {
        Builder::before(destroy).emit("destroy_addr %0", {capture});
        Builder::before(destroy).emit("dealloc_stack %0", {capture});
      }
    }
    if (convention != Convention::Guaranteed || capture->ownership != Ownership::Owned) return;
    Instruction* copy = capture->defined_by(Op::copy_value);
    if (copy && copy->block() == closure_->block() && capture->uses().size() == 1 &&
        outlives_closure(copy->operand())) {
      capture->replace_all_uses_with(copy->operand());
      copy->erase();
      return;
    }
    for (Instruction* destroy : destroys_) Builder::before(destroy).destroy_value(capture);
  }

  /// The task runs the closure after its start has returned. As in swiftc's own pass, a second
  /// operand of its end says so.
  void keep_until(Instruction& end) {
    const std::string text =
        fmt::format("builtin \"endAsyncLetLifetime\"(%0 : $Builtin.RawPointer, %1 : ${}) : $()",
                    conversion_.types.back().text());
    Value* result = Builder::before(&end).value(text, {end.operand(), conversion_.result()});
    end.result()->replace_all_uses_with(result);
    end.erase();
  }

  /// Makes the closure non-escaping from its creation on.
  void retype() {
    TypeTable& types = closure_->function().module().types;
    const auto make_noescape = [&](Type& type) {
      if (type) type = types.get("@noescape " + std::string(type.text()));
    };
    closure_->add_attribute("on_stack");
    make_noescape(closure_->result()->type);
    for (Instruction* cast : casts_) {
      make_noescape(cast->types.back());
      cast->result()->type = cast->types.back();
    }
    Value* value = conversion_.operand();
    Builder builder = Builder::before(&conversion_);
    for (size_t index = 1; index < closure_->operands().size(); ++index) {
      if (closure_->parameter_of(index).convention != Convention::InGuaranteed) continue;
      value = builder.value("mark_dependence [nonescaping] %0 on %1",
                            {value, closure_->operand(index)});
    }
    conversion_.result()->replace_all_uses_with(value);
    conversion_.erase();
  }

  Instruction& conversion_;
  Liveness& liveness_;
  Instruction* closure_ = nullptr;
  std::vector<Instruction*> casts_;
  std::vector<Instruction*> destroys_;   ///< Of the escaping closure.
  std::vector<Instruction*> task_ends_;  ///< Of the `async let` that runs it.
  std::vector<Instruction*> users_;      ///< Of the non-escaping one.
};

}  // namespace

void put_closures_on_stack(Function& function) {
  const uint64_t revision = function.revision();
  Liveness liveness(function);
  // A closure that a thunk captures can go on the stack once the thunk is there.
  const std::vector<Instruction*> instructions = function.instructions();
  for (Instruction* instruction : std::views::reverse(instructions)) {
    if (instruction->is(Op::convert_escape_to_noescape))
      ClosurePromoter(*instruction, liveness).run();
  }
  if (function.revision() != revision) repair_stack_nesting(function);
}

}  // namespace whittle::sil
