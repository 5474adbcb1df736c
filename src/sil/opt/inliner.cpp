#include "sil/opt/inliner.h"

#include <algorithm>
#include <unordered_set>

#include "sil/ir/control_flow.h"
#include "sil/ir/scan.h"
#include "sil/opt/cfg_cleanup.h"
#include "sil/opt/release_timing.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/inference.h"
#include "sil/ownership/operand_use.h"
#include "sil/text/builder.h"

namespace whittle::sil {
namespace {

/// In instructions that become machine code: enough for accessors and small helpers.
constexpr size_t kMaxCalleeCost = 12;

constexpr size_t kMaxCallerSize = 20000;

bool is_serialized(const Function& function) {
  return function.has("serialized") || function.has("serialized_for_package");
}

/// Whether the text depends on the function that it stands in.
bool is_context_bound(std::string_view text) {
  return text.find("@opened") != npos || text.find("@dynamic_self") != npos ||
         text.find("@pack_element") != npos;
}

bool has_movable_body(Function& callee) {
  size_t returns = 0;
  for (const Instruction* instruction : callee.instructions()) {
    returns += instruction->is(Op::return_);
    const bool is_bound = std::ranges::any_of(instruction->types, is_context_bound, &Type::text);
    // A stack allocation of dynamic size is freed by the function's return.
    if (is_bound || is_context_bound(instruction->syntax) || instruction->is(Op::throw_addr) ||
        (instruction->is(Op::builtin) && allocates_stack(*instruction))) {
      return false;
    }
  }
  return returns == 1;
}

class Cloner {
 public:
  Cloner(Instruction& call, Function& callee)
      : call_(call), caller_(call.function()), callee_(callee), values_(callee.value_id_limit()) {}

  void run() {
    bind_arguments();
    Block* start = call_.block();
    if (call_.is(Op::apply)) continuation_ = start->split_before(call_.next());
    const auto order = callee_.control_flow().reverse_postorder();
    blocks_.resize(callee_.block_id_limit());
    for (const Block* block : order) {
      blocks_[block->id] = caller_.add_block();
      if (!block->is_entry()) clone_arguments(*block);
    }
    for (const Block* block : order) {
      for (const Instruction* instruction : *block) clone(*instruction, blocks_[block->id]);
    }
    Builder::before(&call_).br(blocks_.front());
    call_.erase();
  }

 private:
  void bind_arguments() {
    Builder builder = Builder::before(&call_);
    for (const Value* parameter : callee_.entry()->arguments()) {
      Value* argument = call_.arguments()[parameter->index()];
      const bool is_variable = is_lexical(parameter) && !is_released_silently(parameter);
      if (parameter->ownership == Ownership::Guaranteed) {
        argument = builder.value(is_variable ? "begin_borrow [lexical] %0" : "begin_borrow %0",
                                 {argument});
        scopes_.push_back(argument);
      } else if (parameter->ownership == Ownership::Owned) {
        argument =
            builder.value(is_variable ? "move_value [lexical] %0" : "move_value %0", {argument});
      }
      if (parameter->ownership != Ownership::None) {
        argument->type = parameter->type;
        argument->type_is_exact = true;
      }
      values_[parameter->id] = argument;
    }
  }

  void clone_arguments(const Block& block) {
    for (const Value* argument : block.arguments()) {
      Value* copy = blocks_[block.id]->add_argument(argument->type, argument->ownership);
      copy->is_reborrow = argument->is_reborrow;
      copy->flags = argument->flags;
      values_[argument->id] = copy;
    }
  }

  void clone(const Instruction& original, Block* block) {
    // The callee's variables would clash with the caller's, having no scope of their own.
    if (original.is(Op::debug_value)) return;
    std::vector<Value*> operands;
    for (const Value* operand : original.operands()) {
      operands.push_back(operand->is_undef() ? caller_.undef(operand->type) : values_[operand->id]);
    }
    Builder builder = Builder::at_end(block);
    builder.locate_at(&call_);
    if (is_function_exit(original)) {
      leave(builder, operands.front(), original.is(Op::throw_));
      return;
    }
    std::vector<Block*> successors;
    for (const Block* successor : original.successors())
      successors.push_back(blocks_[successor->id]);
    Instruction* copy = builder.clone(original, operands, successors);
    if (original.is(Op::alloc_stack) || original.is(Op::alloc_box)) {
      copy->syntax = copy->syntax.substr(0, 1);
      copy->types.resize(1);
    }
    for (const Value* result : original.results())
      values_[result->id] = copy->results()[result->index()];
  }

  void leave(Builder& builder, Value* result, bool is_error) {
    for (Value* scope : scopes_) builder.end_borrow(scope);
    if (continuation_) {
      call_.result()->replace_all_uses_with(result);
      builder.br(continuation_);
    } else {
      builder.br(call_.successors()[is_error ? 1 : 0], {result});
    }
  }

