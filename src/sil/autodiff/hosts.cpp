#include "sil/autodiff/hosts.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/autodiff/differentiate.h"
#include "sil/autodiff/instances.h"
#include "sil/ir/scan.h"
#include "sil/opt/devirtualize.h"

namespace whittle::sil::autodiff {
namespace {

std::string describe_unspecialized(const Instruction& reference) {
  std::string_view name = reference.member();
  if (reference.is(Op::function_ref)) {
    const Function& host = *reference.function().module().find_function(reference.symbol());
    name = host.display_name.empty() ? host.name : host.display_name;
  }
  return fmt::format(
      "cannot specialize '{}', which leads to a derivative in generic code; its types must be "
      "known here, and be no functions, metatypes or opaque types",
      name);
}

void replace_with_trap(Function& function) {
  function.clear_body();
  function.effects.clear();
  begin_body(function);
  Builder builder = Builder::at_end(function.entry());
  call_runtime(builder, "unspecialized", {});
  builder.emit("unreachable");
}

}  // namespace

bool depends_on_generic_parameters(const Instruction& call) {
  const std::vector<std::string_view>& names = call.function().signature().generic_names;
  return std::ranges::any_of(call.substitutions(), [&](Type type) {
    return std::ranges::any_of(names, [&](auto name) { return mentions(type.text(), name); });
  });
}

void Hosts::add(Function& function) {
  if (!hosts_.emplace(function.name, &function).second || !is_generic(function)) return;
  for (const std::string_view member : conformances_.requirements_met_by(function.name))
    members_.insert(member);
  for (const auto& [owner, table] : module_.vtables) {
    for (const auto& [member, method] : table) {
      if (method == function.name) members_.insert(member);
    }
  }
}

bool Hosts::leads_to_operator(const Instruction& reference) const {
  if (reference.is(Op::function_ref))
    return is_placeholder(reference.symbol()) || hosts_.contains(reference.symbol());
  if (!reference.is(Op::witness_method) && !reference.is(Op::class_method)) return false;
  if (!members_.contains(reference.member())) return false;
  if (reference.is(Op::class_method) || is_generic(reference.function())) return true;
  const Type self = reference.types.front();
  return self.text().starts_with("@opened") || conformances_.has_witness(reference.member(), self);
}

bool Hosts::is_generic_host(const Instruction& reference) const {
  if (!reference.is(Op::function_ref)) return true;
  const auto host = hosts_.find(reference.symbol());
  return host != hosts_.end() && is_generic(*host->second);
}

void Hosts::devirtualize_calls(Function& function) const {
  const auto may_find_host = [&](const Instruction* method) {
    return method->is(Op::class_method) && leads_to_operator(*method);
  };
  if (!is_generic(function) && std::ranges::any_of(function.instructions(), may_find_host))
    devirtualize(function);
}

bool Hosts::is_named_outside_functions(std::string_view name) const {
  return std::ranges::any_of(module_.items, [&](const Module::Item& item) {
    return !item.function && mentions(item.text, name);
  });
}

std::vector<Function*> Hosts::find_reachable() const {
  // With each goes the last place in the source on the way there, since thunks have none.
  std::vector<std::pair<Function*, SourceLocation>> pending;
  for (const auto& [name, host] : hosts_) {
    if (!is_generic(*host) &&
        (host->linkage.empty() || name.ends_with("_adapter") || is_named_outside_functions(name))) {
      pending.emplace_back(host, SourceLocation());
    }
  }
  std::vector<Function*> reachable;
  for (std::set<const Function*> met; !pending.empty();) {
    const auto [host, site] = pending.back();
    pending.pop_back();
    if (!met.insert(host).second) continue;
    reachable.push_back(host);
    for (const Instruction* reference : host->instructions()) {
      if (!leads_to_operator(*reference)) continue;
      const SourceLocation place = reference->location ? reference->location : site;
      if (is_generic_host(*reference)) fail(place, describe_unspecialized(*reference));
      if (const auto next = hosts_.find(reference->symbol()); next != hosts_.end())
        pending.emplace_back(next->second, place);
    }
  }
  return reachable;
}

void Hosts::retire(const std::set<std::string_view>& reachable) {
  std::set<std::string_view> removed;
  for (const auto& [name, host] : hosts_) {
    if (!is_generic(*host) && !reachable.contains(name)) removed.insert(name);
  }
  const auto is_missing = [&](const Instruction* reference) {
    return reference->is(Op::function_ref) &&
           (is_placeholder(reference->symbol()) || removed.contains(reference->symbol()));
  };
  for (const auto& [name, host] : hosts_) {
    if (removed.contains(name)) {
      module_.remove_function(host);
    } else if (std::ranges::any_of(host->instructions(), is_missing)) {
      replace_with_trap(*host);
    }
  }
  hosts_.clear();
}

}  // namespace whittle::sil::autodiff
