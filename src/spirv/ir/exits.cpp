#include "spirv/ir/exits.h"

#include "spirv/ir/constants.h"
#include "spirv/ir/escaping_values.h"
#include "spirv/ir/regions.h"

namespace whittle::spirv {
namespace {

/// Puts the arm between two markers into a Scope, whose End takes over the exits to `label`.
void enclose_arm(Module& module, Function& function, Id start, Id finish, Id label) {
  demote_phis(module, function, label);
  const Id scope = module.insert_after(last_phi(module, start), create_region(module, Op::Scope));
  const Id end = module.insert_before(finish, module[scope].link());
  for (Id id : module.between(scope, end)) {
    if (module.op(id) == Op::Exit && module[id].link() == label) module[id].link() = end;
  }
  module.emit_before(finish, Op::Exit, label);
}

/// An opener's `scratch` is its depth.
void enclose_arms_with_early_exits(Module& module, Function& function) {
  struct Arm {
    Id start;
    Id early_exit_label;
  };
  std::vector<Arm> open;
  for (Id id : module.list(function.body)) {
    Inst& inst = module[id];
    if (is_opener(inst.op)) {
      inst.scratch = static_cast<uint32_t>(open.size());
      open.push_back({id});
    } else if (is_marker(inst.op)) {
      const Arm arm = std::exchange(open.back(), Arm{id});
      if (arm.early_exit_label) enclose_arm(module, function, arm.start, id, arm.early_exit_label);
      if (inst.op == Op::End) open.pop_back();
    } else if (inst.op == Op::Exit) {
      const Inst& owner = module[module[inst.link()].link()];
      if ((owner.op == Op::If || module.op(inst.link()) == Op::Case) &&
          owner.scratch + 1 != open.size()) {
        open[owner.scratch].early_exit_label = inst.link();
      }
    }
  }
}

/// The switches and scopes whose End some exit reaches only across another, inner ones first. An
/// opener's `scratch` says whether it is one.
IdList targets_of_crossing_exits(const Module& module, const Function& function) {
  IdList breakables;
  IdList targets;
  for (Id id : module.list(function.body)) {
    Inst& inst = module[id];
    if (is_opener(inst.op) && inst.op != Op::If) {
      inst.scratch = 0;
      breakables.push_back(id);
    } else if (inst.op == Op::End && module.op(inst.link()) != Op::If) {
      if (module[inst.link()].scratch != 0) targets.push_back(inst.link());
      breakables.pop_back();
    } else if (inst.op == Op::Exit) {
      const Id owner = module[inst.link()].link();
      const bool is_break = module.op(owner) == Op::Scope || module.op(owner) == Op::Cases;
      if (is_break && owner != breakables.back()) module[owner].scratch = 1;
    }
  }
  return targets;
}

}  // namespace

void flag_crossing_exits(Module& module, Function& function, Id scope, Id outermost) {
  // A breakable region's `scratch` is where an exit from just outside it can go next: the
  // innermost loop if there is one. Its `cache` says whether it is crossed.
  const Id end = module[scope].link();
  IdList next_stops{scope};
  IdList crossed;
  std::vector<std::pair<Id, Id>> redirected;  // An exit or a crossed region, and its next stop.
  for (Id id : module.between(scope, end)) {
    Inst& inst = module[id];
    if (is_opener(inst.op) && inst.op != Op::If) {
      inst.scratch = next_stops.back().index;
      inst.cache = 0;
      next_stops.push_back(
          inst.op != Op::Loop && module.op(next_stops.back()) == Op::Loop ? next_stops.back() : id);
    } else if (inst.op == Op::End && module.op(inst.link()) != Op::If) {
      next_stops.pop_back();
    } else if (inst.op == Op::Exit && inst.link() == end && next_stops.back() != scope) {
      redirected.emplace_back(id, next_stops.back());
      for (Id region = next_stops.back();
           region != scope && std::exchange(module[region].cache, 1) == 0;
           region = Id{module[region].scratch}) {
        crossed.push_back(region);
        redirected.emplace_back(region, Id{module[region].scratch});
      }
    }
  }
  if (crossed.empty()) return;

  for (Id region : crossed) demote_phis(module, function, module[region].link());
  demote_escaping_values(module, function, Operands(crossed), outermost, module[outermost].link());
  const Id flag = create_temporary(module, function, bool_type(module));
  for (const auto& [id, stop] : redirected) {
    const Id target = module[stop].link();
    if (module.op(id) == Op::Exit) {
      module.emit_before(id, Op::Store, {}, {flag, make_bool(module, true)});
      module[id].link() = target;
      continue;
    }
    if (stop == scope) module.emit_before(id, Op::Store, {}, {flag, make_bool(module, false)});
    const Id after = module.next(module[id].link());
    emit_guard(module, after, module.emit_before(after, Op::Load, bool_type(module), {flag}),
               target);
  }
}

void make_exits_writable(Module& module, Function& function) {
  enclose_arms_with_early_exits(module, function);
  const IdList targets = targets_of_crossing_exits(module, function);
  if (targets.empty()) return;
  for (Id target : targets) demote_phis(module, function, module[target].link());
  demote_escaping_values(module, function, Operands(targets), function.body, function.body);
  for (Id target : targets) flag_crossing_exits(module, function, target, target);
}

}  // namespace whittle::spirv
