// How a walk follows a call, and what it assumes of one that it does not follow.

#include <algorithm>

#include "sil/lint/walk/library.h"
#include "sil/lint/walk/walk.h"

namespace whittle::sil::lint {
namespace {

constexpr size_t kDeepestCall = 10;

bool is_inout(Convention convention) {
  return convention == Convention::Inout || convention == Convention::InoutAliasable;
}

std::vector<Term*> with_captures(std::vector<Term*> arguments, const Term* closure) {
  for (const Part& capture : closure->cells) arguments.push_back(capture.term);
  return arguments;
}

bool fits(const Function* function, std::span<Term* const> arguments) {
  return function && function->signature().arguments.size() == arguments.size();
}

}  // namespace

bool Walk::should_follow(const Function& function) {
  if (!function.has_body()) return false;
  const std::optional<size_t> step = frame_->leg.step;
  if (step && *step < goal_.calls.size() && goal_.calls[*step] == heap_.here.instruction)
    return true;
  size_t depth = 0;
  // A thunk may be on the stack for two closures, but nothing else recurs to any purpose.
  size_t allowed = function.has("reabstraction_thunk") ? 2 : 0;
  for (const Frame* frame = frame_; frame; frame = frame->parent, ++depth) {
    if (frame->function == &function && allowed-- == 0) return false;
  }
  return depth < kDeepestCall && !navigator_.is_in_a_hurry();
}

Outcome Walk::apply(const Instruction& instruction) {
  const Term* callee = term(instruction.callee());
  const FunctionType& type = instruction.callee_type();
  std::vector<Term*> arguments;
  for (const Value* argument : instruction.arguments()) {
    const bool is_address = is_indirect(type.arguments[arguments.size()].convention);
    arguments.push_back(is_address ? address(argument) : term(argument));
  }
  const Function* function = callee->function;
  if (!function) return call_unseen(type, arguments, false);

  const FunctionFacts& facts = program_.facts(*function);
  if (!facts.library_name.empty() && instruction.callee()->defined_by(Op::function_ref)) {
    const LibraryCall library_call{instruction, facts.library_name, arguments,
                                   facts.is_specialized && function->has_body()};
    if (std::optional<Outcome> outcome = model_library_call(*this, library_call)) return *outcome;
  }
  if (has_ownership_ && !copies_.empty() && !copies_.back().setter && !arguments.empty() &&
      facts.is_own && function->display_name.ends_with(".setter")) {
    const Term* assigned =
        is_indirect(type.arguments[0].convention) ? heap_.load(arguments[0]) : arguments[0];
    if (holds(assigned, copies_.back().copy)) copies_.back().setter = function;
  }
  const std::vector<Term*> all = with_captures(arguments, callee);
  const bool matters = facts.library_name.empty() || library_call_has_effect(*function);
  if (matters && fits(function, all) && should_follow(*function)) return call(*function, all);
  return call_unseen(type, arguments, !facts.library_name.empty());
}

Outcome Walk::call(const Function& function, std::span<Term* const> arguments) {
  std::unique_ptr<Frame> frame = new_frame(function, arguments);
  Outcome outcome = run_from(*frame, function.entry());
  if (frame->resumption) just_suspended_ = std::move(frame);
  return outcome;
}

Outcome Walk::call_unseen(const FunctionType& type, std::span<Term* const> arguments,
                          bool is_library) {
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Parameter& parameter = type.arguments[index];
    Term* argument = arguments[index];
    if (parameter.convention == Convention::Out) {
      heap_.store(argument, heap_.unknown());
      continue;
    }
    const bool is_address =
        is_indirect(parameter.convention) && argument->kind == Term::Kind::Address;
    Term* value = is_address ? heap_.load(argument) : argument;
    const FunctionType* closure_type = parameter.type.function();
    // A closure that cannot escape is there to be called, as by `withLock`.
    if (closure_type && value->function && closure_type->has("@noescape")) {
      Term* result = call_closure(value, *closure_type, nullptr);
      const bool passes_it_on = result && type.arguments[0].convention == Convention::Out &&
                                type.results[0].type.text().starts_with("τ_");
      if (passes_it_on) heap_.store(arguments[0], result);
    }

    if (is_inout(parameter.convention)) {
      Term* changed = heap_.unknown();
      changed->lineage.made_at = value->lineage.made_at;
      heap_.assign(argument, changed);
    } else if (is_consuming(parameter.convention)) {
      heap_.release(value);
    } else if (!is_library && !value->function && !count_of(value)) {
      // The callee may replace what an object holds, and so drop an owner.
      heap_.forget_cells(value, [](const Key& key) { return key.kind == Key::Kind::Field; });
    }
  }
  return {};
}

Term* Walk::call_closure(Term* closure, const FunctionType& type, Term* state) {
  std::vector<Term*> arguments;
  const size_t first_parameter = type.arguments.size() - type.parameters.size();
  for (const Parameter& parameter : type.arguments) {
    if (state && arguments.size() == first_parameter) {
      arguments.push_back(is_indirect(parameter.convention) ? state : heap_.load(state));
    } else {
      arguments.push_back(is_indirect(parameter.convention) ? heap_.slot() : heap_.unknown());
    }
  }
  const std::vector<Term*> all = with_captures(arguments, closure);
  const Outcome outcome = fits(closure->function, all) && should_follow(*closure->function)
                              ? call(*closure->function, all)
                              : call_unseen(type, arguments, false);
  const bool is_result_indirect = !type.results.empty() && is_indirect(type.results[0].convention);
  return is_result_indirect ? heap_.load(arguments.front()) : outcome.value;
}

void Walk::begin_coroutine(const Instruction& instruction) {
  just_suspended_.reset();
  const Outcome outcome = apply(instruction);
  const size_t token = instruction.callee_type().yields.size();
  for (const Value* result : instruction.results()) {
    const size_t index = result->index();
    define(result, index < outcome.yields.size() ? outcome.yields[index] : heap_.unknown());
    if (index == token) coroutines_[term(result)] = std::move(just_suspended_);
  }
}

void Walk::end_coroutine(const Instruction& instruction) {
  const auto suspended = coroutines_.extract(term(instruction.operand()));
  if (!suspended || !suspended.mapped()) return;
  Frame& frame = *suspended.mapped();
  frame.leg = navigator_.enter_function(*frame.function, &frame_->leg, nullptr);
  run_from(frame, frame.resumption);
}

}  // namespace whittle::sil::lint
