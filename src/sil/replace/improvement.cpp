#include "sil/replace/improvement.h"

#include <algorithm>
#include <tuple>

#include "core/loops.h"
#include "sil/ir/control_flow.h"
#include "sil/ir/scan.h"
#include "sil/ir/symbols.h"

#include "sil/driver/commands.h"
#include "sil/opt/inliner.h"
#include "sil/opt/sole_owner.h"
#include "sil/replace/misreading.h"
#include "sil/replace/payoff.h"
#include "sil/replace/witness_tables.h"
#include "sil/text/parser.h"
#include "sil/text/printer.h"

namespace whittle::sil {
namespace {

void run_pass_named(std::string_view name, Module& module, const PassOptions& options) {
  run_passes(module, {&*std::ranges::find(all_passes(), name, &Pass::name)}, options);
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

bool is_box(const Parameter& parameter) { return parameter.type.text().find('{') != npos; }

/// Whether a pass may inline the function, or copy it as a closure whose variables move.
bool may_be_merged_in(const Function& callee) {
  return (callee.signature().generic_names.empty() &&
          callee.instruction_id_limit() <= kMaxInlinedSize) ||
         std::ranges::any_of(callee.signature().parameters, is_box);
}

/// For `struct A<T> { func f<T>() }` the signature has `<T><T1>`, and the body calls both `T`.
bool has_shadowed_parameter(const Function& function) {
  const std::vector<std::string_view>& names = function.signature().generic_names;
  return function.type.text().find("><") != npos &&
         std::ranges::any_of(names, [&](std::string_view name) {
           const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
           return stem != name && std::ranges::count(names, stem) > 0;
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

Improvement::Improvement(const std::string& text, const FrontendJob& job,
                         const PassOptions& options)
    : text_(text), job_(job), options_(options), original_(parse()), improved_(parse()) {
  if (job_.is_optimizing()) witness_tables_ = readable_witness_tables(*original_);
  run_pass_named("differentiate", *improved_, options_);
  for (const Function* function : original_->functions()) {
    if (!comes_from_sources(*function, job_.module_name())) continue;
    own_.emplace(function->name);
    const Function* improved = improved_->find_function(function->name);
    if (!function->opaque_reason.empty()) {
      excluded_.emplace(function->name, "Whittle cannot read its SIL: " + function->opaque_reason);
    } else if (improved && improved->revision() != 0) {
      required_.emplace(function->name);
    }
  }
}

std::unique_ptr<Module> Improvement::parse() const {
  auto module = parse_module(text_, job_.module_name() + ".sil");
  leave_misread_functions(*module);
  return module;
}

void Improvement::keep_only_compiled(const LlvmModule& reference) {
  std::erase_if(own_, [&](const std::string& name) {
    const LlvmSymbol* compiled = reference.find(name);
    return !compiled || !compiled->is_defined;
  });
  std::erase_if(required_, [&](const std::string& name) { return !own_.contains(name); });
}

Names Improvement::find_candidates() {
  Names candidates = own_;
  if (required_.empty()) {
    const std::unique_ptr<Module> trial = parse();
    const Names sole_owners = make_owners_sole(*trial);
    candidates = run_other_passes(*trial, sole_owners);
    if (candidates.empty()) return {};
    const std::unique_ptr<Module> direct = parse();
    run_pass_named("devirtualize", *direct, options_);
    const auto is_drawn_on = [&](const Function& callee) {
      return own_.contains(callee.name) && may_be_merged_in(callee);
    };
    candidates.merge(job_.is_optimizing() ? optimized_with(*direct, candidates)
                                          : callees_of(*direct, candidates, is_drawn_on));
    // The pass that removes second owners may copy any callee.
    candidates.merge(optimized_with(*direct, sole_owners));
  }
  for (const std::string& name : candidates) {
    Function& function = *original_->find_function(name);
    if (!function.has_body()) continue;
    if (names_local_type(name) || std::ranges::any_of(symbols_named_by(function), names_local_type))
      excluded_.emplace(name, "it uses a local type, which SIL text cannot name");
    if (has_shadowed_parameter(function))
      excluded_.emplace(name,
                        "one of its generic parameters hides another, which SIL text cannot name");
  }
  std::erase_if(candidates, [&](const std::string& name) { return excluded_.contains(name); });
  return candidates;
}

Names Improvement::make_owners_sole(Module& module) const {
  Names changed;
  for (const Function* function : remove_second_owners(module, options_)) {
    if (own_.contains(function->name)) changed.emplace(function->name);
  }
  return changed;
}

/// Returns the functions that are worth replacing, among which are those that it is given.
Names Improvement::run_other_passes(Module& module, Names worthwhile) const {
  if (job_.is_optimizing()) {
    // swiftc sees all subclasses only when it compiles the sources.
    run_pass_named("devirtualize", module, options_);
    add_callers_that_would_copy(module, worthwhile);
    return worthwhile;
  }
  run_passes(module, default_pipeline(Stage::Canonical), options_);
  for (Function* function : module.functions()) {
    if (function->revision() != 0 && function->has_body() && own_.contains(function->name) &&
        pays_to_replace(*original_->find_function(function->name), *function)) {
      worthwhile.emplace(function->name);
    }
  }
  std::erase_if(worthwhile, [&](const std::string& name) { return !module.find_function(name); });
  return worthwhile;
}

Causes Improvement::restrict_to(const Names& candidates, const Causes& misread) {
  excluded_.insert(misread.begin(), misread.end());
  Causes lost = find_lost_derivatives();
  const auto hide = [&](std::string_view name) {
    Function* function = improved_->find_function(name);
    if (!function) return;
    function->opaque_reason = "it is left to swiftc";
    function->clear_body();
  };
  for (const auto& [name, cause] : excluded_) hide(name);
  // This pass also looks into functions that it copies nothing from, such as getters.
  sole_owners_ = make_owners_sole(*improved_);
  std::erase_if(sole_owners_, [&](const std::string& name) { return !candidates.contains(name); });
  for (const Function* function : original_->functions()) {
    if (comes_from_sources(*function, job_.module_name()) && !candidates.contains(function->name))
      hide(function->name);
  }
  return lost;
}

/// A derivative's instructions have the places of those that they were copied from.
Causes Improvement::find_lost_derivatives() const {
  using Site = std::tuple<Op, std::string_view, uint32_t, uint32_t>;
  const auto site_of = [](const Instruction* at) {
    return Site(at->op, at->location.file, at->location.line, at->location.column);
  };
  Causes lost;
  for (const std::string& name : required_) {
    const Function& host = *original_->find_function(name);
    const bool is_copied_by_clients =
        host.has("serialized") &&
        (job_.is_optimizing() || host.linkage == "non_abi" || host.has("transparent"));
    if (is_copied_by_clients && !original_->find_function("main") && host.linkage != "shared")
      lost.emplace(name,
                   "it is inlinable, so other modules would compile it without its derivative");
  }
  std::map<Site, std::string_view> doubtful;
  for (const auto& [name, cause] : excluded_) {
    if (required_.contains(name)) lost.emplace(name, cause);
    Function& function = *original_->find_function(name);
    // An instance of a witness is an ordinary function, without a witness's hidden parameters.
    const bool is_witness = function.type.text().find("witness_method") != std::string_view::npos;
    if (!function.has_body() || (is_witness && cause == kOtherParameters)) continue;
    for (const Instruction* at : function.instructions()) {
      if (at->location && (at->is_apply() || !at->member().empty() || at->is(Op::metatype)))
        doubtful.emplace(site_of(at), name);
    }
  }
  for (const std::string& name : made_for(required_)) {
    for (const Instruction* instruction : improved_->find_function(name)->instructions()) {
      if (const auto source = doubtful.find(site_of(instruction)); source != doubtful.end())
        lost.insert(*excluded_.find(source->second));
    }
  }
  return lost;
}

/// The functions that the passes have added, as far as these use them.
Names Improvement::made_for(const Names& functions) const {
  return callees_of(*improved_, functions,
                    [&](const Function& callee) { return !original_->find_function(callee.name); });
}

/// What swiftc's optimizer must see to do as well on these functions as it does on the sources.
Names Improvement::optimized_with(const Module& module, const Names& functions) const {
  const auto is_carried = [&](const Function& callee) {
    if (!original_->find_function(callee.name)) return true;
    // How a global is initialized is settled by the compilation of the sources.
    return own_.contains(callee.name) && is_replaceable(callee) && !callee.has("global_init") &&
           !callee.has("global_init_once_fn");
  };
  Names all = functions;
  for (size_t before = 0; before != all.size();) {
    all.merge(callees_of(module, all, is_carried));
    before = all.size();
    for (const std::string& name : witnesses_for(*original_, witness_tables_, all)) {
      const Function* witness = module.find_function(name);
      if (witness && witness->has_body() && is_carried(*witness)) all.insert(name);
    }
  }
  std::erase_if(all, [&](const std::string& name) { return functions.contains(name); });
  return all;
}

/// swiftc copies a function for the sake of a caller if it is small, generic, a closure, or takes
/// one. That copy would have the old body, so the caller has to be compiled with the new one.
void Improvement::add_callers_that_would_copy(const Module& module, Names& functions) const {
  const auto would_be_copied = [&](const Instruction& reference) {
    const FunctionType& type = *reference.types.back().function();
    const auto is_closure = [](const Parameter& parameter) {
      return parameter.type.function() || is_box(parameter);
    };
    const auto is_call = [](Use use) {
      return use.index == 0 && use.user->is_apply() && !use.user->is(Op::partial_apply);
    };
    return may_be_inlined(reference.symbol()) || !type.generic_names.empty() ||
           std::ranges::any_of(type.parameters, is_closure) ||
           !std::ranges::all_of(reference.result()->uses(), is_call);
  };
  for (size_t before = 0; before != functions.size();) {
    before = functions.size();
    for (Function* caller : module.functions()) {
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

bool Improvement::may_be_inlined(std::string_view symbol) const {
  Function* function = original_->find_function(symbol);
  if (!function || !function->has_body() || function->has("noinline") || required_.contains(symbol))
    return false;
  const core::Loops loops(function->control_flow().graph());
  return function->instruction_id_limit() <= kMaxInlinedSize &&
         std::ranges::none_of(function->blocks(),
                              [&](const Block* block) { return loops.is_header(block->id); });
}

PatchContents Improvement::make_patch() {
  const bool is_optimizing = job_.is_optimizing();
  Names changed = sole_owners_;
  changed.insert(required_.begin(), required_.end());
  PatchContents contents = {.exported = run_other_passes(*improved_, changed),
                            .has_prespecializations = !is_optimizing};
  for (const auto& [name, global] : improved_->globals) {
    if (!original_->globals.contains(name)) contents.new_globals.emplace(name);
  }
  std::erase_if(contents.exported, [&](const std::string& name) {
    const Function* function = improved_->find_function(name);
    if (function && !is_replaceable(*function))
      excluded_.emplace(name, "its symbol is not that of its body, or may be bound to another");
    return !function || !is_replaceable(*function);
  });
  contents.carried =
      is_optimizing ? optimized_with(*improved_, contents.exported) : made_for(contents.exported);
  for (const TableText& table : witness_tables_)
    contents.witness_tables.emplace(table.conformance(), table);
  return contents;
}

KeptFunction Improvement::describe(std::string_view symbol, const std::string& cause) const {
  Function* function = original_->find_function(symbol);
  if (!function) function = improved_->find_function(symbol);
  const SourceLocation location = first_location(*function);
  return {std::string(readable_name(*function)), location ? location.to_string() : "", cause};
}

void Improvement::fill(ModuleReport& report, const Names& replaced, const Causes& rejected) const {
  report.functions = own_.size();
  for (const std::string& name : own_) {
    const Causes& causes = rejected.contains(name) ? rejected : excluded_;
    if (replaced.contains(name)) {
      report.replaced.push_back(describe(name, "").name);
    } else if (const auto cause = causes.find(name); cause != causes.end()) {
      report.kept.push_back(describe(name, cause->second));
    }
  }
}

}  // namespace whittle::sil
