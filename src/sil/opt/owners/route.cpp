#include "sil/opt/owners/route.h"

#include <algorithm>

#include "sil/opt/owners/library.h"
#include "sil/opt/owners/paths.h"

namespace whittle::sil::owners {
namespace {

bool ends_scope(const Instruction& user, const Instruction& scope) {
  return (user.is(Op::end_access) || user.is(Op::end_borrow) || user.is(Op::end_apply) ||
          user.is(Op::abort_apply)) &&
         user.operand()->definition() == &scope;
}

/// The accesses, borrows of memory and coroutines that are open before `position`, outermost first.
std::optional<std::vector<Instruction*>> open_scopes(Instruction* position) {
  std::vector<Instruction*> scopes;
  for (Instruction* scope : position->function().instructions()) {
    if (!scope->is(Op::begin_access) && !scope->is(Op::load_borrow) && !scope->is(Op::begin_apply))
      continue;
    const auto has_ended = [&](const Value* result) {
      return std::ranges::any_of(result->uses(), [&](Use use) {
        return ends_scope(*use.user, *scope) && precedes(use.user, position);
      });
    };
    if (!precedes(scope, position) || std::ranges::any_of(scope->results(), has_ended)) continue;
    const auto stretch = instructions_between(scope, position);
    if (!stretch) return std::nullopt;
    if (std::ranges::none_of(*stretch, [&](Instruction* at) { return ends_scope(*at, *scope); }))
      scopes.push_back(scope);
  }
  return scopes;
}

class Router {
 public:
  Router(Effects& effects, Instruction* position, std::vector<Instruction*> scopes)
      : effects_(effects),
        places_(effects.places()),
        position_(position),
        scopes_(std::move(scopes)) {}

  std::optional<Route> find(const Place& place) {
    route_.place = place;
    for (Instruction* scope : scopes_) {
      if (touches(*scope, place) && !enter_through(*scope)) return std::nullopt;
    }
    const bool is_reached =
        (route_.access || reach_root(place)) &&
        std::all_of(place.steps.begin() + static_cast<ptrdiff_t>(route_.depth), place.steps.end(),
                    [&](const Step& step) { return can_modify(step); });
    return is_reached ? std::optional(route_) : std::nullopt;
  }

 private:
  bool touches(Instruction& scope, const Place& place) {
    if (!scope.is(Op::begin_apply))
      return places_.may_overlap(places_.of_address({scope.operand()}), place);
    return effects_.may_access(scope, nullptr, place, Effects::Kind::Write) ||
           effects_.may_access(scope, nullptr, place, Effects::Kind::ReadOrWrite) ||
           places_.may_overlap(places_.of_address({scope.result()}), place);
  }

  bool enter_through(Instruction& scope) {
    const bool modifies =
        scope.is(Op::begin_apply)
            ? scope.callee_type().yields.size() == 1 &&
                  scope.callee_type().yields.front().convention == Convention::Inout
            : scope.has("modify");
    if (!modifies) return false;
    const Place held = places_.of_address({scope.result()});
    route_.access = scope.result();
    route_.depth = held.steps.size();
    return effects_.contains(held, route_.place);
  }

  /// Whether the program has taken the step on every path, so that taking it again cannot trap.
  bool is_taken(const Step& step) const {
    Instruction* at = step.origin;
    for (const Frame* frame = step.frame; frame; frame = frame->parent) {
      const Instruction* exit = only_return(*frame->callee);
      if (!exit || !precedes(at, exit)) return false;
      at = frame->call;
    }
    return precedes(at, position_);
  }

  bool can_repeat(const Step& step) const {
    const auto is_plain = [](Type type) {
      return type && type.text().find("->") == std::string_view::npos &&
             type.text().find(".Type") == std::string_view::npos;
    };
    if (!std::ranges::all_of(step.types, is_plain) || !is_taken(step)) return false;
    if (step.kind == Step::Kind::Element)
      return !places_.bound({index_of(*step.origin), step.frame}).frame;
    return !step.frame && step.origin->is(Op::apply);
  }

  bool can_modify(const Step& step) const {
    switch (step.kind) {
      case Step::Kind::Field: return true;
      case Step::Kind::Payload:
        return step.is_optional() || (step.types.front() && step.types.back());
      case Step::Kind::Element:
      case Step::Kind::Entry: return can_repeat(step);
      case Step::Kind::Unknown: break;
    }
    return false;
  }

  bool can_read(const Step& step) const {
    return step.kind == Step::Kind::Field || (step.is_optional() && is_taken(step)) ||
           (step.kind == Step::Kind::Element && can_repeat(step));
  }

  bool start_at(FrameValue object) {
    route_.start = object.frame ? nullptr : live_name(object.value, position_);
    return route_.start != nullptr;
  }

  bool reach_root(const Place& place) {
    const auto [base, frame] = place.base;
    switch (place.root) {
      case Place::Root::Value: return start_at(place.base);
      case Place::Root::Local: return !frame && base->defined_by(Op::alloc_stack);
      case Place::Root::Argument: return !frame && base->is_function_argument();
      case Place::Root::Captured: return base->type.is_address() ? !frame : start_at(place.base);
      case Place::Root::Global: return true;
      case Place::Root::Property: return reach_object(place);
      case Place::Root::Unknown: break;
    }
    return false;
  }

  bool reach_object(const Place& property) {
    Value* operand = property.base.value->definition()->operand();
    FrameValue at = places_.bound({operand, property.base.frame});
    while (!start_at(at)) {
      const Instruction* copy = at.value->definition();
      if (!copy || !(copy->is(Op::copy_value) || copy->is(Op::begin_borrow))) {
        const Place& object = *property.object;
        const bool can_cast =
            operand->type_is_exact && outer_type(operand->type, property.base.frame);
        return (can_cast || !object.is_upcast) && read_again(object);
      }
      at = places_.bound({copy->operand(), at.frame});
    }
    return true;
  }

  bool read_again(const Place& object) {
    const auto is_written = [&](Instruction* scope) {
      return !scope->is(Op::load_borrow) && !scope->has("read") && touches(*scope, object);
    };
    if (!std::ranges::all_of(object.steps, [&](const Step& step) { return can_read(step); }) ||
        std::ranges::any_of(scopes_, is_written) || !effects_.is_unchanged(object, position_) ||
        (object.read_by && (object.read_by->has("take") || object.read_by->is_apply())) ||
        !reach_root(object)) {
      return false;
    }
    route_.objects.push_back(object);
    return true;
  }

  Effects& effects_;
  Places& places_;
  Instruction* position_;
  std::vector<Instruction*> scopes_;
  Route route_;
};

}  // namespace

std::optional<Route> find_route(Effects& effects, const Place& place, Instruction* position,
                                const std::vector<Value*>& ending) {
  auto scopes = open_scopes(position);
  if (!scopes) return std::nullopt;
  std::erase_if(
      *scopes, [&](Instruction* scope) { return std::ranges::count(ending, scope->result()) > 0; });
  return Router(effects, position, std::move(*scopes)).find(place);
}

}  // namespace whittle::sil::owners
