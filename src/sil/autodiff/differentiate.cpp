#include "sil/autodiff/differentiate.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sil/autodiff/derivative.h"
#include "sil/autodiff/hosts.h"
#include "sil/ir/scan.h"
#include "sil/ownership/inference.h"
#include "sil/ownership/verifier.h"
#include "support/error.h"

namespace whittle::sil {
namespace autodiff {
namespace {

constexpr std::string_view kUnknownFunction =
    "cannot tell which function is differentiated here; it must be a named function or a closure "
    "literal, passed on through 'let' constants and parameters";

class Differentiator {
 public:
  explicit Differentiator(Module& module)
      : module_(module),
        leaves_(module),
        closures_(module, leaves_),
        hosts_(module, leaves_.fields().conformances()),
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
    generate_innermost_first();
    hosts_.retire(reachable_);
  }

 private:
  struct Entry {
    Activity* activity;
    Function* derivative;
    Mode mode;
    size_t captures;
    SourceLocation place;
  };

  /// Where operators nest, the outer one differentiates the code that the inner one has become.
  void generate_innermost_first() {
    for (std::vector<Entry> waiting = entries_; !waiting.empty();) {
      analysis_.solve();
      const auto ready = std::ranges::partition(
          waiting, [](const Entry& entry) { return entry.activity->is_waiting(); });
      if (ready.empty())
        fail(waiting.front().place, "cannot differentiate a function that uses its own derivative");
      for (const Entry& entry : ready) check(entry);
      for (const Entry& entry : ready) {
        derivatives_.generate(*entry.activity, entry.mode);
        complete_tangents(entry);
      }
      waiting.erase(ready.begin(), ready.end());
    }
    // A later round may have found more places in which a value can be left.
    for (const Entry& entry : entries_) check(entry);
  }

  /// Returns whether there was anything new to do.
  bool visit(Function& function) {
    const auto is_new = [&](const Instruction* reference) {
      return hosts_.leads_to_operator(*reference) && !seen_.contains(reference);
    };
    if (std::ranges::none_of(function.instructions(), is_new)) return false;
    closures_.inline_makers(function);
    hosts_.devirtualize_calls(function);
    Temporaries temporaries;
    for (Instruction* reference : function.instructions()) {
      if (reference->is_erased() || !is_new(reference)) continue;
      seen_.insert(reference);
      const bool is_operator =
          reference->is(Op::function_ref) && is_placeholder(reference->symbol());
      for (const Use use : std::vector(reference->result()->uses())) {
        if (is_operator) {
          replace_placeholder(*use.user, temporaries);
        } else if (hosts_.is_generic_host(*reference)) {
          closures_.instances().make_concrete(*use.user);
        } else {
          closures_.specialize_use(*use.user, temporaries);
        }
      }
      if (reference->is_erased()) continue;
      if (reference->result()->uses().empty()) {
        reference->erase();
      } else {
        hosts_.add(function);
      }
    }
    temporaries.destroy_after_last_uses();
    closures_.finish_copies();
    return true;
  }

  /// A host that can still run has to do with what it knows. Returns whether one is new.
  bool insist_where_reachable() {
    const size_t known = reachable_.size();
    for (Function* host : hosts_.find_reachable()) {
      reachable_.insert(host->name);
      for (const Instruction* reference : host->instructions()) {
        if (reference->is(Op::function_ref) && is_placeholder(reference->symbol()))
          seen_.erase(reference);
      }
    }
    return reachable_.size() > known;
  }

  /// Leaves the call where a caller may yet tell more.
  void replace_placeholder(Instruction& site, Temporaries& temporaries) {
    if (depends_on_generic_parameters(site)) return;
    Value* replacement = nullptr;
    if (const std::string_view name = site.direct_callee()->name; name == "whittle_walk") {
      const Type type = site.substitutions().front();
      leaves_.require_differentiable(type, site.location);
      Builder builder = Builder::before(&site);
      replacement = leaves_.walk_closure(builder, type, site.location);
    } else if (name == "whittle_bridge") {
      const std::vector<Type> types = site.substitutions();
      leaves_.require_differentiable(types[0], site.location);
      Builder builder = Builder::before(&site);
      replacement =
          closures_.pullbacks().bridges().closure(builder, types[0], types[1], site.location);
    } else {
      replacement = derive(site, temporaries);
    }
    if (!replacement) return;
    site.result()->replace_all_uses_with(replacement);
    site.erase();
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
  Hosts hosts_;
  OutsideState outside_;
  Analysis analysis_;
  Derivatives derivatives_;
  std::vector<Entry> entries_;
  /// The hosts that can still run.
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
  return symbol == "whittle_walk" || symbol == "whittle_bridge" ||
         symbol.starts_with("whittle_needs_tape_") || symbol.starts_with("whittle_tangent") ||
         symbol.starts_with("whittle_recorder_");
}

void differentiate(Module& module, const PassOptions& /*options*/) {
  if (std::ranges::none_of(module.functions(), is_placeholder, &Function::name)) return;
  autodiff::Differentiator(module).run();
  autodiff::require_valid(module);
}

}  // namespace whittle::sil
