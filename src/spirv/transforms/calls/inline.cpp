#include "spirv/transforms/calls/inline.h"

#include "spirv/analysis/byte_copies.h"
#include "spirv/analysis/calls.h"
#include "spirv/analysis/census.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/declaration_views.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/escaping_values.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/types.h"
#include "spirv/ir/variables.h"
#include "spirv/ir/views.h"
#include "spirv/transforms/calls/call_sites.h"
#include "spirv/transforms/scopes.h"

namespace whittle::spirv {
namespace {

/// A function is copied to its calls if that adds no more instructions than this. Drivers inline
/// the rest themselves, so larger copies only cost bytes and time.
constexpr uint64_t kMaxGrowthForSpeed = 400;
/// The same for debug instructions. It is ten times the above, so that they seldom decide.
constexpr uint64_t kMaxDebugGrowth = 4000;
/// What a function costs besides its body: OpFunction, OpLabel, the return and OpFunctionEnd.
constexpr uint32_t kFunctionOverhead = 4;
/// SPIR-V allows 1,023 levels of control flow, and the scopes that replace returns take a few.
constexpr uint32_t kMaxInlinedNesting = 1000;

constexpr const char* kLostParameterDecoration = "a parameter's decoration would be lost";

/// Whether each argument's own declaration is as Coherent and as Volatile as its parameter.
bool keeps_coherence(const Module& module, Call call) {
  const Id* argument = call.arguments().data();
  for (Id parameter : module.list(module.function(call.callee()).parameters)) {
    const Id pointer = module.resolve(*argument++);
    if (!has_trait(module, module[parameter], kVolatile)) continue;
    for (spv::Decoration kind : {spv::Decoration::Coherent, spv::Decoration::Volatile}) {
      if (find_decoration(module, parameter, kind) &&
          !find_decoration(module, root_of(module, pointer), kind)) {
        return false;
      }
    }
  }
  return true;
}

/// Whether a call gives the function a copy of what the argument points to.
bool is_by_value(const Module& module, Id parameter) {
  return std::ranges::any_of(annotation_nodes(module, module[parameter].decorations), [&](Id id) {
    const DecorationNode node(module[id]);
    return node.kind() == spv::Decoration::FuncParamAttr &&
           node.value() == static_cast<uint32_t>(spv::FunctionParameterAttribute::ByVal);
  });
}

/// AMD's driver leaves such a function at the case that returns. Once the returns are exits from a
/// switch, it computes every small case and selects, which doubles the work of DXVK's combiners.
constexpr uint32_t kManyReturningCases = 8;

uint32_t returns_from_cases(const Module& module, const Function& function) {
  uint32_t open_switches = 0;
  uint32_t returns = 0;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    open_switches += inst.op == Op::Cases;
    open_switches -= inst.op == Op::End && module.op(inst.link()) == Op::Cases;
    returns += inst.op == Op::ReturnValue && open_switches > 0;
  }
  return returns;
}

class Inliner {
 public:
  Inliner(Context& context, FunctionOptimizer& optimizer)
      : context_(context),
        module_(context.module),
        optimizer_(optimizer),
        callees_(module_.functions.size(), Callee{}) {}

  void run() {
    const bool removes_functions =
        context_.is_on(Transform::RemoveDeadGlobals) || context_.task().removes_inlined_functions;
    const CallGraph graph = removes_functions ? optimizer_.needed_functions()
                                              : CallGraph(module_, CallGraph::Roots::All);
    if (optimizer_.is_revisiting() && !may_inline_more(graph)) return;
    context_.drop_held_remarks();
    for (Id id : graph.callees_first()) {
      facts(id) = {.calls = graph[id].calls,
                   .refusal = graph[id].is_recursive ? "it is recursive" : nullptr,
                   .is_root = graph[id].is_root};
    }
    for (Id id : graph.callees_first()) {
      Callee& callee = facts(id);
      Function& function = module_.function(id);
      if (callee.calls > 0 && !callee.refusal) callee.refusal = refusal(function);
      callee.is_moved =
          callee.calls == 1 && !callee.is_root && !callee.refusal && removes_functions;
      if (callee.is_moved) {
        make_ready(function);
        continue;
      }
      expand(function);
      if (callee.calls > 0 && !callee.refusal) weigh_copies(function);
      while (!left_behind_.empty()) {
        const Id next = left_behind_.back();
        left_behind_.pop_back();
        expand(module_.function(next));
      }
    }
    if (removes_functions) remove_unneeded_functions();
  }

 private:
  struct Callee {
    uint32_t calls = 0;
    uint32_t size = 0;
    uint32_t nesting = 0;
    const char* refusal = nullptr;
    bool is_root = false;  ///< Needed whatever becomes of its calls.
    bool is_moved = false;
    bool is_still_called = false;
    bool has_regions = false;
    bool may_abort = false;
  };

