#include "sil/autodiff/differentiate.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sil/autodiff/derivative.h"
#include "sil/autodiff/moves.h"
#include "sil/ir/scan.h"
#include "sil/ownership/inference.h"
#include "sil/ownership/verifier.h"
#include "support/error.h"

namespace whittle::sil {
namespace autodiff {
namespace {

constexpr std::string_view kUnknownFunction =
    "cannot tell which function is differentiated here; it must be a named function or a closure "
    "literal, passed on through 'let' constants and parameters, outside generic code";

class Differentiator {
 public:
  explicit Differentiator(Module& module)
      : module_(module),
        leaves_(module),
        closures_(module, leaves_),
        outside_(module, leaves_),
        analysis_(leaves_, closures_, outside_),
        derivatives_(module, leaves_) {}

  void run() {
    closures_.pullbacks().choose_modes();
    do {
      // Resolving a closure may copy a function that has operators of its own.
      for (bool has_more = true; std::exchange(has_more, false);) {
        for (Function* function : module_.functions()) {
          if (function->has_body() && !is_library(*function)) has_more |= visit(*function);
        }
      }
    } while (insist_where_reachable());
    analysis_.solve();
    for (const Entry& entry : entries_) check(entry);
    derivatives_.generate();
    for (const Entry& entry : entries_) complete_tangents(entry);
    for (const std::string_view name : open_) {
      if (!reachable_.contains(name)) module_.remove_function(module_.find_function(name));
    }
  }

 private:
  struct Entry {
    const Activity* activity;
    Function* derivative;
    Mode mode;
    size_t captures;
    SourceLocation place;
  };

  /// Returns whether there was anything new to do.
  bool visit(Function& function) {
    const auto is_new = [&](const Instruction* reference) {
      return reference->is(Op::function_ref) && !seen_.contains(reference) &&
             (is_placeholder(reference->symbol()) || open_.contains(reference->symbol()));
    };
    if (std::ranges::none_of(function.instructions(), is_new)) return false;
    closures_.inline_makers(function);
    Temporaries temporaries;
    for (Instruction* reference : function.instructions()) {
      if (reference->is_erased() || !is_new(reference)) continue;
      seen_.insert(reference);
      const std::string_view callee = reference->symbol();
      for (const Use use : std::vector(reference->result()->uses())) {
        if (!is_placeholder(callee)) {
          closures_.specialize_use(*use.user, temporaries);
        } else if (!replace_placeholder(*use.user, temporaries)) {
          open_.insert(function.name);
        }
      }
      if (reference->result()->uses().empty()) {
        reference->erase();
      } else if (!is_placeholder(callee)) {
        open_.insert(function.name);
      }
    }
    temporaries.destroy_after_last_uses();
    closures_.finish_copies();
    return true;
  }

  /// An open function that can still run has to do with what it knows. Returns whether one is new.
  bool insist_where_reachable() {
    std::vector<std::string_view> pending;
    std::ranges::copy_if(open_, std::back_inserter(pending), [&](std::string_view name) {
      const auto names_it = [&](const Module::Item& item) {
        return !item.function && mentions(item.text, name);
      };
      return module_.find_function(name)->linkage.empty() || name.ends_with("_adapter") ||
             std::ranges::any_of(module_.items, names_it);
    });
    const size_t known = reachable_.size();
    for (std::set<std::string_view> met; !pending.empty();) {
      const std::string_view name = pending.back();
      pending.pop_back();
      if (!open_.contains(name) || !met.insert(name).second) continue;
      reachable_.insert(name);
      for (const Instruction* reference : module_.find_function(name)->instructions()) {
        if (!reference->is(Op::function_ref)) continue;
        pending.push_back(reference->symbol());
        if (is_placeholder(reference->symbol())) seen_.erase(reference);
      }
    }
    return reachable_.size() > known;
  }

  bool replace_placeholder(Instruction& site, Temporaries& temporaries) {
    Value* replacement = nullptr;
    if (const std::string_view name = site.direct_callee()->name;
        name.starts_with("whittle_walk")) {
      const Visit visit = name == "whittle_walk" ? Visit::All : Visit::Variables;
      const Type type = site.substitutions().front();
      leaves_.require_differentiable(type, site.location);
      if (visit == Visit::Variables) require_movable(type, leaves_, module_, site.location);
      Builder builder = Builder::before(&site);
      replacement = leaves_.walk_closure(builder, type, site.location, visit);
    } else if (name == "whittle_bridge") {
      const std::vector<Type> types = site.substitutions();
      leaves_.require_differentiable(types[0], site.location);
      Builder builder = Builder::before(&site);
      replacement =
          closures_.pullbacks().bridges().closure(builder, types[0], types[1], site.location);
    } else {
      replacement = derive(site, temporaries);
    }
    if (!replacement) return false;
    site.result()->replace_all_uses_with(replacement);
    site.erase();
    return true;
  }

