#include "sil/replace/resolution.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "sil/autodiff/differentiate.h"
#include "sil/ir/scan.h"
#include "sil/ir/symbols.h"

namespace whittle::sil {
namespace {

/// That of a type or of a conformance.
bool is_runtime_record(const LlvmSymbol& symbol) {
  return !symbol.is_function && (symbol.name.ends_with("Hn") || symbol.name.ends_with("Hc"));
}

class Resolver {
 public:
  Resolver(const Compilations& compilations, const LinkRequest& request)
      : compilations_(compilations), request_(request) {}

  Resolution run() {
    do {
      result_ = {};
      chosen_.clear();
      users_.clear();
      for (const LlvmSymbol& symbol : compilations_[kSources]->symbols) {
        if (const auto choice = resolve(kSources, symbol)) choose(*choice);
      }
      size_t followed = 0;
      do {
        for (; followed < result_.choices.size(); ++followed) follow(result_.choices[followed]);
      } while (choose_records());
    } while (spread_lacks());
    report();
    return std::move(result_);
  }

 private:
  /// Nothing if the symbol has to be defined in this module and cannot be.
  std::optional<Choice> resolve(Origin origin, const LlvmSymbol& symbol) const {
    if (!symbol.has_identity())
      return lacks_.contains(&symbol) ? std::nullopt : std::optional(Choice{origin, &symbol});
    constexpr Origin kUsual[] = {kSources, kPatch, kReference};
    constexpr Origin kPatchFirst[] = {kPatch, kSources, kReference};
    bool is_defined = false;
    std::optional<Choice> declaration;
    for (const Origin from :
         !replaced_origin_of(symbol.name, request_.replaced).empty() ? kPatchFirst : kUsual) {
      const LlvmSymbol* found = compilations_[from]->find(symbol.name);
      if (!found) continue;
      // A static function of C keeps its name only where the sources define it.
      const bool is_usable = from == kSources || found->has_identity();
      if (found->is_defined && is_usable && !lacks_.contains(found)) return Choice{from, found};
      is_defined |= found->is_defined;
      if (!declaration || declaration->origin == kPatch) declaration = Choice{from, found};
      if (from == kSources && !is_defined && !is_own(*found) && !is_placeholder(symbol.name))
        return declaration;
    }
    if (is_defined || is_placeholder(symbol.name)) return std::nullopt;
    if (declaration->origin == kPatch && is_own(*declaration->symbol)) return std::nullopt;
    return declaration;
  }

  bool is_own(const LlvmSymbol& declaration) const {
    return mentions(declaration.linkage, "hidden") ||
           request_.undefined.contains(declaration.name) ||
           defining_module(declaration.name) == request_.module;
  }

  void choose(Choice choice) {
    if (chosen_.insert(choice.symbol).second) result_.choices.push_back(choice);
  }

  const std::vector<std::string_view>& references_of(const LlvmSymbol& symbol) {
    const auto [entry, is_new] = references_.try_emplace(&symbol);
    if (is_new && symbol.is_defined) entry->second = symbol.references();
    return entry->second;
  }

  void follow(Choice user) {
    if (is_used_list(*user.symbol)) return;
    if (is_spent_initializer(user)) {
      result_.spent_initializers.insert(user.symbol);
      return;
    }
    for (const std::string_view name : references_of(*user.symbol)) {
      const auto choice = resolve(user.origin, *compilations_[user.origin]->find(name));
      if (!choice) {
        newly_lacking_.emplace_back(user.symbol, name);
        continue;
      }
      choose(*choice);
      users_[choice->symbol].push_back(user);
    }
  }

  /// The optimizer drops a global's initializer when it has worked out the value, and also when
  /// no code is left that reads the global.
  bool is_spent_initializer(Choice function) {
    if (function.origin != kReference || !function.symbol->name.ends_with("WZ")) return false;
    const LlvmModule& sources = *compilations_[kSources];
    if (sources.find(function.symbol->name)) return false;
    return std::ranges::any_of(references_of(*function.symbol), [&](std::string_view name) {
      const LlvmSymbol* global = sources.find(name);
      if (!global || !global->is_defined || global->is_function) return false;
      // Other globals than its own it reaches through their addressors.
      if (!name.ends_with("vp") && !name.ends_with("vpZ")) return false;
      const auto reads_it = [&](const LlvmSymbol& user) {
        return user.is_function && std::ranges::binary_search(references_of(user), name);
      };
      return !mentions(global->text, "zeroinitializer") || mentions(global->text, "constant") ||
             std::ranges::any_of(sources.symbols, reads_it);
    });
  }