  /// The instructions that copying a function to its calls adds, and those that go.
  struct Cost {
    uint64_t copied;
    uint64_t freed;
  };

  Callee& facts(Id function) { return callees_[module_.function_index(function)]; }

  /// Whether some function has no calls left, has only one, or has become small enough for its
  /// calls.
  bool may_inline_more(const CallGraph& graph) {
    return std::ranges::any_of(module_.functions, [&](const Function& function) {
      const CallGraph::Node& node = graph[function.id];
      if (node.calls < 2) return node.calls == 1 || !node.is_root;
      const Cost cost =
          cost_of_copies(function, optimizer_.census_of(function).size, node.calls, node.is_root);
      return cost.copied <= cost.freed + kMaxGrowthForSpeed;
    });
  }

  const char* refusal(const Function& function) {
    const Inst& inst = module_[function.id];
    if (module_.is_empty(function.body)) return "it is only declared";
    if (linkage_type(module_, function.id) == kWeakLinkageType) return "linking may replace it";
    if (function.keeps_blocks) return "its control flow cannot be structured";
    if (context_.task().inlines_only_opaque && !passes_handles(function)) {
      return "it takes and returns no image or sampler";
    }
    const bool is_required = context_.goal == Goal::Legalize;
    if (FunctionDecl(inst).has(spv::FunctionControlMask::DontInline))
      return "it is marked DontInline";
    if (has_trait(module_, inst, kOpaqueMeaning) && !is_required) {
      return "its decoration would be lost";
    }
    for (Id id : module_.list(function.parameters)) {
      if (has_trait(module_, module_[id], kOpaqueMeaning)) return kLostParameterDecoration;
      if (!is_by_value(module_, id)) continue;
      if (!value_type(module_, id) || storage_of(module_, id) != spv::StorageClass::Function)
        return "no variable can stand for its ByVal parameter";
      if (!byte_copies_.can_load_and_store(function, id))
        return "its ByVal parameter is large, or has padding that it may read";
    }
    for (Id id : module_.list(function.variables)) {
      if (module_.op(id) != Op::Variable) return "it has an untyped variable";
    }
    const bool is_phi_allowed =
        module_.op(inst.type) == Op::TypeVoid || shape(module_, inst.type).is_data ||
        (context_.has_physical_addressing && is_pointer(module_, inst.type));
    if (is_required || !has_early_return(module_, function)) return nullptr;
    if (!is_phi_allowed) return "it returns a pointer or handle early";
    if (!can_demote_escaping_values(module_, function))
      return "it returns early, past a value that no phi may choose";
    return nullptr;
  }

  bool passes_handles(const Function& function) const {
    SparseSet types(module_);
    types.insert(FunctionDecl(module_[function.id]).signature());
    for (uint32_t next = 0; next < types.size(); ++next) {
      const Inst& type = module_[types.members()[next]];
      if (type.op == Op::TypeImage || type.op == Op::TypeSampler) return true;
      type.for_each_id([&](Id part) { types.insert(part); });
    }
    return false;
  }

  const char* call_refusal(const Function& caller, const Inst& call, uint32_t nesting,
                           bool is_in_continuing) {
    const Callee& callee = facts(call.callee());
    if (callee.refusal) return callee.refusal;
    if (has_trait(module_, call, kOpaqueMeaning) && context_.goal != Goal::Legalize) {
      return "the call's decoration would be lost";
    }
    if (!keeps_coherence(module_, Call(call))) return kLostParameterDecoration;
    if (callee.may_abort && is_in_continuing) {
      return "it may end the invocation, and the call is in a loop's continuing part";
    }
    if (caller.keeps_blocks) return "the caller's control flow cannot be structured";
    // LLVM's translator wraps each kernel in such an entry point, and drops it when it reads.
    const bool is_wrapper = call.prev == caller.body && module_.next(call.next) == caller.body;
    if (module_.is_kernel && is_wrapper && callee.is_root && context_.goal < Goal::InlineAll) {
      return "it is exported, and the caller does nothing else";
    }
    if (!callee.has_regions) return nullptr;
    return nesting + callee.nesting > kMaxInlinedNesting
               ? "control flow would nest deeper than SPIR-V allows"
               : nullptr;
  }