  /// Null if a caller may yet tell which function is meant.
  Value* derive(Instruction& site, Temporaries& temporaries) {
    const std::string_view name = site.direct_callee()->name;
    const auto arity = static_cast<size_t>(name.back() - '0');
    const Mode mode{.is_reverse = name.starts_with("whittle_recorder_"),
                    .lanes = name.starts_with("whittle_tangents_") ? arity : 1};
    // The types of the arguments, that of the result, and in reverse that of the arguments' tuple.
    const std::vector<Type> types = site.substitutions();
    for (const Type type : types) leaves_.require_differentiable(type, site.location);
    const auto closure = closures_.resolve(site.arguments().front(), temporaries);
    const bool may_wait = !reachable_.contains(site.function().name);
    if (!closure && !may_wait) fail(site.location, kUnknownFunction);
    const auto is_function = [](const Value* capture) {
      return capture->type.function() != nullptr;
    };
    if (may_wait && (!closure || std::ranges::any_of(closure->captures, is_function)))
      return nullptr;

    const std::span<const Type> points =
        mode.is_reverse ? std::span(types).last(1) : std::span(types).first(arity);
    Function& adapter = make_adapter(*closure, points, arity, site);
    std::vector<Level> levels(1 + points.size(), Level::Varied);
    levels.resize(levels.size() + closure->captures.size(), Level::Constant);
    Activity& activity = analysis_.request(adapter, levels, site.location);
    Function* derivative = derivatives_.request(activity, mode);
    entries_.push_back({&activity, derivative, mode, closure->captures.size(), site.location});

    Builder builder = Builder::before(&site);
    return make_closure(builder, *derivative, closure->captures, site.result()->type.text());
  }

  /// Going forward, the user gets the shadow of the result, in which only the leaves are up to
  /// date.
  void complete_tangents(const Entry& entry) {
    if (entry.mode.is_reverse) return;
    const auto results = entry.derivative->entry()->arguments();
    for (Instruction* exit : entry.derivative->instructions()) {
      if (!exit->is(Op::return_)) continue;
      Builder builder = Builder::before(exit);
      for (Value* tangent : results.first(entry.mode.lanes))
        leaves_.copy_all_but_leaves(builder, results[entry.mode.lanes], tangent, entry.place);
    }
  }

  /// `(@out R, points…, captures…)`, which calls the closure; one point may hold all arguments.
  /// Its result and points are taken as varied, which fixes the signature of its derivative.
  Function& make_adapter(const Closure& closure, std::span<const Type> points, size_t arity,
                         const Instruction& site) {
    FunctionType signature{.results = closure.function->signature().results};
    for (const Type type : points) signature.parameters.push_back({Convention::InGuaranteed, type});
    std::ranges::copy(capture_parameters(*closure.function, closure.captures.size()),
                      std::back_inserter(signature.parameters));
    Function& adapter = *declare(module_, "adapter", signature);
    Values arguments = begin_body(adapter);
    Builder builder = Builder::at_end(adapter.entry()).locate_at(&site);
    if (points.size() < arity) {
      Values elements;
      for (size_t index = 0; index < arity; ++index) {
        elements.push_back(
            builder.value(fmt::format("tuple_element_addr %0, {}", index), {arguments[1]}));
      }
      arguments.insert(arguments.erase(arguments.begin() + 1), elements.begin(), elements.end());
    }
    call(builder, *closure.function, arguments);
    return_nothing(builder);
    return adapter;
  }

  void check(const Entry& entry) const {
    const Fact& result = entry.activity->argument(0);
    if (result.level == Level::Lost) fail(result.place, describe_loss(*result.cause));
    const std::vector<Parameter>& arguments = entry.activity->function().signature().arguments;
    for (size_t index = arguments.size() - entry.captures; index < arguments.size(); ++index) {
      const bool is_written_unseen = arguments[index].convention == Convention::InoutAliasable &&
                                     outside_.has_captured_variable(arguments[index].type);
      if (entry.activity->argument(index).level == Level::Constant && !is_written_unseen) continue;
      fail(entry.place,
           fmt::format("cannot differentiate a closure that stores a value that depends on its "
                       "arguments in a captured variable{}",
                       kAdvice));
    }
  }

  Module& module_;
  Leaves leaves_;
  Closures closures_;
  OutsideState outside_;
  Analysis analysis_;
  Derivatives derivatives_;
  std::vector<Entry> entries_;
  /// Functions that lead to an operator whose function is not wholly known. Callers that know more
  /// are given copies, and what is then out of use is removed.
  std::set<std::string_view> open_;
  std::set<std::string_view> reachable_;
  std::set<const Instruction*> seen_;
};

void require_valid(Module& module) {
  for (Function* function : module.functions()) {
    if (function->revision() == 0 || !function->has_body()) continue;
    infer_types_and_ownership(*function);
    const std::vector<Violation> violations = verify_transformed(*function);
    if (violations.empty()) continue;
    throw Error(fmt::format("internal error: @{} is invalid after differentiation\n{}",
                            function->name, describe(violations.front())));
  }
}

}  // namespace
}  // namespace autodiff

bool is_placeholder(std::string_view symbol) {
  return symbol == "whittle_walk" || symbol == "whittle_walk_variables" ||
         symbol == "whittle_bridge" || symbol.starts_with("whittle_needs_tape_") ||
         symbol.starts_with("whittle_tangent") || symbol.starts_with("whittle_recorder_");
}

void differentiate(Module& module, const PassOptions& /*options*/) {
  if (std::ranges::none_of(module.functions(), is_placeholder, &Function::name)) return;
  autodiff::Differentiator(module).run();
  autodiff::require_valid(module);
}

}  // namespace whittle::sil