  /// Casts and `print` find a type and its conformances by records that nothing refers to.
  bool choose_records() {
    const size_t before = result_.records.size();
    const LlvmModule& reference = *compilations_[kReference];
    const auto is_added_type = [&](std::string_view name) {
      return name.ends_with("Mn") && chosen_.contains(reference.find(name));
    };
    for (const LlvmSymbol& record : reference.symbols) {
      if (!is_runtime_record(record) || chosen_.contains(&record) || lacks_.contains(&record))
        continue;
      const auto is_wanted = [&](std::string_view name) {
        const LlvmSymbol& subject = *reference.find(name);
        if (!name.ends_with("Mc")) return is_added_type(name);
        return chosen_.contains(&subject) ||
               std::ranges::any_of(references_of(subject), is_added_type);
      };
      if (std::ranges::none_of(references_of(record), is_wanted)) continue;
      choose({kReference, &record});
      result_.records.push_back({kReference, &record});
    }
    return result_.records.size() > before;
  }

  /// Rules out the definitions that lack something, and those that then lack one of them. Returns
  /// whether there were any.
  bool spread_lacks() {
    const bool has_any = !newly_lacking_.empty();
    while (!newly_lacking_.empty()) {
      const auto [symbol, lacked] = newly_lacking_.back();
      newly_lacking_.pop_back();
      if (!lacks_.emplace(symbol, lacked).second) continue;
      for (const Choice user : users_[symbol]) {
        if (!resolve(user.origin, *compilations_[user.origin]->find(symbol->name)))
          newly_lacking_.emplace_back(user.symbol, lacked);
      }
    }
    return has_any;
  }

  void report() {
    for (const std::string& name : request_.replaced) {
      const auto lack = lacks_.find(compilations_[kPatch]->find(name));
      if (lack != lacks_.end()) result_.rejected.emplace(name, lack->second);
    }
    // A function that only this module could call may go, since nothing that stays calls it.
    for (const LlvmSymbol& symbol : compilations_[kSources]->symbols) {
      const bool is_inner = symbol.is_local() || mentions(symbol.linkage, "hidden");
      const bool is_needed = !is_inner || is_runtime_record(symbol);
      if (symbol.is_defined && is_needed && !resolve(kSources, symbol))
        result_.incomplete = symbol.name;
    }
  }

  const Compilations& compilations_;
  const LinkRequest& request_;
  Resolution result_;
  std::unordered_set<const LlvmSymbol*> chosen_;
  std::unordered_map<const LlvmSymbol*, std::vector<Choice>> users_;
  std::unordered_map<const LlvmSymbol*, std::vector<std::string_view>> references_;
  /// The definitions that are ruled out, each with the symbol that it needs in the end.
  std::unordered_map<const LlvmSymbol*, std::string_view> lacks_;
  std::vector<std::pair<const LlvmSymbol*, std::string_view>> newly_lacking_;
};

}  // namespace

Resolution resolve_symbols(const Compilations& compilations, const LinkRequest& request) {
  return Resolver(compilations, request).run();
}

std::string_view replaced_origin_of(std::string_view symbol, const Names& replaced) {
  const auto next = replaced.upper_bound(symbol);
  if (next == replaced.begin()) return {};
  const std::string& function = *std::prev(next);
  const bool is_derived = function.starts_with("$s") && symbol.starts_with(function);
  return is_derived || symbol == function ? std::string_view(function) : std::string_view();
}

bool is_used_list(const LlvmSymbol& symbol) {
  return symbol.name == "llvm.used" || symbol.name == "llvm.compiler.used";
}

}  // namespace whittle::sil
