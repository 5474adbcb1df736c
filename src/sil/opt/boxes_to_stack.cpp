#include "sil/opt/boxes_to_stack.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "sil/ir/scan.h"
#include "sil/opt/box_uses.h"
#include "sil/opt/clone_function.h"
#include "sil/opt/stack_nesting.h"
#include "sil/ownership/inference.h"
#include "sil/ownership/last_release.h"
#include "sil/text/builder.h"

namespace whittle::sil {
namespace {

/// The function type with an address in place of the box that is its `from_end`th last parameter.
Type with_unboxed_parameter(Type type, size_t from_end, TypeTable& types) {
  const std::string_view text = type.text();
  std::string_view rest = text;
  while (!rest.starts_with('(')) rest.starts_with('@') ? take_attribute(rest) : take_group(rest);
  const std::vector<std::string_view> items = split_list(take_group(rest));
  const std::string_view item = items[items.size() - from_end];
  const Type field = boxed_type(type.function()->parameters[items.size() - from_end].type);
  return types.get(std::string(text).replace(item.data() - text.data(), item.size(),
                                             fmt::format("@inout_aliasable {}", field.text())));
}

/// The markers that stand between a box's projections and the users of its contents.
std::vector<Instruction*> markers_of(const BoxUses& uses) {
  std::vector<Instruction*> markers;
  std::vector<const Value*> pending(uses.boxes.begin(), uses.boxes.end());
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    for (const Use use : value->uses()) {
      const bool is_marker =
          use.user->is(Op::begin_access) || use.user->is(Op::mark_unresolved_non_copyable_value);
      if (is_marker) markers.push_back(use.user);
      if (is_marker || use.user->is(Op::project_box)) pending.push_back(use.user->result());
    }
  }
  return markers;
}

bool is_noncopyable_mark(const Instruction* marker) {
  return marker->is(Op::mark_unresolved_non_copyable_value);
}

/// A variable of a noncopyable type need not be accessed by the function that declares it.
bool holds_noncopyable(const BoxUses& uses) {
  const auto is_marked = [](const BoxUses& some) {
    return std::ranges::any_of(markers_of(some), is_noncopyable_mark);
  };
  return is_marked(uses) || std::ranges::any_of(uses.received, [&](Value* argument) {
           return is_marked(*find_box_uses(argument));
         });
}

std::string slot_attributes(const Instruction& allocation, const BoxUses& uses) {
  std::string text;
  for (const std::string_view attribute :
       {"dynamic_lifetime", "lexical", "var_decl", "moveable_value_debuginfo"}) {
    const bool is_set =
        allocation.has(attribute) || std::ranges::any_of(uses.boxes, [&](const Value* box) {
          return box->definition()->has(attribute);
        });
    if (is_set) text += fmt::format("[{}] ", attribute);
  }
  return text;
}

/// swiftc takes a raw closure that captures an address for one that escapes, unless every call goes
/// through a conversion that says otherwise.
void call_as_non_escaping(const Value* closure, TypeTable& types) {
  for (const Use use : std::vector(closure->uses())) {
    Instruction& call = *use.user;
    if (!call.is_apply() || use.index != 0 || call.callee_type().has("@noescape")) continue;
    Type& type = call.types.back();
    type = types.get(fmt::format("@noescape {}", type.text()));
    Value* callee = Builder::before(&call).value(
        fmt::format("convert_escape_to_noescape %0 to ${}", type.text()), {call.callee()});
    call.set_operand(0, callee);
    if (call.is(Op::apply)) Builder::after(&call).destroy_value(callee);
    for (Block* successor : call.successors()) Builder::at_start(successor).destroy_value(callee);
  }
}

class BoxPromoter {
 public:
  BoxPromoter(Module& module, bool is_only_checked)
      : module_(module), is_only_checked_(is_only_checked), pending_(module.functions()) {}

  void run() {
    std::ranges::reverse(pending_);
    while (!pending_.empty()) {
      Function* function = pending_.back();
      pending_.pop_back();
      if (!is_optimizable(*function)) continue;
      const uint64_t revision = function->revision();
      for (Instruction* instruction : function->instructions()) {
        if (instruction->is(Op::alloc_box)) promote(*instruction);
      }
      if (function->revision() == revision) continue;
      repair_stack_nesting(*function);
      infer_types_and_ownership(*function);
    }
    remove_unreferenced(module_, cloned_);
  }

 private:
  bool may_move_noncopyable(const BoxUses& uses) const {
    // swiftc counts a local function as escaping, and so lets nothing consume what it captures.
    const auto is_closure = [](Use pass) { return pass.user->is(Op::partial_apply); };
    return std::ranges::all_of(uses.passes, is_closure) &&
           (is_only_checked_ || uses.passes.empty());
  }

