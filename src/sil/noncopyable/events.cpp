#include "sil/noncopyable/events.h"

#include <algorithm>

#include "sil/ir/scan.h"
#include "sil/ownership/memory.h"
#include "sil/ownership/operand_use.h"
#include "sil/text/lines.h"

namespace whittle::sil {
namespace {

using Kind = Event::Kind;

/// The calls of a closure, and those that it is passed to.
std::vector<const Instruction*> calls_of(const Instruction& closure) {
  std::vector<const Instruction*> calls;
  std::vector<const Instruction*> pending = {&closure};
  while (!pending.empty()) {
    const Value* value = pending.back()->result();
    pending.pop_back();
    for (const Use use : value->uses()) {
      const Instruction& user = *use.user;
      if (user.is_apply()) calls.push_back(&user);
      if (user.is(Op::copy_value) || user.is(Op::move_value) || user.is(Op::begin_borrow) ||
          user.is(Op::convert_function) || user.is(Op::convert_escape_to_noescape)) {
        pending.push_back(&user);
      }
    }
  }
  return calls;
}

bool is_borrowing_mark(const Instruction& user) {
  return user.is(Op::mark_unresolved_non_copyable_value) && user.has("no_consume_or_assign");
}

/// A closure that does not escape is converted to say so as soon as it is made.
bool only_borrows_captures(const Instruction& closure) {
  const Value* value = closure.result();
  return closure.has("on_stack") || std::ranges::any_of(value->uses(), [](Use use) {
           const Instruction& user = *use.user;
           return !user.is(Op::move_value) && !user.is(Op::store) && !user.is(Op::return_) &&
                  !user.is(Op::destroy_value) && !(user.is_apply() && use.index > 0);
         });
}

bool consumes(Use use) {
  // A `borrowing` parameter of a copyable type is unwrapped for a closure to capture it.
  if (use.user->is(Op::moveonlywrapper_to_copyable) && use.user->result()->uses().size() == 1) {
    const Use next = use.user->result()->uses().front();
    if (next.user->is(Op::partial_apply)) use = next;
  }
  const Instruction& user = *use.user;
  const OperandUse kind = operand_use(use);
  return (kind == OperandUse::Consume || kind == OperandUse::Move) &&
         !(user.is(Op::partial_apply) && only_borrows_captures(user)) &&
         !user.is(Op::end_lifetime) && !is_borrowing_mark(user);
}

/// Whether a `copy_addr` fills a temporary that is only read.
bool copies_to_borrow(const Instruction& copy) {
  Value* slot = copy.destination();
  if (!slot->defined_by(Op::alloc_stack) || slot->definition()->has("var_decl")) return false;
  // swiftc moves an existential into the temporary in which it opens it.
  if (slot->type.kind() == TypeKind::Existential) return false;
  return std::ranges::all_of(writes_through(slot), [&](Use use) {
    const Instruction& user = *use.user;
    return &user == &copy || user.is(Op::destroy_addr) || user.is(Op::dealloc_stack) ||
           user.is(Op::partial_apply);
  });
}

/// The `copy_addr` that consumes a `borrowing` or `consuming` parameter of a generic type, or null.
const Instruction* implicit_copy_of_unwrapped(const Instruction& unwrap) {
  if (!unwrap.is(Op::moveonlywrapper_to_copyable_addr)) return nullptr;
  for (const Use use : unwrap.result()->uses()) {
    if (use.user->is(Op::copy_addr) && !copies_to_borrow(*use.user)) return use.user;
  }
  return nullptr;
}

class EventFinder {
 public:
  EventFinder(const Instruction& mark, const Copyability& copyability)
      : mark_(mark), function_(mark.function()), copyability_(copyability) {}

  std::vector<Event> find() {
    pending_.push_back({mark_.result(), {}, mark_.result()->ownership == Ownership::None});
    while (!pending_.empty()) {
      const View view = std::move(pending_.back());
      pending_.pop_back();
      for (const Use use : view.value->uses()) {
        view.is_address ? visit_address_use(use, view.part) : visit_value_use(use, view.part);
      }
    }
    return std::move(events_);
  }