  Instruction& call_;
  Function& caller_;
  Function& callee_;
  std::vector<Value*> values_;  ///< By the callee's value.
  std::vector<Block*> blocks_;  ///< By the callee's block.
  std::vector<Value*> scopes_;
  Block* continuation_ = nullptr;
};

/// Whether the callee is small, and whatever copies it brings along are likely to go.
bool pays_to_inline(const Instruction& call, Function& callee) {
  const bool is_special = std::ranges::any_of(callee.attributes, [](std::string_view attribute) {
    return attribute == "noinline" || attribute == "lazy_getter" || attribute == "Onone" ||
           attribute.starts_with("_semantics") || attribute.starts_with("global_init");
  });
  if (is_special || callee.instruction_id_limit() > kMaxInlinedSize) return false;
  size_t cost = 0;
  for (const Instruction* instruction : callee.instructions()) {
    const Effect effect = effect_of(*instruction);
    cost += effect >= Effect::Write || effect == Effect::Read || instruction->is(Op::builtin);
    if (!is_copy(*instruction)) continue;
    // A copy that is returned can become a borrow, if the caller only looks at it.
    const bool is_returned = instruction->is(Op::copy_value) &&
                             instruction->result()->uses().size() == 1 &&
                             instruction->result()->uses().front().user->is(Op::return_);
    if (!is_returned || !call.is(Op::apply)) return false;
    for (const Use end : find_dependents(call.result()).ends) {
      if (!end.user->is(Op::destroy_value)) return false;
    }
  }
  return cost <= kMaxCalleeCost || callee.has("always_inline");
}

/// Whether all the bodies that the function calls directly are in ownership SSA. If they are not,
/// inlining only some of them would depend on the order of lowering, so none is inlined.
bool calls_only_ossa(Function& function) {
  return std::ranges::none_of(function.instructions(), [](const Instruction* call) {
    const Function* callee = call->is_apply() ? call->direct_callee() : nullptr;
    return callee && callee->has_body() && !callee->is_ossa();
  });
}

std::vector<Instruction*> direct_calls(Function& function) {
  std::vector<Instruction*> calls = function.instructions();
  std::erase_if(calls, [](const Instruction* call) {
    return !(call->is(Op::apply) || call->is(Op::try_apply)) || !call->direct_callee();
  });
  return calls;
}

/// Each function after those that it calls, but for cycles.
std::vector<Function*> callees_first(const Module& module) {
  std::vector<Function*> order;
  std::unordered_set<const Function*> seen;
  std::vector<std::pair<Function*, bool>> stack;
  for (Function* root : module.functions()) {
    stack.emplace_back(root, false);
    while (!stack.empty()) {
      const auto [function, is_finished] = stack.back();
      stack.pop_back();
      if (is_finished) order.push_back(function);
      if (is_finished || !seen.insert(function).second) continue;
      stack.emplace_back(function, true);
      for (const Instruction* call : direct_calls(*function))
        stack.emplace_back(call->direct_callee(), false);
    }
  }
  return order;
}

}  // namespace

bool may_reference(const Function& caller, const Function& callee) {
  if (callee.has("dynamically_replacable")) return false;
  return !is_serialized(caller) || callee.linkage.empty() || callee.linkage == "public" ||
         callee.linkage == "public_external" || is_serialized(callee);
}

bool can_inline(const Instruction& call) {
  return call.direct_callee() && can_inline(call, *call.direct_callee());
}

bool can_inline(const Instruction& call, Function& body) {
  Function* callee = &body;
  const Function& caller = call.function();
  if (callee == &caller || !callee->has_body() || callee->is_ossa() != caller.is_ossa() ||
      (is_serialized(caller) && !is_serialized(*callee))) {
    return false;
  }
  const FunctionType& type = callee->signature();
  if (!type.generic_names.empty() || type.has("@async") || type.has("@convention(c)") ||
      find_outside(callee->type.text(), "@substituted") != npos ||
      type.arguments.size() != call.arguments().size() ||
      type.error.has_value() != call.is(Op::try_apply)) {
    return false;
  }
  const auto is_unowned = [](const Value* value) { return value->ownership == Ownership::Unowned; };
  const bool has_plain_successors = std::ranges::all_of(call.successors(), [&](const Block* block) {
    return block->single_predecessor() && block->arguments().size() == 1 &&
           !is_unowned(block->arguments()[0]);
  });
  return has_plain_successors && std::ranges::none_of(call.operands(), is_unowned) &&
         std::ranges::none_of(call.results(), is_unowned) &&
         std::ranges::none_of(callee->entry()->arguments(), is_unowned) &&
         has_movable_body(*callee);
}

void inline_call(Instruction& call, Function& body) { Cloner(call, body).run(); }

void inline_call(Instruction& call) { Cloner(call, *call.direct_callee()).run(); }

void inline_small_functions(Module& module, const PassOptions& options) {
  for (Function* caller : callees_first(module)) {
    if (!is_optimizable(*caller) || !calls_only_ossa(*caller)) continue;
    const uint64_t revision = caller->revision();
    std::vector<Instruction*> calls = direct_calls(*caller);
    // From the end, each split moves only what lies before the previous call.
    std::ranges::reverse(calls);
    for (Instruction* call : calls) {
      Function& callee = *call->direct_callee();
      if (caller->instruction_id_limit() > kMaxCallerSize) break;
      if (!callee.has_body() || !pays_to_inline(*call, callee) || !can_inline(*call)) continue;
      inline_call(*call);
      options.checkpoint(*caller, "inlining @" + std::string(callee.name));
    }
    if (caller->revision() == revision) continue;
    clean_up_control_flow(*caller);
    infer_types_and_ownership(*caller);
  }
}

}  // namespace whittle::sil
