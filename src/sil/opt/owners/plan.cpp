#include "sil/opt/owners/plan.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "core/dominators.h"
#include "sil/ir/control_flow.h"
#include "sil/ir/module.h"
#include "sil/opt/owners/early_ends.h"
#include "sil/opt/owners/glances.h"
#include "sil/opt/owners/overwrites.h"
#include "sil/opt/owners/paths.h"
#include "sil/opt/owners/snapshots.h"
#include "sil/opt/owners/trace.h"
#include "sil/opt/release_timing.h"
#include "sil/ownership/memory.h"

namespace whittle::sil::owners {
namespace {

/// How many dominators of a mutation are tried, to get out of its inner loops and branches.
constexpr int kMaxPositions = 12;

bool is_field(const Step& step) { return step.kind == Step::Kind::Field; }

bool is_direct(const Steps& steps) {
  return std::ranges::all_of(steps, [](const Step& step) {
    return step.kind == Step::Kind::Field || step.kind == Step::Kind::Payload;
  });
}

/// The instruction that makes a case without payload of the step's enum, or nothing.
std::string empty_case(const Step& payload, const Function& function) {
  const Type type = payload.types.empty() ? Type() : payload.types.back();
  if (!is_released_silently(type, function) || type.text().find('@') != std::string_view::npos)
    return {};
  if (payload.is_optional()) return fmt::format("enum ${}, #Optional.none!enumelt", type.text());
  const Declaration* declared = function.module().types.declaration(type.name());
  if (!declared) return {};
  const auto found = std::ranges::find(declared->fields, "", &Field::type);
  if (found == declared->fields.end()) return {};
  return fmt::format("enum ${}, #{}.`{}`!enumelt", type.text(), declared->name, found->name);
}

bool is_borrowed_from_caller(const Owners& owners) {
  const auto is_borrowed = [](const Value* value) {
    return convention_of(value) == Convention::Guaranteed ||
           convention_of(value) == Convention::InGuaranteed;
  };
  return std::ranges::any_of(owners.values, is_borrowed, &Holder::value) ||
         std::ranges::any_of(owners.places, [&](const Place& place) {
           return place.root == Place::Root::Argument && is_borrowed(place.base.value);
         });
}

/// The terminator of the immediate dominator, or null.
Instruction* position_above(const Instruction* position) {
  Function& function = position->function();
  if (position->block()->is_entry()) return nullptr;
  const core::Node above = function.control_flow().dominators().parent(position->block()->id);
  return function.block(above)->terminator();
}

class Planner {
 public:
  Planner(Effects& effects, Function& function)
      : effects_(effects), places_(effects.places()), snapshots_(effects, function) {}

  Plan run(const std::vector<Mutation>& mutations) {
    for (const Mutation& mutation : mutations) {
      if (mutation.kind == Mutation::Kind::InPlace) {
        for (const Part& part : mutation.parts) plan_in_place(mutation.use, part);
      } else {
        plan_handover(mutation);
      }
    }
    return std::move(plan_);
  }

 private:
  void plan_in_place(Use use, const Part& part) {
    const Place target = places_.of_address({use.value()}).then(part.steps);
    end_snapshots(target, part.type, use.user);
    const auto [base, frame] = target.base;
    if (frame || !is_direct(target.steps)) return;
    if (convention_of(base) == Convention::Inout) add_demand({base, target.steps}, part.type);
    const Instruction* slot = base->defined_by(Op::alloc_stack);
    const bool is_done = std::ranges::any_of(done_, [&](const auto& entry) {
      return precedes(entry.first, use.user) && effects_.contains(entry.second, target);
    });
    if (!slot || is_done) return;
    // Only a private copy is sure to keep its elements alive.
    if (!is_released_silently(part.type, slot->function()) && !places_.is_private(target)) return;
    Instruction* position = use.user;
    for (int tries = 0; tries < kMaxPositions && position && precedes(slot, position); ++tries) {
      if (try_release(target, part.type, position, base)) {
        done_.emplace_back(position, target);
        return;
      }
      position = position_above(position);
    }
  }

  /// swiftc itself ends a snapshot that is no longer used, but not one that is glanced at.
  void end_snapshots(const Place& target, Type container, Instruction* position) {
    const std::vector<Holder> holders = snapshots_.sharing(target, position);
    const bool is_glanced_at = std::ranges::any_of(holders, [&](const Holder& holder) {
      return std::ranges::any_of(holder.value->uses(), [&](Use use) {
        return is_glance(use) && !precedes(use.user, position);
      });
    });
    if (!is_glanced_at || !is_released_silently(container, position->function())) return;
    if (const auto idle = find_idle_holders(places_, holders, position, container, nullptr))
      plan_.releases.push_back({position, container, *idle, {}});
  }

