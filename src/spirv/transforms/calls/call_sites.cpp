#include "spirv/transforms/calls/call_sites.h"

#include "spirv/analysis/calls.h"
#include "spirv/analysis/census.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/declaration_views.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/regions.h"

namespace whittle::spirv {
namespace {

/// Takes the type's scalars and vectors from `budget`, and returns whether that had enough.
bool has_few_parts(const Module& module, Id type, uint32_t& budget) {
  if (budget == 0) return false;
  --budget;
  if (shape(module, type).is_numeric()) return true;
  const uint32_t members = member_count(module, type).value_or(0);
  for (uint32_t i = 0; i < members; ++i) {
    if (!has_few_parts(module, member_type(module, type, i), budget)) return false;
  }
  return members > 0;
}

}  // namespace

bool is_small_data(const Module& module, Id type) {
  uint32_t budget = 64;
  return shape(module, type).is_data && has_few_parts(module, type, budget);
}

bool is_plainly_decorated(Module& module, Id id) {
  const Inst& inst = module[id];
  return !inst.decorations || inst.decorations == precision_of(module, inst);
}

void for_each_callee(Context& context, FunctionOptimizer& optimizer, const CallGraph& graph,
                     const std::function<void(Id, CallSites&)>& visit) {
  Module& module = context.module;
  // A function that stayed without calls would have to follow the signatures of its callees.
  if (!context.is_on(Transform::RemoveDeadGlobals)) return;
  const std::span<const Id> order = graph.callees_first();
  if (std::ranges::any_of(order, [&](Id id) { return graph[id].is_recursive; })) return;

  std::vector<CallSites> sites(module.functions.size());
  SparseSet needed(module);
  const auto note = [&](const CallSite& site) {
    sites[module.function_index(module[site.call].callee())].push_back(site);
  };
  // Once functions are optimized, a visit may change the calls in them. So those are noted after
  // it.
  if (!optimizer.is_revisiting()) std::ranges::for_each(graph.sites(), note);
  const auto note_calls = [&](const Function& caller) {
    needed.insert(caller.id);
    if (!optimizer.is_revisiting()) return;
    const IdList& calls = optimizer.census_of(caller).calls;
    for (size_t i = calls.size(); i-- > 0;) note({calls[i], caller.id});
  };
  const auto is_ordinary = [&](const CallSite& site) {
    return !module.function(site.caller).keeps_blocks && is_plainly_decorated(module, site.call);
  };
  const auto is_fresh = [&](const CallSite& site) {
    return optimizer.is_fresh(module.function(site.caller));
  };
  for (size_t i = order.size(); i-- > 0;) {
    const Id id = order[i];
    CallSites& calls = sites[module.function_index(id)];
    const size_t count_before = module.functions.size();
    if (!graph[id].is_root && !calls.empty() && !module.function(id).keeps_blocks &&
        !module.is_empty(module.function(id).body) && is_plainly_decorated(module, id) &&
        std::ranges::all_of(calls, is_ordinary) &&
        (optimizer.is_fresh(module.function(id)) || std::ranges::any_of(calls, is_fresh))) {
      visit(id, calls);
    }
    if (graph[id].is_root || !calls.empty()) note_calls(module.function(id));
    for (const Function& copy : std::span(module.functions).subspan(count_before)) note_calls(copy);
  }
  if (needed.size() == module.functions.size()) return;
  remove_functions(module, [&](Id id) { return !needed.contains(id); });
  if (context.has_debug_info) forget_removed_globals(module);
}

void update_signature(Module& module, const Function& function) {
  IdList types{module.type_of(function.id)};
  for (Id id : module.list(function.parameters)) types.push_back(module.type_of(id));
  module.set(FunctionDecl(module[function.id]).signature(),
             module.intern(Op::TypeFunction, {}, types));
}

void rewrite_returns(Module& module, const Function& function,
                     const std::function<Id(Id)>& result) {
  const Id type = module.type_of(function.id);
  const IdList reachable = reachable_returns(module, function);
  const Id* next_reachable = reachable.begin();
  for (Id id : module.list(function.body)) {
    Inst& inst = module[id];
    if (inst.op != Op::Return && inst.op != Op::ReturnValue) continue;
    const bool is_dead = next_reachable == reachable.end() || *next_reachable != id;
    next_reachable += is_dead ? 0 : 1;
    if (module.op(type) == Op::TypeVoid) {
      rewrite(module, inst, Op::Return, {});
    } else {
      rewrite(module, inst, Op::ReturnValue, {is_dead ? make_undef(module, type) : result(id)});
    }
  }
}

void bind_parameter(const Context& context, const Function& function, Id parameter, Id value) {
  Module& module = context.module;
  if (!value && !context.has_debug_info) return;
  for (Id id : module.list(function.body)) {
    Inst& inst = module[id];
    bool is_user = false;
    inst.for_each_id([&](Id& operand) {
      if (operand != parameter) return;
      is_user = true;
      if (value) module.set(operand, value);
    });
    if (!is_user || inst.op != Op::DebugInst) continue;
    if (value) {
      describe_argument(module, id);
    } else {
      module.unlink(id);
    }
  }
}

}  // namespace whittle::spirv
