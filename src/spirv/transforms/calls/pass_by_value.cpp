#include "spirv/transforms/calls/pass_by_value.h"

#include "spirv/analysis/calls.h"
#include "spirv/analysis/pointers.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/transforms/calls/call_sites.h"

namespace whittle::spirv {
namespace {

/// Each parameter is compared with each other one, at each call.
constexpr size_t kMaxComparedPointers = 32;

/// What a function, with those that it calls, does through a pointer parameter.
struct PointerUse {
  bool is_written = false;
  /// A variable in its place could not be promoted, as with an index that is not a constant.
  bool needs_memory = false;
};

bool is_local_pointer(const Module& module, Id id) {
  return value_type(module, id) && storage_of(module, id) == spv::StorageClass::Function;
}

class ValuePasser {
 public:
  explicit ValuePasser(Context& context)
      : context_(context), module_(context.module), uses_(module_) {}

  void run(FunctionOptimizer& optimizer) {
    const auto takes_pointers = [&](const Function& function) {
      for (Id id : module_.list(function.parameters)) {
        if (is_local_pointer(module_, id)) return true;
      }
      return false;
    };
    if (std::ranges::none_of(module_.functions, takes_pointers)) return;
    const CallGraph graph = optimizer.needed_functions();
    for (Id id : graph.callees_first()) summarize(module_.function(id));
    for_each_callee(context_, optimizer, graph,
                    [&](Id id, CallSites& sites) { convert(module_.function(id), sites); });
  }

 private:
  struct Parameter {
    Id id;
    uint32_t position;
    bool is_written;
  };
  using Parameters = SmallVector<Parameter, 8>;
  static constexpr PointerUse kAnyUse{.is_written = true, .needs_memory = true};

  void summarize(const Function& function) {
    bool has_pointers = false;
    for (Id id : module_.list(function.parameters)) {
      if (!is_local_pointer(module_, id)) continue;
      uses_[id] = function.keeps_blocks || module_.is_empty(function.body) ? kAnyUse : PointerUse{};
      has_pointers = true;
    }
    if (!has_pointers) return;
    for (Id id : module_.list(function.body)) {
      const Inst& inst = module_[id];
      if (inst.op == Op::DebugInst) continue;
      for_each_possible_pointer(inst, [&](const Id& operand) {
        PointerUse* all = uses_.find(root_of(module_, operand));
        if (all == nullptr) return;
        const PointerUse use = use_by(inst, operand);
        all->is_written |= use.is_written;
        all->needs_memory |= use.needs_memory;
      });
    }
  }

  PointerUse use_by(const Inst& inst, const Id& operand) const {
    if (inst.op == Op::FunctionCall) {
      Id parameter = module_.function(inst.callee()).parameters;
      for (const Id* at = inst.operands; at != &operand; ++at) parameter = module_.next(parameter);
      return uses_.contains(parameter) ? uses_.get(parameter) : kAnyUse;
    }
    if (&operand != &inst.pointer() || inst.is_pinned) return kAnyUse;
    if (MemoryAccess::matches(inst.op)) return {.is_written = inst.op == Op::Store};
    if (!is_access_chain(inst.op)) return kAnyUse;
    return {.needs_memory = !leads_within(module_, value_type(module_, operand), inst.indices())};
  }

  /// Whether no other argument of the call can show the difference between a variable and its copy.
  bool stands_alone(const Parameter& parameter, const Parameters& all, Call call) const {
    const Id root = root_of(module_, call.arguments()[parameter.position]);
    const Op origin = module_.op(root);
    if ((origin != Op::Variable && origin != Op::FunctionParameter) ||
        has_trait(module_, module_[root], kVolatile)) {
      return false;
    }
    return std::ranges::all_of(all, [&](const Parameter& other) {
      if (other.id == parameter.id || (!other.is_written && !parameter.is_written)) return true;
      const Id other_root = root_of(module_, call.arguments()[other.position]);
      const Op other_origin = module_.op(other_root);
      return other_root != root &&
             (other_origin == Op::Variable ||
              (other_origin == Op::FunctionParameter && origin == Op::Variable));
    });
  }