  void plan_handover(const Mutation& mutation) {
    // The operand of a callee that owns an address is its own copy already.
    if (mutation.kind == Mutation::Kind::Consumed && may_be_address(mutation.use)) {
      for (const Part& part : mutation.parts) plan_in_place(mutation.use, part);
      return;
    }
    places_.detached = mutation.use;
    bool is_released = false;
    for (const Part& part : mutation.parts)
      is_released |= try_release({.root = Place::Root::Value, .steps = part.steps}, part.type,
                                 mutation.use.user, nullptr);
    places_.detached = {};
    if (!is_released) return;
    in_place_.insert(mutation.use.user);
    if (mutation.kind == Mutation::Kind::Borrowed) plan_.handovers.push_back(mutation);
  }

  bool try_release(const Place& target, Type container, Instruction* position,
                   const Value* working_copy) {
    Owners owners = find_owners(effects_, target, position, in_place_);
    const bool has_objects = !is_released_silently(container, position->function());
    if (!owners.has_source() || (has_objects && !owners.is_certain)) return false;
    for (const Place& place : owners.places)
      std::ranges::copy(snapshots_.sharing(place, position), std::back_inserter(owners.values));
    const auto idle = find_idle_holders(places_, owners.values, position, container, working_copy);
    if (!idle) return false;

    Release release = {position, container, *idle, {}};
    for (const Place& place : owners.places) {
      std::optional<Route> route = has_objects ? std::nullopt : route_to_enum(place, release);
      if (!route && is_overwritten(effects_, place, position, has_objects))
        route = find_route(effects_, place, position, release.values);
      if (!route) return false;
      release.places.push_back(std::move(*route));
    }
    if (owners.parameter && is_direct(owners.parameter->steps))
      add_demand(*owners.parameter, container);
    // The caller is an owner too, and only a consuming copy of this function is rid of it.
    if (is_borrowed_from_caller(owners) || blocks_a_route(release)) return false;
    if (working_copy && is_left_to_swiftc(release)) return true;
    const bool is_needed = !release.values.empty() || !release.places.empty();
    if (is_needed) plan_.releases.push_back(std::move(release));
    return is_needed || !working_copy;
  }

  /// Changing an enum's case is cheaper than emptying its payload, and swiftc then drops the store.
  std::optional<Route> route_to_enum(Place place, const Release& release) {
    const auto payload =
        std::ranges::find(place.steps | std::views::reverse, Step::Kind::Payload, &Step::kind)
            .base();
    const size_t depth = payload - place.steps.begin();
    if (depth == 0 || !is_direct({payload, place.steps.end()}) ||
        (depth > 1 && place.steps[depth - 2].kind == Step::Kind::Entry)) {
      return std::nullopt;
    }
    const std::string text = empty_case(place.steps[depth - 1], release.position->function());
    place.steps.resize(depth - 1);
    if (text.empty() || !is_overwritten(effects_, place, release.position, false))
      return std::nullopt;
    std::optional<Route> route = find_route(effects_, place, release.position, release.values);
    if (route) route->empty_case = text;
    return route;
  }

  /// swiftc releases early an `inout` parameter that is assigned as a whole, and at less cost.
  bool is_left_to_swiftc(const Release& release) {
    if (release.places.size() != 1 || !release.values.empty()) return false;
    Place whole = release.places.front().place;
    if (convention_of(whole.base.value) != Convention::Inout ||
        whole.root != Place::Root::Argument || !release.places.front().empty_case.empty() ||
        !std::ranges::all_of(whole.steps, is_field))
      return false;
    whole.steps.clear();
    return is_overwritten(effects_, whole, release.position, false);
  }

  /// Whether one of this release and an earlier one empties what the other reads on its route.
  bool blocks_a_route(const Release& release) {
    const auto blocks = [&](const Route& emptying, const Route& reading) {
      return std::ranges::any_of(reading.objects, [&](const Place& object) {
        return places_.may_overlap(emptying.place, object);
      });
    };
    for (const Release& other : plan_.releases) {
      for (const Route& theirs : other.places) {
        for (const Route& mine : release.places) {
          if (blocks(mine, theirs) || blocks(theirs, mine)) return true;
        }
      }
    }
    return false;
  }

  void add_demand(const Holder& parameter, Type container) {
    const uint32_t argument = parameter.value->index();
    const bool is_known = std::ranges::any_of(plan_.demands, [&](const Demand& demand) {
      return demand.argument == argument &&
             std::ranges::equal(demand.part.steps, parameter.steps, {}, &Step::name, &Step::name);
    });
    if (is_known) return;
    Steps steps = parameter.steps;
    // The frames do not outlive this plan.
    for (Step& step : steps) step.frame = nullptr;
    plan_.demands.push_back({argument, {std::move(steps), container}});
  }

  Effects& effects_;
  Places& places_;
  Snapshots snapshots_;
  Plan plan_;
  std::unordered_set<const Instruction*> in_place_;
  std::vector<std::pair<const Instruction*, Place>> done_;
};

}  // namespace

Plan plan_releases(Effects& effects, const std::vector<Mutation>& mutations) {
  if (mutations.empty()) return {};
  return Planner(effects, mutations.front().use.user->function()).run(mutations);
}

}  // namespace whittle::sil::owners