  void make_ready(Function& function) {
    Callee& callee = facts(function.id);
    callee.has_regions = callee.may_abort = false;
    uint32_t nesting = 0;
    SparseSet reached_labels(module_);
    for (Id id : module_.list(function.body)) {
      const Inst& inst = module_[id];
      if (effect(inst.op) < Effect::Terminator) continue;
      if (is_opener(inst.op)) callee.nesting = std::max(callee.nesting, ++nesting);
      if (inst.op == Op::End) --nesting;
      if (inst.op == Op::Exit) reached_labels.insert(Exit(inst).label());
      if (inst.op == Op::Latch && Latch(inst).is_conditional()) reached_labels.insert(inst.next);
      const Op before = module_.op(inst.prev);
      const bool is_dead =
          (before == Op::End || before == Op::Continuing) && !reached_labels.contains(inst.prev);
      const bool goes_on = inst.op == Op::Exit || inst.op == Op::Latch || inst.op == Op::Return ||
                           inst.op == Op::ReturnValue;
      callee.may_abort |= is_terminator(inst.op) && !goes_on && !is_dead;
      callee.has_regions |= is_marker(inst.op);
    }
    const uint64_t edits = module_.edit_count();
    callee.has_regions |= merge_returns(context_, function);
    if (module_.edit_count() != edits) optimizer_.note_change(function);
  }

  Cost cost_of_copies(const Function& function, uint32_t size, uint32_t calls, bool stays) const {
    const uint64_t own =
        stays ? 0 : size + kFunctionOverhead + argument_cost(function) * (calls + 1ULL);
    return {uint64_t{size - 1} * calls, calls + own};
  }

  void weigh_copies(Function& function) {
    Callee& callee = facts(function.id);
    callee.size = optimizer_.optimize(function);
    callee.refusal = refusal(function);
    if (callee.refusal) return;
    const auto [copied, freed] =
        cost_of_copies(function, callee.size, callee.calls, callee.is_root);
    const uint64_t described =
        context_.has_debug_info ? debug_size(module_, function) * (callee.calls - 1) : 0;
    const bool is_wanted =
        context_.goal == Goal::Legalize || context_.goal == Goal::InlineAll ||
        (FunctionDecl(module_[function.id]).has(spv::FunctionControlMask::Inline) &&
         !context_.favours_size());
    if (!is_wanted && copied > freed &&
        (copied > freed + kMaxGrowthForSpeed || context_.favours_size())) {
      callee.refusal = "its copies would be much larger than its calls";
    } else if (!is_wanted && returns_from_cases(module_, function) >= kManyReturningCases) {
      callee.refusal =
          "it returns from many cases of a switch, which drivers do faster in a function";
    } else if (!is_wanted && described > kMaxDebugGrowth) {
      callee.refusal = "its copies would have much more debug information than its calls";
    } else if (!context_.may_grow_by(copied - std::min(copied, freed) + described)) {
      callee.refusal = "the module has reached its bound on growth";
    } else {
      make_ready(function);
    }
  }

  /// A parameter takes an instruction, and one that is a local pointer a variable, a store and a
  /// load.
  uint32_t argument_cost(const Function& function) const {
    uint32_t cost = 0;
    for (Id id : module_.list(function.parameters))
      cost += is_pointer(module_, module_.type_of(id)) ? 3 : 0;
    return cost;
  }

  void expand(Function& caller) {
    uint32_t nesting = 0;
    uint32_t loop_depth = 0;
    uint32_t continuing_depth = 0;
    bool changed = false;
    for (Id id = module_.next(caller.body); id != caller.body; id = module_.next(id)) {
      const Inst& inst = module_[id];
      if (is_opener(inst.op)) ++nesting;
      if (inst.op == Op::End) --nesting;
      if (inst.op == Op::Continuing) ++continuing_depth;
      if (inst.op == Op::Loop) ++loop_depth;
      if (inst.op == Op::End && module_.op(inst.link()) == Op::Loop) {
        --loop_depth;
        --continuing_depth;
      }
      if (inst.op != Op::FunctionCall) continue;

      const Id target = inst.callee();
      Callee& callee = facts(target);
      const char* refusal = call_refusal(caller, inst, nesting, continuing_depth > 0);
      const auto called = [&] { return context_.describe("function", target); };
      if (refusal) {
        context_.hold_remark(Transform::Inline, id,
                             [&] { return "did not inline " + called() + ": " + refusal; });
        callee.is_still_called = true;
        if (std::exchange(callee.is_moved, false)) {
          callee.refusal = refusal;
          left_behind_.push_back(target);
        }
        continue;
      }
      context_.remark(Transform::Inline, true, id, [&] { return "inlined " + called(); });
      // Calls in a moved body are still to be done; a copied one has had its turn.
      const Id before = inst.prev;
      const Id after = inst.next;
      inline_call(caller, id, module_.function(target), callee.is_moved, loop_depth > 0);
      id = callee.is_moved ? before : module_.prev(after);
      changed = true;
    }
    if (!changed) return;
    module_.resolve_list(caller.body);
    optimizer_.note_change(caller);
  }