  void promote(Instruction& allocation) {
    const Type field = boxed_type(allocation.types.front());
    const std::optional<BoxUses> uses = find_box_uses(allocation.result());
    if (!field || !uses || !callees_only_borrow(*uses)) return;
    if (holds_noncopyable(*uses) && !may_move_noncopyable(*uses)) return;
    const auto releases = find_last_releases(uses->holders);
    // A closure would release the box in the midst of its other captures.
    const auto releases_box = [&](const Instruction* release) {
      return std::ranges::count(uses->boxes, release->operand()) > 0;
    };
    if (!releases || !std::ranges::all_of(*releases, releases_box)) return;

    Builder builder = Builder::before(&allocation);
    Value* slot = builder.value(
        fmt::format("alloc_stack {}${}", slot_attributes(allocation, *uses), field.text()));
    Instruction& variable = *slot->definition();
    variable.syntax = allocation.syntax;
    variable.types.insert(variable.types.end(), allocation.types.begin() + 1,
                          allocation.types.end());
    Value* address = slot;
    for (const Value* box : uses->boxes) {
      if (const Instruction* mark = box->defined_by(Op::mark_uninitialized)) {
        address = builder.value(fmt::format("mark_uninitialized [{}] %0", mark->attributes.at(0)),
                                {address});
      }
    }
    if (holds_noncopyable(*uses)) {
      address = builder.value("mark_unresolved_non_copyable_value [consumable_and_assignable] %0",
                              {address});
    }
    for (Instruction* release : *releases) {
      builder = Builder::before(release);
      if (release->is(Op::destroy_value) && !release->has("dead_end"))
        builder.emit("destroy_addr %0", {address});
      builder.emit("dealloc_stack %0", {slot});
    }
    replace_box(*uses, address, !uses->passes.empty());
    while (!box_arguments_.empty()) {
      Value* argument = box_arguments_.back();
      box_arguments_.pop_back();
      unbox(argument);
    }
  }

  void unbox(Value* argument) {
    Function& function = argument->block()->function();
    const BoxUses uses = *find_box_uses(argument);
    Value* address = argument;
    if (holds_noncopyable(uses)) {
      const bool is_let = argument->type.text().find("{ let ") != npos;
      address =
          Builder::at_start(function.entry())
              .value(fmt::format("mark_unresolved_non_copyable_value [{}] %0",
                                 is_let ? "no_consume_or_assign" : "consumable_and_assignable"),
                     {argument});
    }
    replace_box(uses, address, true);
    argument->type = address->type = boxed_type(argument->type).address();
    argument->ownership = address->ownership = Ownership::None;
    infer_types_and_ownership(function);
  }

  /// Makes all that used the box use `address`, and removes the box.
  void replace_box(const BoxUses& uses, Value* address, bool is_captured) {
    for (Instruction* marker : markers_of(uses)) {
      if (marker->result() == address) continue;
      if (is_noncopyable_mark(marker)) {
        marker->result()->replace_all_uses_with(marker->operand());
        marker->erase();
      } else if (is_captured) {
        // swiftc would take accesses to the stack for ones that it can check statically.
        std::ranges::replace(marker->attributes, std::string_view("unknown"),
                             std::string_view("dynamic"));
      }
    }
    for (const Use pass : uses.passes) pass_address(pass, address);
    if (module_.stage == Stage::Raw) {
      for (const Value* holder : uses.holders) call_as_non_escaping(holder, module_.types);
    }

    std::vector<Instruction*> users;
    for (const Value* box : uses.boxes) {
      if (box->definition()) users.push_back(box->definition());
      for (const Use use : box->uses()) {
        if (!use.user->is_apply() && use.user != address->definition()) users.push_back(use.user);
      }
    }
    for (Instruction* user : users) {
      if (user->is(Op::project_box)) {
        // The address may still have the type of the box.
        user->result()->type_is_exact = false;
        user->result()->replace_all_uses_with(address);
      }
      user->erase();
    }
  }

  void pass_address(Use pass, Value* address) {
    Instruction& call = *pass.user;
    const size_t from_end = call.operands().size() - pass.index;
    const Function* callee = unboxed_version(*call.direct_callee(), from_end);
    call.types.back() = with_unboxed_parameter(call.types.back(), from_end, module_.types);
    Instruction* reference = call.callee()->definition();
    call.set_operand(0, Builder::before(&call).value(fmt::format(
                            "function_ref @{} : ${}", callee->name, call.types.back().text())));
    call.set_operand(pass.index, address);
    if (reference->result()->uses().empty()) reference->erase();
  }

  Function* unboxed_version(Function& callee, size_t from_end) {
    Function*& clone = clones_[{&callee, from_end}];
    if (clone) return clone;
    clone = clone_function(callee, "_unboxed");
    clone->type = with_unboxed_parameter(callee.type, from_end, module_.types);
    const auto arguments = clone->entry()->arguments();
    box_arguments_.push_back(arguments[arguments.size() - from_end]);
    cloned_.push_back(&callee);
    pending_.push_back(clone);
    return clone;
  }

  Module& module_;
  bool is_only_checked_;
  std::vector<Function*> pending_;
  std::vector<Value*> box_arguments_;  ///< Of clones whose types already say address.
  std::map<std::pair<const Function*, size_t>, Function*> clones_;
  std::vector<Function*> cloned_;
};

}  // namespace

void move_boxes_to_stack(Module& module, const PassOptions& /*options*/) {
  BoxPromoter(module, false).run();
}

void move_boxes_to_stack_for_checking(Module& module) { BoxPromoter(module, true).run(); }

}  // namespace whittle::sil
