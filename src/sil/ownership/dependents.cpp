#include "sil/ownership/dependents.h"

#include <algorithm>
#include <set>
#include <utility>

#include <boost/unordered/unordered_flat_set.hpp>

#include "sil/ir/control_flow.h"
#include "sil/ownership/memory.h"
#include "sil/ownership/operand_use.h"

namespace whittle::sil {
namespace {

Value* token_of(const Instruction& coroutine) {
  return coroutine.results()[coroutine.callee_type().yields.size()];
}

bool is_guaranteed_phi(const Value* value) {
  return value->is_phi() && value->ownership == Ownership::Guaranteed;
}

/// The values that `value` borrows, is a part of, or points into.
std::vector<const Value*> enclosing_values(const Value* value) {
  Instruction* source = value->definition();
  if (!source && !value->is_undef() && value->block()->single_predecessor())
    source = value->block()->single_predecessor()->terminator();
  std::vector<const Value*> values;
  for (uint32_t index = 0; source && index < source->operands().size(); ++index) {
    const Use use = {source, index};
    const OperandUse kind = operand_use(use);
    const bool is_inside = kind == OperandUse::Borrow || kind == OperandUse::Project ||
                           kind == OperandUse::Interior || kind == OperandUse::AnyInterior;
    if (is_inside || source->is(Op::load_borrow) || projects_address(use))
      values.push_back(use.value());
  }
  return values;
}

/// Whether one phi lives inside another of its block: on some path a branch hands over both a value
/// and what borrows it.
bool is_handed_over_with(const Value* inner_phi, const Value* outer_phi) {
  using Pair = std::pair<const Value*, const Value*>;
  std::vector<Pair> pending = {{inner_phi, outer_phi}};
  std::set<Pair> seen;
  while (!pending.empty()) {
    auto [inner, outer] = pending.back();
    pending.pop_back();
    if (inner->is_undef() || outer->is_undef() || !seen.emplace(inner, outer).second) continue;
    if (const Instruction* borrowed = outer->defined_by(Op::borrowed)) outer = borrowed->operand();
    if (inner == outer) return true;
    if (!is_guaranteed_phi(inner)) {
      for (const Value* value : enclosing_values(inner)) pending.emplace_back(value, outer);
      continue;
    }
    const Block* block = inner->block();
    const bool is_beside = outer->is_phi() && outer->block() == block;
    if (!is_beside && (outer->block() == block ||
                       !block->function().control_flow().dominates(outer->block(), block))) {
      continue;
    }
    for (const Block* predecessor : block->predecessors()) {
      const Instruction* branch = predecessor->terminator();
      pending.emplace_back(branch->operand(inner->index()),
                           is_beside ? branch->operand(outer->index()) : outer);
    }
  }
  return false;
}

class DependentFinder {
 public:
  DependentFinder(Value* root, Doubt doubt) : root_(root), doubt_(doubt) {}

  Dependents find() {
    const Instruction* borrowed = root_->is_reborrow ? borrowed_from(root_) : nullptr;
    alias_ = borrowed ? borrowed->result() : nullptr;
    if (const Instruction* coroutine = root_->defined_by(Op::begin_apply)) {
      if (root_ == token_of(*coroutine)) follow_yields(*coroutine);
    }
    if (root_->is_phi() && (root_->ownership == Ownership::Owned || root_->is_reborrow))
      follow_adjacent_phis();
    visit_uses(root_, root_is_address());
    while (!pending_.empty()) {
      const auto [value, is_address] = pending_.back();
      pending_.pop_back();
      visit_uses(value, is_address);
    }
    return std::move(found_);
  }

 private:
  bool root_is_address() const {
    return root_->ownership == Ownership::None && (!root_->type || root_->type.is_address());
  }

  void follow(Value* value, bool is_address = false) {
    if (value != root_ && seen_.insert(value).second) pending_.emplace_back(value, is_address);
  }

  /// The text need not say what a phi borrows from.
  void follow_adjacent_phis() {
    for (Value* phi : root_->block()->arguments()) {
      if (phi != root_ && is_guaranteed_phi(phi) && is_handed_over_with(phi, root_)) follow(phi);
    }
  }

  void follow_yields(const Instruction& coroutine) {
    const std::vector<Parameter>& yields = coroutine.callee_type().yields;
    for (size_t index = 0; index < yields.size(); ++index) {
      Value* yielded = coroutine.results()[index];
      if (yielded->ownership == Ownership::Guaranteed) follow(yielded);
      if (is_indirect(yields[index].convention)) follow(yielded, true);
    }
  }

  void visit_uses(Value* value, bool is_address) {
    const bool is_root = value == root_ || value == alias_;
    if (value->may_be_trivial && !is_root && doubt_ == Doubt::Ignore) return;
    for (const Use use : value->uses()) {
      const OperandUse kind = operand_use(use);
      const bool ends_address = use.user->is(Op::end_borrow) || use.user->is(Op::end_access);
      if (is_root && (is_address ? ends_address : ends_lifetime(kind))) {
        found_.ends.push_back(use);
        continue;
      }
      if (kind != OperandUse::NonUse) found_.uses.push_back(use);
      is_address ? visit_address_use(use) : visit_value_use(use, kind, is_root);
    }
  }