 private:
  /// A value or address through which a part of the variable is seen.
  struct View {
    const Value* value = nullptr;
    Part part;
    bool is_address = false;
  };

  void add(Kind kind, const Instruction& at, const Part& part) {
    events_.push_back({kind, &at, part});
  }

  bool is_noncopyable(const Value* value, const Part& part) const {
    return (part.fields.empty() && part.is_exact) ||
           copyability_.is_noncopyable(value->type.object(), function_);
  }

  Part field_of(Part part, const Instruction& projection) const {
    if (!part.is_exact) return part;
    const Declaration* declared =
        function_.module().types.declaration(projection.operand()->type.name());
    // A deinit, whose symbol ends in `fD`, may take its own `self` apart.
    const bool is_own_self = part.fields.empty() && function_.name.ends_with("fD");
    part.is_inside_deinit_type |= declared && declared->has_deinit && !is_own_self;
    part.fields.push_back(projection.member().empty() ? projection.literal() : projection.field());
    return part;
  }

  static Part inside(Part part) {
    part.is_exact = false;
    return part;
  }

  void visit_copy(const Instruction& copy, const Part& part) {
    if (!is_noncopyable(copy.result(), part)) {
      add(Kind::Use, copy, part);
    } else if (std::ranges::any_of(copy.result()->uses(), consumes)) {
      add(Kind::Consume, copy, part);
    } else {
      pending_.push_back({copy.result(), part});
    }
  }

  /// A coroutine uses its arguments until it ends, and a closure its captures whenever it runs.
  void visit_borrower(const Instruction& user, const Part& part) {
    add(Kind::Use, user, part);
    if (user.is(Op::partial_apply)) {
      for (const Instruction* call : calls_of(user)) add(Kind::Use, *call, part);
    } else if (user.is(Op::begin_apply)) {
      for (const Use end : user.results()[user.callee_type().yields.size()]->uses())
        add(Kind::Use, *end.user, part);
    }
  }

  void visit_value_use(Use use, const Part& part) {
    const Instruction& user = *use.user;
    if (consumes(use)) {
      add(Kind::Consume, user, part);
      return;
    }
    switch (user.op) {
      case Op::debug_value:
      case Op::destroy_value:
      case Op::end_lifetime:
      case Op::extend_lifetime:
      case Op::end_borrow: break;
      case Op::copy_value: visit_copy(user, part); break;
      case Op::mark_unresolved_non_copyable_value:
      case Op::begin_borrow: pending_.push_back({user.result(), part}); break;
      case Op::struct_extract:
      case Op::tuple_extract: {
        const Part field = field_of(part, user);
        if (is_noncopyable(user.result(), field)) {
          pending_.push_back({user.result(), field});
        } else {
          add(Kind::Use, user, field);
        }
        break;
      }
      case Op::switch_enum:
      case Op::unchecked_enum_data:
        add(Kind::Use, user, part);
        for (const Value* payload : forwarded_values(use)) {
          if (is_noncopyable(payload, inside(part))) pending_.push_back({payload, inside(part)});
        }
        break;
      default: visit_borrower(user, part);
    }
  }

  void visit_address_use(Use use, const Part& part) {
    const Instruction& user = *use.user;
    switch (user.op) {
      case Op::debug_value:
      case Op::destroy_addr:
      case Op::dealloc_stack:
      case Op::end_access:
      case Op::end_borrow:
      case Op::mark_function_escape: break;
      case Op::mark_unresolved_non_copyable_value:
      case Op::mark_uninitialized:
      case Op::drop_deinit:
      case Op::begin_access: pending_.push_back({user.result(), part, true}); break;
      case Op::struct_element_addr:
      case Op::tuple_element_addr:
        pending_.push_back({user.result(), field_of(part, user), true});
        break;
      case Op::open_existential_addr:
      case Op::unchecked_take_enum_data_addr:
        pending_.push_back({user.result(), inside(part), true});
        break;
      case Op::load_borrow:
        if (is_noncopyable(user.result(), part)) {
          pending_.push_back({user.result(), part});
        } else {
          add(Kind::Use, user, part);
        }
        break;
      case Op::load:
        user.has("take") ? add(Kind::Consume, user, part) : visit_copy(user, part);
        break;
      case Op::copy_addr:
      case Op::explicit_copy_addr:
      case Op::mark_unresolved_move_addr: add(kind_of_copy(use, part), user, part); break;
      case Op::store:
      case Op::store_borrow:
      case Op::assign:
      case Op::init_enum_data_addr:
      case Op::inject_enum_addr:
      case Op::init_existential_addr:
      case Op::tuple_addr_constructor: add(Kind::Initialize, user, part); break;
      default: visit_other_address_use(use, part);
    }
  }

