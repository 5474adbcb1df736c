#include "sil/replace/indirection.h"

#include <algorithm>

#include "sil/ir/scan.h"

namespace whittle::sil {
namespace {

/// A dispatch thunk makes such a call for a protocol or a class of a library.
size_t count_indirect_calls(const LlvmSymbol& function) {
  return std::ranges::count_if(llvm_tokens(function.text), [&](const LlvmToken& token) {
    return function.text.substr(token.end).starts_with('(') &&
           (token.sigil == '%' || token.name.ends_with("Tj"));
  });
}

/// In the function and those that it leads to, each from the first of the modules that defines it.
size_t count_indirect_calls_from(const LlvmModule& home, std::string_view function,
                                 std::initializer_list<const LlvmModule*> modules) {
  size_t count = 0;
  std::unordered_set<std::string_view> met = {function};
  for (std::vector pending = {std::pair(&home, function)}; !pending.empty();) {
    const auto [module, name] = pending.back();
    pending.pop_back();
    const LlvmSymbol& caller = *module->find(name);
    count += count_indirect_calls(caller);
    for (const std::string_view callee : caller.references()) {
      if (!module->find(callee)->is_function || !met.insert(callee).second) continue;
      const auto defines = [&](const LlvmModule* other) {
        const LlvmSymbol* found = other->find(callee);
        return found && found->is_defined && (other == module || found->has_identity());
      };
      if (const auto* owner = std::ranges::find_if(modules, defines); owner != modules.end())
        pending.emplace_back(*owner, callee);
    }
  }
  return count;
}

}  // namespace

bool is_more_indirect(std::string_view function, const Compilations& compilations) {
  const auto [sources, patch, reference] = compilations;
  const LlvmSymbol* old = sources->find(function);
  return old && old->is_defined &&
         count_indirect_calls_from(*patch, function, {sources, patch, reference}) >
             count_indirect_calls_from(*sources, function, {sources});
}

}  // namespace whittle::sil
