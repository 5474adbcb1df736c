#include "sil/replace/callees.h"

#include "sil/ir/scan.h"

namespace whittle::sil {

std::vector<std::string> symbols_named_by(Function& function) {
  const Module& module = function.module();
  std::vector<std::string> symbols;
  for (const Instruction* instruction : function.instructions()) {
    const std::string_view syntax = instruction->syntax;
    for (size_t at = syntax.find('@'); at != npos; at = syntax.find('@', at + 1)) {
      const std::string_view name =
          syntax.substr(at + 1, syntax.find_first_of(" ,:)", at) - at - 1);
      if (module.find_function(name) || module.globals.contains(name)) symbols.emplace_back(name);
    }
  }
  return symbols;
}

Names callees_of(const Module& module, const Names& callers,
                 const std::function<bool(const Function&)>& is_followed) {
  Names callees;
  std::vector<std::string> pending(callers.begin(), callers.end());
  while (!pending.empty()) {
    Function* caller = module.find_function(pending.back());
    pending.pop_back();
    if (!caller || !caller->has_body()) continue;
    for (const std::string& symbol : symbols_named_by(*caller)) {
      const Function* callee = module.find_function(symbol);
      if (!callee || !callee->has_body() || callers.contains(symbol)) continue;
      if (is_followed(*callee) && callees.insert(symbol).second) pending.push_back(symbol);
    }
  }
  return callees;
}

}  // namespace whittle::sil
