#include "spirv/ir/exits.h"

#include "spirv/ir/constants.h"
#include "spirv/ir/escaping_values.h"
#include "spirv/ir/regions.h"

namespace whittle::spirv {
namespace {

/// An arm with an exit from inside another region to its If's End or to the next Case.
struct EarlyLeftArm {
  Id start;
  Id finish;
  IdList exits;  ///< All that lead from the arm to that label.
};

std::vector<EarlyLeftArm> arms_with_early_exits(const Module& module, const Function& function) {
  struct OpenArm {
    Id start;
    IdList exits;
    bool is_left_early = false;
  };
  std::vector<OpenArm> open;
  std::vector<EarlyLeftArm> arms;
  SideTable<uint32_t> depths(module);
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (is_opener(inst.op)) {
      depths[id] = static_cast<uint32_t>(open.size());
      open.push_back({id});
    } else if (is_marker(inst.op)) {
      OpenArm arm = std::exchange(open.back(), OpenArm{id});
      if (arm.is_left_early) arms.push_back({arm.start, id, std::move(arm.exits)});
      if (inst.op == Op::End) open.pop_back();
    } else if (inst.op == Op::Exit) {
      const Id owner = module[inst.link()].link();
      if (module.op(owner) != Op::If && module.op(inst.link()) != Op::Case) continue;
      OpenArm& arm = open[depths[owner]];
      arm.exits.push_back(id);
      arm.is_left_early |= &arm != &open.back();
    }
  }
  return arms;
}

/// Puts each such arm into a Scope, whose End takes over the arm's exits.
void enclose_arms_with_early_exits(Module& module, Function& function) {
  const std::vector<EarlyLeftArm> arms = arms_with_early_exits(module, function);
  IdList labels;
  for (const EarlyLeftArm& arm : arms) labels.push_back(module[arm.exits.back()].link());
  demote_phis(module, function, Operands(labels), function.body, function.body);
  for (const EarlyLeftArm& arm : arms) {
    const Id scope = create_region(module, Op::Scope);
    module.insert_after(last_phi(module, arm.start), scope);
    const Id end = module.insert_before(arm.finish, module[scope].link());
    module.emit_before(arm.finish, Op::Exit, module[arm.exits.back()].link());
    for (Id exit : arm.exits) module[exit].link() = end;
  }
}

/// One step on the way to the End of `goal`: from an exit, or from the End of a region that is
/// crossed, to the End of `stop`. All but the exit are given by their openers.
struct Hop {
  Id from;
  Id stop;
  Id goal;
};

/// Of a region that an exit can leave in one step: a loop, a switch or a scope.
struct Breakable {
  Id next_stop;  ///< Where an exit from just outside it can go.
  Id last_goal;  ///< The last one for which it was crossed.
};

/// Adds the hop from an exit, and those that follow it unless they are there already. All exits to
/// one goal must come in a row.
void add_hops(SideTable<Breakable>& breakables, const Hop& first, std::vector<Hop>& hops) {
  hops.push_back(first);
  const Id goal = first.goal;
  for (Id region = first.stop;
       region != goal && std::exchange(breakables[region].last_goal, goal) != goal;
       region = hops.back().stop) {
    hops.push_back({region, breakables[region].next_stop, goal});
  }
}

/// Gives each goal a flag, which its exits set and a guard after each crossed region tests. Those
/// regions get new edges, as do the others that are `entered_anew`; all lie between `before` and
/// `after`.
void emit_hops(Module& module, Function& function, std::span<const Hop> hops, IdList entered_anew,
               Id before, Id after) {
  for (const Hop& hop : hops) {
    if (module.op(hop.from) != Op::Exit) entered_anew.push_back(hop.from);
  }
  IdList ends;
  for (Id region : entered_anew) ends.push_back(module[region].link());
  demote_phis(module, function, Operands(ends), before, after);
  demote_escaping_values(module, function, Operands(entered_anew), before, after);

  Id flag;
  Id flagged_goal;
  for (const auto& [from, stop, goal] : hops) {
    if (std::exchange(flagged_goal, goal) != goal)
      flag = create_temporary(module, function, bool_type(module));
    const Id target = module[stop].link();
    if (module.op(from) == Op::Exit) {
      module.emit_before(from, Op::Store, {}, {flag, make_bool(module, true)});
      module[from].link() = target;
      continue;
    }
    if (stop == goal) module.emit_before(from, Op::Store, {}, {flag, make_bool(module, false)});
    const Id next = module.next(module[from].link());
    emit_guard(module, next, module.emit_before(next, Op::Load, bool_type(module), {flag}), target);
  }
}

/// The first hops of the exits that reach the End of a switch or scope only across another, sorted
/// by their goals.
std::vector<Hop> crossing_exits(const Module& module, const Function& function,
                                SideTable<Breakable>& breakables) {
  IdList open{Id{}};
  std::vector<Hop> hops;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (is_opener(inst.op) && inst.op != Op::If) {
      breakables[id].next_stop = open.back();
      open.push_back(id);
    } else if (inst.op == Op::End && module.op(inst.link()) != Op::If) {
      open.pop_back();
    } else if (inst.op == Op::Exit) {
      const Id owner = module[inst.link()].link();
      const bool is_break = module.op(owner) == Op::Scope || module.op(owner) == Op::Cases;
      if (is_break && owner != open.back()) hops.push_back({id, open.back(), owner});
    }
  }
  std::ranges::stable_sort(hops, {}, [](const Hop& hop) { return hop.goal.index; });
  return hops;
}

}  // namespace

void flag_crossing_exits(Module& module, Function& function, Id scope, Id outermost) {
  if (module.is_kernel) return;
  // An exit goes straight to the End of the innermost loop, if there is one.
  const Id end = module[scope].link();
  IdList next_stops{scope};
  SideTable<Breakable> breakables(module);
  std::vector<Hop> hops;
  for (Id id : module.between(scope, end)) {
    const Inst& inst = module[id];
    if (is_opener(inst.op) && inst.op != Op::If) {
      breakables[id].next_stop = next_stops.back();
      next_stops.push_back(
          inst.op != Op::Loop && module.op(next_stops.back()) == Op::Loop ? next_stops.back() : id);
    } else if (inst.op == Op::End && module.op(inst.link()) != Op::If) {
      next_stops.pop_back();
    } else if (inst.op == Op::Exit && inst.link() == end && next_stops.back() != scope) {
      add_hops(breakables, {id, next_stops.back(), scope}, hops);
    }
  }
  if (!hops.empty()) emit_hops(module, function, hops, {}, outermost, module[outermost].link());
}

void make_exits_writable(Module& module, Function& function) {
  enclose_arms_with_early_exits(module, function);
  IdList goals;
  std::vector<Hop> hops;
  SideTable<Breakable> breakables(module);
  for (const Hop& first : crossing_exits(module, function, breakables)) {
    goals.push_back(first.goal);
    add_hops(breakables, first, hops);
  }
  if (!hops.empty()) emit_hops(module, function, hops, goals, function.body, function.body);
}

}  // namespace whittle::spirv