  void inline_call(Function& caller, Id id, Function& callee, bool moves, bool is_in_loop) {
    Inst& call = module_[id];
    const Id* argument = Call(call).arguments().data();
    for (Id parameter : module_.list(callee.parameters)) {
      Id value = module_.resolve(*argument++);
      if (has_trait(module_, module_[parameter], kNonUniform)) {
        value = module_.emit_before(id, Op::CopyObject, module_.type_of(value), {value});
        decorate(module_, value, spv::Decoration::NonUniform);
      }
      if (is_by_value(module_, parameter)) value = copy_argument(caller, id, parameter, value);
      if (moves) {
        module_.replace(parameter, value);
      } else {
        cloner_.substitute(parameter, value);
      }
    }

    const Id last_variable = module_.prev(caller.variables);
    const Id before = call.prev;
    for (const auto& [list, position] :
         {std::pair(callee.variables, caller.variables), std::pair(callee.body, id)}) {
      if (!moves) {
        cloner_.copy(list, list, position);
      } else if (!module_.is_empty(list)) {
        module_.move_before(position, module_.next(list), module_.prev(list));
      }
    }
    cloner_.finish();

    const Id first = module_.next(before);
    for (Id variable : module_.between(last_variable, caller.variables)) {
      Inst& inst = module_[variable];
      if (!inst.initializer() && is_in_loop && facts(callee.id).has_regions)
        forget_value(variable, first);
      if (!inst.initializer() || has_trait(module_, inst, kNonWritable)) continue;
      module_.emit_before(first, Op::Store, {}, {variable, inst.initializer()});
      inst.count = 1;
    }
    if (context_.has_debug_info) move_debug_info(before, id);

    const Id exit = call.prev;
    module_.unlink(exit);
    if (module_.op(exit) == Op::Return) return module_.unlink(id);
    if (!has_trait(module_, call, kNonUniform))
      return module_.replace(id, module_.resolve(Unary(module_[exit]).operand()));
    call.op = Op::CopyObject;
    module_.set_operands(call, {Unary(module_[exit]).operand()});
  }

  /// A variable starts undefined in each call. Without this store, one that the callee sets only on
  /// some paths would carry its value from trip to trip of the caller's loop, in registers.
  void forget_value(Id variable, Id position) {
    const Inst& inst = module_[variable];
    if (!context_.is_on(Transform::Promote) || context_.has_one_memory || inst.is_temporary ||
        has_trait(module_, inst, kVolatile) ||
        !is_small_data(module_, value_type(module_, variable))) {
      return;
    }
    module_.emit_before(position, Op::Store, {},
                        {variable, make_undef(module_, value_type(module_, variable))});
  }

  Id copy_argument(Function& caller, Id call, Id parameter, Id pointer) {
    const Id type = pointee(module_, module_.type_of(parameter));
    const Id copy =
        module_.append(caller.variables,
                       module_.create(Op::Variable, module_.type_of(parameter),
                                      {literal(spv::StorageClass::Function)}, /*literals=*/0b01));
    if (const Id alignment = find_decoration(module_, parameter, spv::Decoration::Alignment)) {
      add_decoration(module_, copy, alignment);
    }
    // Older versions of LLVM's translator cannot read OpCopyMemory.
    module_.emit_before(call, Op::Store, {},
                        {copy, module_.emit_before(call, Op::Load, type, {pointer})});
    return copy;
  }

  void move_debug_info(Id before, Id call) {
    InlinedLocations inlined(module_, module_[call].location);
    for (Id id : module_.between(before, call)) {
      Inst& inst = module_[id];
      inst.location = inlined(inst.location);
      if (inst.op != Op::DebugInst) continue;
      module_.resolve_operands(inst);
      if (is_debug(inst, DebugOp::FunctionDefinition)) module_.unlink(id);
      describe_argument(module_, id);
    }
  }

  void remove_unneeded_functions() {
    remove_functions(module_,
                     [&](Id id) { return !facts(id).is_root && !facts(id).is_still_called; });
    if (context_.has_debug_info) forget_removed_globals(module_);
  }

  Context& context_;
  Module& module_;
  FunctionOptimizer& optimizer_;
  SmallVector<Callee, 8> callees_;
  SmallVector<Id, 8> left_behind_;
  Cloner cloner_{module_};
  ByteCopies byte_copies_{module_};
};

}  // namespace

void inline_calls(Context& context, FunctionOptimizer& optimizer) {
  if (context.module.functions.size() > 1) return Inliner(context, optimizer).run();
  context.drop_held_remarks();
}

}  // namespace whittle::spirv
