#include "spirv/transforms/functions.h"

#include <map>
#include "spirv/analysis/calls.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/transforms/scopes.h"

namespace whittle::spirv {
namespace {

void turn_into_return(Module& module, const Function& function, Inst& terminator) {
  const Id type = module.type_of(function.id);
  if (module.op(type) == Op::TypeVoid) return rewrite(module, terminator, Op::Return, {});
  rewrite(module, terminator, Op::ReturnValue, {make_undef(module, type)});
}

bool can_return_undefined(const Module& module, const Function& function) {
  const Id type = module.type_of(function.id);
  return module.op(type) == Op::TypeVoid || shape(module, type).is_data;
}

/// Calls `visit(Inst&, in_loop, in_continuing)` for a structured body.
template <typename Visit>
void for_each_by_loop_part(Module& module, const Function& function, const Visit& visit) {
  uint32_t loops = 0;
  uint32_t continuings = 0;
  for (Id id : module.list(function.body)) {
    Inst& inst = module[id];
    loops += inst.op == Op::Loop;
    continuings += inst.op == Op::Continuing;
    if (inst.op == Op::End && module.op(inst.link()) == Op::Loop) {
      --loops;
      --continuings;
    }
    visit(inst, loops > 0, continuings > 0);
  }
}

Id add_wrapper(Module& module, Op terminator) {
  const Id result = module.intern(Op::TypeVoid, {});
  const Id type = module.intern(Op::TypeFunction, {}, {result});
  const Id id = module.create(Op::Function, result, {literal(0), type}, /*literals=*/0b01);
  const Id end = module.create(terminator, {});
  module.append(module.add_function(id).body, end);
  return id;
}

}  // namespace

void leave_one_return(Context& context, Function& function) {
  const Module& module = context.module;
  bool returns = false;
  for (Id id : module.list(function.body)) {
    returns |= module.op(id) == Op::Return || module.op(id) == Op::ReturnValue;
  }
  if (!returns || !can_return_undefined(module, function)) return;
  context.begin({{Transform::StructureScopes}});
  merge_returns(context, function);
}

bool allow_inlining(Module& module, Operands functions) {
  constexpr auto kDontInline = static_cast<uint32_t>(spv::FunctionControlMask::DontInline);
  bool changed = false;
  for (Id function : functions) {
    const uint32_t& control = FunctionDecl(module[function]).control();
    changed |= has_bit(control, kDontInline);
    module.set(control, control & ~kDontInline);
  }
  return changed;
}

void remove_dont_inline(Module& module) {
  for (const Function& function : module.functions) allow_inlining(module, {function.id});
}

bool wrap_kills(Module& module) {
  if (module.functions.size() == 1) return false;
  IdList callees;
  for (const Function& function : module.functions) {
    for_each_by_loop_part(module, function, [&](const Inst& inst, bool, bool in_continuing) {
      if (in_continuing && inst.op == Op::FunctionCall) callees.push_back(inst.callee());
    });
  }
  std::map<Op, Id> wrappers;
  for (Id callee : call_tree(module, callees)) {
    // A copy, since a new wrapper moves the list.
    const Function function = module.function(callee);
    const bool is_wrapper = module.next(function.body) == module.prev(function.body);
    if (is_wrapper || !can_return_undefined(module, function)) continue;
    for (Id id : module.list(function.body)) {
      const Op op = module.op(id);
      if (op != Op::Kill && op != Op::TerminateInvocation) continue;
      Id& wrapper = wrappers[op];
      if (!wrapper) wrapper = add_wrapper(module, op);
      module.emit_before(id, Op::FunctionCall, module.type_of(wrapper), {wrapper});
      turn_into_return(module, function, module[id]);
    }
  }
  return !wrappers.empty();
}

void avoid_unreachable_in_loops(Module& module) {
  for (const Function& function : module.functions) {
    if (!can_return_undefined(module, function)) continue;
    // The writer leaves none in a continuing part.
    for_each_by_loop_part(module, function, [&](Inst& inst, bool in_loop, bool in_continuing) {
      if (inst.op == Op::Unreachable && in_loop && !in_continuing) {
        turn_into_return(module, function, inst);
      }
    });
  }
}

void pass_variables_to_calls(Module& module) {
  // With physical addresses the call is valid already, and the callee may read past the part.
  if (module.declares(spv::Capability::Addresses)) return;
  constexpr auto kStorage = spv::StorageClass::Function;
  for (const Function& function : module.functions) {
    for (Id id : module.list(function.body)) {
      if (module.op(id) != Op::FunctionCall) continue;
      const FunctionDecl callee(module[module[id].callee()]);
      const Id* parameter = FunctionType(module[callee.signature()]).parameters().data();
      const Emitter before{module, id};
      const Emitter after{module, module.next(id)};
      for (const Id& argument : Call(module[id]).arguments()) {
        const Id wanted = *parameter++;
        const Id part = argument;
        const Id type = value_type(module, part);
        if (!is_access_chain(module.op(part)) || type != pointee(module, wanted) ||
            storage_class(module, wanted) != kStorage) {
          continue;
        }
        module.set(argument, module.append(function.variables,
                                           module.create(Op::Variable, wanted, {literal(kStorage)},
                                                         /*literals=*/0b01)));
        before(Op::Store, {}, {argument, before(Op::Load, type, {part})});
        after(Op::Store, {}, {part, after(Op::Load, type, {argument})});
      }
    }
  }
}

}  // namespace whittle::spirv
