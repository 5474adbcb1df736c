#include "sil/autodiff/pullbacks.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "sil/autodiff/differentiate.h"
#include "sil/autodiff/linearity.h"
#include "sil/autodiff/signature.h"
#include "sil/ir/control_flow.h"
#include "sil/ir/scan.h"
#include "sil/text/lines.h"

namespace whittle::sil::autodiff {
namespace {

/// Where a function's body begins in the source.
SourceLocation first_location(Function& function) {
  for (const Instruction* instruction : function.instructions()) {
    if (instruction->location) return instruction->location;
  }
  for (const Instruction* instruction : function.instructions()) {
    Function* callee = instruction->is_apply() ? instruction->direct_callee() : nullptr;
    if (callee && callee->has_body() && function.has("thunk")) return first_location(*callee);
  }
  return {};
}

/// `[parameters 0 2]` gives 0 and 2.
std::vector<size_t> parameter_indices(std::string_view header) {
  constexpr std::string_view kKey = "[parameters ";
  std::vector<size_t> indices;
  header = header.substr(std::min(header.find(kKey), header.size()));
  consume(header, kKey);
  while (!header.empty() && is_digit(header.front())) {
    const std::string digits(name_at(header, 0));
    indices.push_back(std::stoul(digits));
    consume(header, digits);
  }
  return indices;
}

Function* function_named_in(std::string_view code, const Module& module) {
  const size_t start = find_outside(code, "@");
  if (start == npos) return nullptr;
  return module.find_function(code.substr(start + 1, code.find(' ', start) - start - 1));
}

bool may_return_scalar(const Function& function) {
  const FunctionType& signature = function.signature();
  if (signature.results.size() != 1) return false;
  const Type type = signature.results.front().type;
  return is_scalar(type) || std::ranges::count(signature.generic_names, type.text()) > 0;
}

/// Whether a generic function, or generic code that it calls, uses an operator. Stand-ins are made
/// when all operators have been replaced, which is too late for an instance of it.
bool is_generic_host(Function& root) {
  std::vector<Function*> pending = {&root};
  for (std::set<const Function*> seen; !pending.empty();) {
    Function* function = pending.back();
    pending.pop_back();
    if (!function || !seen.insert(function).second) continue;
    if (is_placeholder(function->name)) return true;
    if (!function->has_body() || function->signature().generic_names.empty()) continue;
    for (const Instruction* reference : function->instructions()) {
      if (reference->is(Op::function_ref))
        pending.push_back(root.module().find_function(reference->symbol()));
    }
  }
  return false;
}

/// Follows a `Bool` to the branch on it, and makes that go one way.
void fold_branch(Instruction& question, bool answer) {
  for (const Use bit : std::vector(question.result()->uses())) {
    for (const Use branch : std::vector(bit.user->result()->uses())) {
      Builder::before(branch.user).br(branch.user->successors()[answer ? 0 : 1]);
      branch.user->erase();
    }
    bit.user->erase();
  }
  Instruction* reference = question.callee()->definition();
  question.erase();
  if (reference->result()->uses().empty()) reference->erase();
}

}  // namespace

Pullbacks::Pullbacks(Module& module, Leaves& leaves)
    : module_(module), leaves_(leaves), bridges_(module, leaves) {
  for (const Module::Item& item : module.items) {
    if (!item.function && item.text.find("sil_differentiability_witness") != npos)
      read_witnesses(item.text);
  }
}

void Pullbacks::read_witnesses(std::string_view text) {
  std::string_view header;
  for (Lines lines(text); lines.advance();) {
    std::string_view code = lines.code();
    if (code.starts_with("sil_")) header = code;
    if (!header.starts_with("sil_differentiability_witness") || !consume(code, "vjp:")) continue;
    const Function* original = function_named_in(header, module_);
    Function* function = function_named_in(code, module_);
    // swiftc wraps a hand-written function in a thunk, and one that it generates in none.
    if (!original || !function || !function->has("thunk")) continue;
    if (original->has("transparent")) {
      fail(first_location(*function),
           fmt::format("cannot use this derivative of '{}', whose calls swiftc has inlined; remove "
                       "it, or give it to a function of your own that makes the call",
                       original->display_name));
    }
    const bool is_linear = has_linear_pullback(*function);
    written_.emplace(original, HandWritten{function, parameter_indices(header), is_linear});
    if (!is_linear || !may_return_scalar(*original)) taped_.insert(original);
  }
}

bool Pullbacks::is_bound_to(const Function& function) const {
  return written_.contains(&function) || stubs_.contains(&function);
}

bool Pullbacks::awaits_stub(const Instruction& call) const {
  return written_.contains(call.direct_callee()) && !stubs_.contains(&call.function());
}

void Pullbacks::redirect_calls(Function& function) {
  if (written_.empty() || stubs_.contains(&function)) return;
  for (Instruction* old : function.instructions()) {
    if (!old->is_apply() || old->is(Op::partial_apply)) continue;
    const Function* stub = find_stub(*old);
    if (!stub) continue;
    Builder builder = Builder::before(old);
    old->result()->replace_all_uses_with(
        call(builder, *stub, {old->arguments().begin(), old->arguments().end()}));
    old->erase();
  }
}

Function* Pullbacks::find_stub(const Instruction& site) {
  const Function* original = site.direct_callee();
  if (!written_.contains(original)) return nullptr;
  Stub stub{original, site.substitutions()};
  std::string key;
  for (const Type type : stub.substitutions) key.append(type.text()) += ';';
  const auto [entry, is_new] = stubs_by_call_.try_emplace({original, key});
  if (!is_new) return entry->second;
  const FunctionType signature =
      concrete_signature(*original, stub.substitutions, leaves_.fields().conformances());
  const auto is_known = [](const Parameter& each) { return static_cast<bool>(each.type); };
  if (!std::ranges::all_of(signature.parameters, is_known) ||
      !std::ranges::all_of(signature.results, is_known) || signature.error || !site.is(Op::apply)) {
    if (candidates(stub, signature).empty()) return nullptr;
    refuse_hand_written(*original, site.location);
  }

  // A library's function needs no instance, and may have a rule, which a stub would only hide.
  if (is_library(*original) && candidates(stub, signature).empty()) return nullptr;

  Function* function = declare(module_, "stub", signature);
  function->display_name = original->display_name;
  const Values arguments = begin_body(*function);
  Builder builder = Builder::at_end(function->entry()).locate_at(&site);
  builder.emit("return %0", {call(builder, *original, arguments, stub.substitutions)});
  stubs_.emplace(function, std::move(stub));
  return entry->second = function;
}

std::vector<const HandWritten*> Pullbacks::candidates(const Stub& stub,
                                                      const FunctionType& signature) {
  std::vector<const HandWritten*> found;
  for (auto [each, end] = written_.equal_range(stub.original); each != end; ++each) {
    const HandWritten& written = each->second;
    const FunctionType own =
        concrete_signature(*written.function, stub.substitutions, leaves_.fields().conformances());
    const auto holds = [&](size_t index) {
      const Type type = signature.parameters[index].type;
      return type && own.parameters[index].type == type && bridges_.tangent_of(type);
    };
    if (std::ranges::all_of(written.parameters, holds)) found.push_back(&written);
  }
  return found;
}

Function& Pullbacks::stand_in(Function& callee, const std::vector<bool>& varies,
                              const SourceLocation& place) {
  const auto found = stubs_.find(&callee);
  if (found == stubs_.end()) return callee;
  Stub& stub = found->second;
  const FunctionType& signature = callee.signature();
  std::vector<size_t> varied;
  for (size_t index = 0; index < signature.parameters.size(); ++index) {
    if (varies[first_parameter(signature) + index]) varied.push_back(index);
  }
  // As in swiftc, the one with the fewest parameters is taken; and without any, the body.
  const HandWritten* best = nullptr;
  for (const HandWritten* each : candidates(stub, signature)) {
    const bool is_smaller = !best || each->parameters.size() < best->parameters.size();
    if (is_smaller && std::ranges::includes(each->parameters, varied)) best = each;
  }
  if (!best || varied.empty()) return callee;
  if (is_generic_host(*best->function)) {
    fail(place, fmt::format("cannot use the hand-written derivative of '{}', which is generic and "
                            "calls a differential operator",
                            callee.display_name));
  }
  Function*& function = stub.stand_ins[best->function];
  if (!function)
    function = &make_stand_in(*best, callee, stub.substitutions, leaves_, bridges_, place);
  return *function;
}

void Pullbacks::choose_modes() {
  for (Function* function : module_.functions()) {
    if (!function->has_body() || is_library(*function)) continue;
    bool has_changed = false;
    for (Instruction* site : function->instructions()) {
      const Function* callee =
          site->is(Op::apply) && !site->is_erased() ? site->direct_callee() : nullptr;
      if (!callee || !callee->name.starts_with("whittle_needs_tape_")) continue;
      fold_branch(*site, !taped_.empty() && may_need_tape(site->arguments().front()));
      has_changed = true;
    }
    if (has_changed) remove_unreachable_blocks(*function);
  }
}

/// Errs toward yes, which only costs time.
bool Pullbacks::may_need_tape(Value* closure) const {
  const auto is_closure = [](const Value* value) { return value->type.function() != nullptr; };
  std::vector<Function*> pending;
  for (Values values = {closure}; !values.empty();) {
    const Instruction* source = values.back()->definition();
    values.pop_back();
    if (!source || source->is(Op::apply) || source->is(Op::load) || source->is(Op::load_borrow))
      return true;
    if (source->is(Op::function_ref)) pending.push_back(module_.find_function(source->symbol()));
    std::ranges::copy_if(source->operands(), std::back_inserter(values), is_closure);
  }
  for (std::set<const Function*> seen; !pending.empty();) {
    Function* function = pending.back();
    pending.pop_back();
    if (taped_.contains(function)) return true;
    if (!function || !function->has_body() || is_library(*function) ||
        !seen.insert(function).second) {
      continue;
    }
    for (const Instruction* instruction : function->instructions()) {
      const bool loads_closure = (instruction->is(Op::load) || instruction->is(Op::load_borrow)) &&
                                 is_closure(instruction->result());
      if (loads_closure || instruction->is(Op::witness_method) || instruction->is(Op::class_method))
        return true;
      if (instruction->is(Op::function_ref))
        pending.push_back(module_.find_function(instruction->symbol()));
    }
  }
  return false;
}

}  // namespace whittle::sil::autodiff