  Kind kind_of_copy(Use use, const Part& part) const {
    const Instruction& copy = *use.user;
    if (use.index == 1) return Kind::Initialize;
    if (copy.has("take") || copy.is(Op::mark_unresolved_move_addr)) return Kind::Consume;
    const bool moves =
        copy.is(Op::copy_addr) && is_noncopyable(use.value(), part) && !copies_to_borrow(copy);
    return moves ? Kind::Consume : Kind::Use;
  }

  void visit_other_address_use(Use use, const Part& part) {
    const Instruction& user = *use.user;
    const bool is_argument = user.is_apply() && use.index > 0;
    const Convention convention =
        is_argument ? user.parameter_of(use.index).convention : Convention::InGuaranteed;
    if (convention == Convention::In) {
      add(Kind::Consume, user, part);
    } else if (convention == Convention::Out) {
      add(Kind::Initialize, user, part);
    } else if (user.is(Op::moveonlywrapper_to_copyable_addr) &&
               !writes_through(user.result()).empty()) {
      pending_.push_back({user.result(), inside(part), true});
    } else if (const Instruction* copy = implicit_copy_of_unwrapped(user)) {
      add(Kind::Consume, *copy, part);
    } else {
      visit_borrower(user, part);
    }
  }

  const Instruction& mark_;
  const Function& function_;
  const Copyability& copyability_;
  std::vector<View> pending_;
  std::vector<Event> events_;
};

}  // namespace

bool Part::contains(const Part& other) const {
  return std::ranges::mismatch(fields, other.fields).in1 == fields.end();
}

Copyability::Copyability(const Module& module) {
  for (const Module::Item& item : module.items) {
    for (Lines lines(item.text); lines.advance();) {
      std::string_view code = lines.code();
      const size_t colon = code.find(" : ");
      if (colon == npos || !mentions(code.substr(0, code.find(" where ")), "Copyable")) continue;
      code = code.substr(0, colon);
      if (consume(code, "extension ")) sometimes_copyable_.insert(code);
    }
  }
}

bool Copyability::is_noncopyable(Type type, const Function& context) const {
  std::vector<Type> pending = {type};
  while (!pending.empty()) {
    type = pending.back();
    pending.pop_back();
    if (type.text().starts_with("@moveOnly ")) return true;
    const bool is_existential =
        type.kind() == TypeKind::Existential || type.text().starts_with("@opened");
    if (is_existential && type.text().find("~Copyable") != npos) return true;
    const Declaration* declared = context.module().types.declaration(type.name());
    const bool follows_arguments = type.kind() == TypeKind::Tuple || type.name() == "Optional" ||
                                   sometimes_copyable_.contains(type.name());
    if (follows_arguments) {
      pending.insert(pending.end(), type.elements().begin(), type.elements().end());
    } else if (declared) {
      const auto suppresses_copy = [](std::string_view item) {
        return item.find("~Copyable") != npos;
      };
      if (std::ranges::any_of(declared->inherited, suppresses_copy)) return true;
    } else if (type &&
               context.type.text().find(" " + std::string(type.text()) + " : ~Copyable") != npos) {
      return true;
    }
  }
  return false;
}

std::vector<Event> find_events(const Instruction& mark, const Copyability& copyability) {
  return EventFinder(mark, copyability).find();
}

}  // namespace whittle::sil
