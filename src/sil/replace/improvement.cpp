#include "sil/replace/improvement.h"

#include <algorithm>
#include <tuple>

#include "sil/autodiff/differentiate.h"
#include "sil/ir/symbols.h"

#include "sil/driver/commands.h"
#include "sil/opt/sole_owner.h"
#include "sil/text/parser.h"
#include "sil/text/printer.h"

namespace whittle::sil {
namespace {

void run_pass_named(std::string_view name, Module& module, const PassOptions& options) {
  run_passes(module, {&*std::ranges::find(all_passes(), name, &Pass::name)}, options);
}

void make_opaque(Function& function, std::string reason) {
  function.opaque_reason = std::move(reason);
  function.clear_body();
}

/// The others are the libraries' code, of which a module gets its own copies.
bool comes_from_sources(const Function& function, std::string_view module) {
  if (function.linkage.ends_with("_external")) return false;
  if (!function.has_body() && function.opaque_reason.empty()) return false;
  return function.linkage != "shared" || function.has("reabstraction_thunk") ||
         defining_module(function.name) == module;
}

/// Whether the symbol leads straight to the body, which may then be swapped for another.
bool is_replaceable(const Function& function) {
  return std::ranges::none_of(function.attributes, [](std::string_view attribute) {
    return attribute.starts_with("dynamic") || attribute.starts_with("distributed") ||
           attribute.starts_with("section ") || attribute.starts_with("asmname ");
  });
}

SourceLocation first_location(Function& function) {
  if (!function.has_body()) return {};
  for (const Instruction* instruction : function.instructions()) {
    if (instruction->location) return instruction->location;
  }
  return {};
}

}  // namespace

Improvement::Improvement(const std::string& text, std::string_view module_name,
                         const PassOptions& options)
    : text_(text),
      module_name_(module_name),
      options_(options),
      original_(parse()),
      improved_(parse()) {
  for (const Function* function : original_->functions()) {
    if (!comes_from_sources(*function, module_name_)) continue;
    own_.emplace(function->name);
    if (!function->opaque_reason.empty())
      excluded_.emplace(function->name, "Whittle cannot read its SIL: " + function->opaque_reason);
  }
  run_pass_named("differentiate", *improved_, options_);
  required_ = changed_functions();
}

std::unique_ptr<Module> Improvement::parse() const {
  auto module = parse_module(text_, std::string(module_name_) + ".sil");
  leave_misread_functions(*module);
  return module;
}

Names Improvement::changed_functions() const {
  Names changed;
  for (const Function* function : improved_->functions()) {
    if (function->has_body() && function->revision() != 0 && own_.contains(function->name))
      changed.emplace(function->name);
  }
  return changed;
}

bool Improvement::has_gain_over_optimizer() const {
  return !required_.empty() || !remove_second_owners(*parse(), options_).empty();
}

void Improvement::forget(const std::string& function) {
  own_.erase(function);
  if (Function* improved = improved_->find_function(function))
    make_opaque(*improved, "it has no code");
}

Causes Improvement::exclude(const Causes& causes) {
  excluded_.insert(causes.begin(), causes.end());
  // A derivative's instructions have the places of those that they were copied from.
  using Site = std::tuple<Op, std::string_view, uint32_t, uint32_t>;
  const auto site_of = [](const Instruction* at) {
    return Site(at->op, at->location.file, at->location.line, at->location.column);
  };
  const auto names_declaration = [](const Instruction* at) {
    return at->location && (at->is_apply() || !at->member().empty() || at->is(Op::metatype));
  };
  std::map<Site, std::string_view> doubtful;
  for (const auto& [name, cause] : causes) {
    for (const Instruction* instruction : original_->find_function(name)->instructions()) {
      if (names_declaration(instruction)) doubtful.emplace(site_of(instruction), name);
    }
  }
  Causes lost;
  for (const std::string& name : callees_of(required_, true)) {
    for (const Instruction* instruction : improved_->find_function(name)->instructions()) {
      if (const auto source = doubtful.find(site_of(instruction)); source != doubtful.end())
        lost.insert(*causes.find(source->second));
    }
  }
  for (const auto& [name, cause] : causes) {
    if (required_.contains(name)) lost.emplace(name, cause);
    if (Function* function = improved_->find_function(name)) make_opaque(*function, cause);
  }
  return lost;
}

/// The functions that these lead to, without them.
Names Improvement::callees_of(const Names& functions, bool only_new) const {
  Names callees;
  std::vector<std::string> pending(functions.begin(), functions.end());
  while (!pending.empty()) {
    Function& caller = *improved_->find_function(pending.back());
    pending.pop_back();
    for (const std::string& symbol : symbols_named_by(caller)) {
      const Function* callee = improved_->find_function(symbol);
      if (!callee || !callee->has_body() || functions.contains(symbol)) continue;
      // How a global is initialized is settled by the compilation of the sources.
      const bool may_carry = !only_new && own_.contains(symbol) && is_replaceable(*callee) &&
                             !callee->has("global_init") && !callee->has("global_init_once_fn");
      const bool is_new = !original_->find_function(symbol);
      if ((is_new || may_carry) && callees.insert(symbol).second) pending.push_back(symbol);
    }
  }
  return callees;
}

/// swiftc copies a closure, or a function that is generic or takes one, for the sake of a caller.
/// That copy would have the old body, so the caller has to be compiled with the new one.
void Improvement::add_callers_that_would_copy(Names& functions) const {
  const auto would_be_copied = [&](const Instruction& reference) {
    const FunctionType& type = *reference.types.back().function();
    const auto is_closure = [](const Parameter& parameter) { return parameter.type.function(); };
    const auto is_call = [](Use use) { return use.user->is(Op::apply) && use.index == 0; };
    return !type.generic_names.empty() || std::ranges::any_of(type.parameters, is_closure) ||
           !std::ranges::all_of(reference.result()->uses(), is_call);
  };
  for (size_t before = 0; before != functions.size();) {
    before = functions.size();
    for (Function* caller : improved_->functions()) {
      if (!caller->has_body() || !own_.contains(caller->name) || !is_replaceable(*caller)) continue;
      for (const Instruction* reference : caller->instructions()) {
        if (reference->is(Op::function_ref) && functions.contains(reference->symbol()) &&
            would_be_copied(*reference)) {
          functions.emplace(caller->name);
        }
      }
    }
  }
}

PatchContents Improvement::optimize(bool is_optimizing) {
  PatchContents contents = {.exported = required_, .has_prespecializations = !is_optimizing};
  if (is_optimizing) {
    add_callers_that_would_copy(contents.exported);
    for (const Function* function : remove_second_owners(*improved_, options_)) {
      if (own_.contains(function->name)) contents.exported.emplace(function->name);
    }
    // swiftc sees all subclasses only when it compiles the sources.
    run_pass_named("devirtualize", *improved_, options_);
  } else {
    run_passes(*improved_, default_pipeline(Stage::Canonical), options_);
    contents.exported = changed_functions();
  }
  std::erase_if(contents.exported, [&](const std::string& name) {
    const Function* function = improved_->find_function(name);
    if (function && !is_replaceable(*function))
      excluded_.emplace(name, "its symbol is not that of its body, or may be bound to another");
    return !function || !is_replaceable(*function);
  });
  contents.carried = callees_of(contents.exported, !is_optimizing);
  return contents;
}

KeptFunction Improvement::describe(std::string_view symbol, const std::string& cause) const {
  Function* function = original_->find_function(symbol);
  if (!function) function = improved_->find_function(symbol);
  const SourceLocation location = first_location(*function);
  return {std::string(readable_name(*function)), location ? location.to_string() : "", cause};
}

void Improvement::fill(ModuleReport& report, const Names& put_in, const Causes& late) const {
  report.functions = own_.size();
  for (const std::string& name : own_) {
    const Causes& causes = late.contains(name) ? late : excluded_;
    if (put_in.contains(name)) {
      report.replaced.push_back(describe(name, "").name);
    } else if (const auto cause = causes.find(name); cause != causes.end()) {
      report.kept.push_back(describe(name, cause->second));
    }
  }
}

}  // namespace whittle::sil
