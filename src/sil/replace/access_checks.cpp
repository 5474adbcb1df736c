#include "sil/replace/access_checks.h"

#include <unordered_set>
#include <vector>

#include "sil/ir/scan.h"
#include "sil/text/lines.h"

namespace whittle::sil {

bool is_free_of_access_checks(const LlvmModule& module, std::string_view function) {
  const LlvmSymbol* root = module.find(function);
  if (!root || !root->is_function || !root->is_defined) return false;
  std::unordered_set<const LlvmSymbol*> met = {root};
  for (std::vector pending = {root}; !pending.empty();) {
    const LlvmSymbol* caller = pending.back();
    pending.pop_back();
    for (const std::string_view name : caller->references()) {
      if (name == "swift_beginAccess") return false;
      const LlvmSymbol* callee = module.find(name);
      if (callee->is_function && met.insert(callee).second) pending.push_back(callee);
    }
  }
  return true;
}

std::string without_access_checks(std::string_view function_text) {
  std::string out;
  for (Lines lines(function_text); lines.advance();) {
    const std::string_view line = trim(lines.raw());
    if (line.starts_with("call void @swift_beginAccess(") ||
        line.starts_with("call void @swift_endAccess(")) {
      continue;
    }
    out.append(lines.raw()) += '\n';
  }
  return out;
}

}  // namespace whittle::sil
