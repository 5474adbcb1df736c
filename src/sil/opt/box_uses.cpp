#include "sil/opt/box_uses.h"

#include <set>

#include "sil/ir/scan.h"
#include "sil/ownership/operand_use.h"
#include "sil/text/instruction_syntax.h"

namespace whittle::sil {
namespace {

/// The callee's argument for an operand of a call, if its body is the one that will run.
Value* receiver_of(Use use) {
  const Instruction& call = *use.user;
  Function* callee = call.direct_callee();
  if (!callee || !callee->has_body() || !callee->is_ossa() ||
      callee->has("dynamically_replacable") || callee->linkage.ends_with("_external") ||
      call.parameter_of(use.index).convention != Convention::Guaranteed) {
    return nullptr;
  }
  const auto arguments = callee->entry()->arguments();
  const size_t from_end = call.operands().size() - use.index;
  return from_end <= arguments.size() ? arguments[arguments.size() - from_end] : nullptr;
}

bool is_thunk_around(Use use) {
  const Function* callee = use.user->direct_callee();
  return use.user->is(Op::partial_apply) && callee && callee->has("reabstraction_thunk");
}

class BoxUseFinder {
 public:
  std::optional<BoxUses> find(Value* root) {
    follow(root, true);
    while (!pending_.empty()) {
      const auto [holder, is_box] = pending_.back();
      pending_.pop_back();
      for (const Use use : holder->uses()) {
        if (!visit(use, is_box)) return std::nullopt;
      }
    }
    return std::move(found_);
  }

 private:
  void follow(Value* holder, bool is_box) {
    if (!seen_.insert(holder).second) return;
    if (is_box) found_.boxes.push_back(holder);
    found_.holders.push_back(holder);
    pending_.emplace_back(holder, is_box);
  }

  bool visit(Use use, bool is_box) {
    const Instruction& user = *use.user;
    switch (user.op) {
      case Op::mark_uninitialized:
        follow(user.result(), is_box);
        return user.attributes.size() == 1;
      case Op::begin_borrow:
      case Op::copy_value:
      case Op::move_value: follow(user.result(), is_box); return true;
      case Op::convert_function:
      case Op::convert_escape_to_noescape: follow(user.result(), false); return !is_box;
      case Op::project_box:
      case Op::dealloc_box: return is_box;
      case Op::end_borrow:
      case Op::destroy_value:
      case Op::debug_value: return true;
      case Op::partial_apply:
        follow(user.result(), false);
        return use.index > 0 && visit_argument(use, is_box);
      case Op::apply:
      case Op::try_apply:
        return !ends_lifetime(operand_use(use)) &&
               (use.index == 0 ? !is_box : visit_argument(use, is_box));
      default: return false;
    }
  }

  bool visit_argument(Use use, bool is_box) {
    const Parameter& parameter = use.user->parameter_of(use.index);
    const FunctionType* closure = parameter.type.function();
    if (closure && closure->has("@noescape")) return !is_box;
    // By the language's rules a closure escapes through any other parameter, used or not.
    if (!is_box) return is_thunk_around(use);
    Value* receiver = receiver_of(use);
    if (!receiver) return false;
    found_.received.push_back(receiver);
    // Callees are cloned one parameter at a time.
    if (!called_.insert(use.user).second) return false;
    found_.passes.push_back(use);
    return boxed_type(parameter.type) && boxed_type(receiver->type) &&
           find_outside(use.user->types.back().text(), "@substituted") == npos;
  }

  BoxUses found_;
  std::vector<std::pair<Value*, bool>> pending_;
  std::set<const Value*> seen_;
  std::set<const Instruction*> called_;
};

}  // namespace

std::optional<BoxUses> find_box_uses(Value* root) { return BoxUseFinder().find(root); }

bool callees_only_borrow(const BoxUses& uses) {
  // Its clone would be made from a body that is being rewritten.
  const Function* declarer = &uses.holders.front()->block()->function();
  std::vector<Value*> pending = uses.received;
  std::set<const Value*> seen;
  while (!pending.empty()) {
    Value* argument = pending.back();
    pending.pop_back();
    if (!seen.insert(argument).second) continue;
    if (&argument->block()->function() == declarer) return false;
    const std::optional<BoxUses> inner = find_box_uses(argument);
    if (!inner) return false;
    pending.insert(pending.end(), inner->received.begin(), inner->received.end());
  }
  return true;
}

Type boxed_type(Type box) {
  if (box.kind() != TypeKind::Box || box.elements().size() != 1) return {};
  // Functions and metatypes are spelled otherwise as generic arguments than as fields.
  const std::string_view arguments = box.text().substr(box.text().rfind('}'));
  const bool needs_lowering = arguments.find("->") != npos || arguments.find(".Type") != npos;
  const Type field = box.elements().front();
  return needs_lowering || field.is_address() || !can_be_spelled(field) ? Type() : field;
}

}  // namespace whittle::sil