  void visit_value_use(Use use, OperandUse kind, bool is_root) {
    Instruction& user = *use.user;
    switch (kind) {
      case OperandUse::Unknown: found_.has_unknown_use |= is_root; [[fallthrough]];
      case OperandUse::Escape:
      case OperandUse::Bits: found_.escape = use; break;
      case OperandUse::Interior:
      case OperandUse::AnyInterior: follow(user.result(), true); break;
      case OperandUse::Borrow: follow_scope(user); break;
      case OperandUse::Enclose: follow(user.result()); break;
      case OperandUse::Reborrow: follow_phi(use); break;
      case OperandUse::Project:
      case OperandUse::Move:
        if (user.is(Op::br)) {
          follow_phi(use);
        } else {
          for (Value* forwarded : forwarded_values(use)) follow(forwarded);
        }
        break;
      default:
        // Only a closure on the stack gets here as an owned value. Its copies borrow as it does.
        if (!is_root && use.value()->ownership == Ownership::Owned &&
            (user.is(Op::copy_value) || user.is(Op::move_value))) {
          follow(user.result());
        }
    }
  }

  void follow_scope(const Instruction& user) {
    if (user.is(Op::begin_apply)) {
      follow(token_of(user));
      follow_yields(user);
    } else {
      follow(user.result(), user.is(Op::store_borrow));
    }
  }

  /// The phi depends on the root, unless the branch hands the root over as well. Its
  /// `borrowed … from` should say so, but may be incomplete, and older text has none.
  void follow_phi(Use use) {
    Value* phi = use.user->successors().front()->arguments()[use.index];
    if (!borrowed_from(phi)) found_.escape = use;
    const ControlFlow& flow = use.user->function().control_flow();
    const bool is_handed_over =
        std::ranges::any_of((alias_ ? alias_ : root_)->uses(), [&](Use root_use) {
          return root_use.user == use.user && ends_lifetime(operand_use(root_use));
        });
    if (!is_handed_over && root_->block() != phi->block() &&
        flow.dominates(root_->block(), phi->block())) {
      follow(phi);
    }
  }

  void visit_address_use(Use use) {
    const Instruction& user = *use.user;
    if (projects_address(use)) {
      follow(user.result(), true);
    } else if (user.is(Op::load_borrow)) {
      follow(user.result());
    } else if (user.is(Op::begin_apply) || (user.is(Op::partial_apply) && user.has("on_stack"))) {
      follow_scope(user);
    } else if (address_access(use) == Access::Escape || user.is(Op::mark_dependence)) {
      found_.escape = use;
    }
  }

  Value* root_;
  Doubt doubt_;
  const Value* alias_ = nullptr;
  Dependents found_;
  std::vector<std::pair<Value*, bool>> pending_;
  boost::unordered_flat_set<const Value*> seen_;
};

}  // namespace

bool Dependents::reaches_phi() const {
  const auto is_phi_use = [](Use use) {
    return use.user->is(Op::borrowed) ||
           (use.user->is(Op::br) && use.value()->ownership == Ownership::Guaranteed);
  };
  return std::ranges::any_of(uses, is_phi_use) || std::ranges::any_of(ends, is_phi_use);
}

Dependents find_dependents(Value* value, Doubt doubt) {
  return DependentFinder(value, doubt).find();
}

bool opens_scope(const Value* value) {
  const Instruction* definition = value->definition();
  if (!definition) return value->is_reborrow;
  switch (definition->op) {
    case Op::begin_borrow:
    case Op::load_borrow:
    case Op::unchecked_ownership_conversion: return value->ownership == Ownership::Guaranteed;
    case Op::store_borrow: return true;
    case Op::begin_apply: return value == token_of(*definition);
    default: return false;
  }
}

Instruction* borrowed_from(const Value* phi) {
  for (const Use use : phi->uses()) {
    if (use.user->is(Op::borrowed) && use.index == 0) return use.user;
  }
  return nullptr;
}

std::vector<Value*> borrow_introducers(Value* value) {
  std::vector<Value*> introducers;
  std::vector<Value*> pending = {value};
  boost::unordered_flat_set<const Value*> seen;
  while (!pending.empty()) {
    value = pending.back();
    pending.pop_back();
    if (value->ownership == Ownership::None || !seen.insert(value).second) continue;
    if (value->ownership != Ownership::Guaranteed) {
      if (value->may_be_trivial) continue;
      return {};
    }
    const Instruction* definition = value->definition();
    if (value->is_function_argument() || opens_scope(value)) {
      introducers.push_back(value);
    } else if (!definition) {
      const Block* predecessor = value->block()->single_predecessor();
      if (!predecessor || value->is_phi() || predecessor->terminator()->is_apply()) return {};
      pending.push_back(predecessor->terminator()->operand());
    } else if (definition->is(Op::begin_apply)) {
      pending.push_back(token_of(*definition));
    } else if (definition->is(Op::borrowed) && !definition->operand()->is_reborrow) {
      pending.insert(pending.end(), definition->operands().begin() + 1,
                     definition->operands().end());
    } else {
      for (uint32_t index = 0; index < definition->operands().size(); ++index) {
        if (operand_use({value->definition(), index}) != OperandUse::Project) continue;
        pending.push_back(definition->operand(index));
      }
    }
  }
  return introducers;
}

bool is_lexical(const Value* value) {
  if (value->is_function_argument())
    return value->flags.find("@_eagerMove") == std::string_view::npos;
  return value->definition() && value->definition()->has("lexical");
}

}  // namespace whittle::sil