  Parameters convertible_parameters(const Function& function, const CallSites& sites) const {
    Parameters all;
    uint32_t position = 0;
    for (Id id : module_.list(function.parameters)) {
      if (const PointerUse* use = uses_.find(id)) all.push_back({id, position, use->is_written});
      // An untyped pointer may lead to any of the others.
      if (module_.op(module_.type_of(id)) == Op::TypeUntypedPointerKHR) return {};
      ++position;
    }
    if (all.size() > kMaxComparedPointers) return {};
    const Id result = module_.type_of(function.id);
    const bool can_return_more =
        module_.op(result) == Op::TypeVoid || is_small_data(module_, result);
    Parameters chosen;
    for (const Parameter& parameter : all) {
      const auto is_alone = [&](const CallSite& site) {
        return stands_alone(parameter, all, Call(module_[site.call]));
      };
      if (!uses_.get(parameter.id).needs_memory && (can_return_more || !parameter.is_written) &&
          is_small_data(module_, value_type(module_, parameter.id)) &&
          is_plainly_decorated(module_, parameter.id) && std::ranges::all_of(sites, is_alone)) {
        chosen.push_back(parameter);
      }
    }
    return chosen;
  }

  void convert(Function& function, const CallSites& sites) {
    const Parameters chosen = convertible_parameters(function, sites);
    if (chosen.empty()) return;
    context_.remark(Transform::PassByValue, true, function.id, [&] {
      return context_.describe("function", function.id) + " now takes " +
             std::to_string(chosen.size()) + " of its parameters by value";
    });
    Inst& declaration = module_[function.id];
    const bool has_result = module_.op(declaration.type) != Op::TypeVoid;
    IdList result_types;
    if (has_result) result_types.push_back(declaration.type);
    IdList outputs;
    for (const Parameter& parameter : chosen) {
      const Id variable = parameter.id;
      turn_into_variable(function, variable);
      if (!parameter.is_written) continue;
      outputs.push_back(variable);
      result_types.push_back(value_type(module_, variable));
    }
    if (!outputs.empty()) {
      declaration.type = module_.intern(Op::TypeStruct, {}, result_types);
      declaration.decorations = {};
      return_outputs(function, outputs);
    }
    update_signature(module_, function);
    for (const CallSite& site : sites) update_call(site.call, chosen, has_result);
  }

  /// Its uses need no change. A new parameter takes its place, and brings its first value.
  void turn_into_variable(Function& function, Id parameter) {
    const Id value = module_.insert_before(parameter, module_.clone(parameter));
    module_[value].type = value_type(module_, parameter);
    module_.move_before(function.variables, parameter, parameter);
    rewrite(module_, module_[parameter], Op::Variable, {literal(spv::StorageClass::Function)},
            /*literals=*/0b01);
    module_.emit_before(module_.next(function.body), Op::Store, {}, {parameter, value});
  }

  void return_outputs(const Function& function, const IdList& outputs) {
    rewrite_returns(module_, function, [&](Id exit) {
      const Emitter emit{module_, exit};
      IdList results(module_[exit].args());
      for (Id variable : outputs) {
        results.push_back(emit(Op::Load, value_type(module_, variable), {variable}));
      }
      return emit(Op::CompositeConstruct, module_.type_of(function.id), results);
    });
  }

  /// Where there are outputs, a new call takes the place of the old one, which becomes its result.
  void update_call(Id id, const Parameters& chosen, bool has_result) {
    Inst& call = module_[id];
    const Emitter emit{module_, id};
    IdList targets;
    for (const Parameter& parameter : chosen) {
      Id& argument = call.args(1)[parameter.position];
      if (parameter.is_written) targets.push_back(argument);
      argument = emit(Op::Load, value_type(module_, parameter.id), {argument});
    }
    if (targets.empty()) return;
    const Id results =
        emit(Op::FunctionCall, module_.type_of(call.callee()), Operands(call.args()));
    uint32_t member = has_result ? 1 : 0;
    for (Id target : targets) {
      const Id value = emit.extract(results, member++);
      module_[value].decorations = precision_of(module_, module_[root_of(module_, target)]);
      emit(Op::Store, {}, {target, value});
    }
    if (has_result) {
      rewrite(module_, call, Op::CompositeExtract, {results, literal(0)}, literals_from(1));
    } else {
      module_.unlink(id);
    }
  }

  Context& context_;
  Module& module_;
  SideTable<PointerUse> uses_;
};

}  // namespace

void pass_by_value(Context& context, FunctionOptimizer& optimizer) {
  // Where pointers can be cast or stored, a function may reach a variable in other ways.
  if (context.module.functions.size() > 1 && !context.has_one_memory &&
      !context.module.has_relaxed_types && context.is_on(Transform::Promote)) {
    ValuePasser(context).run(optimizer);
  }
}

}  // namespace whittle::spirv
