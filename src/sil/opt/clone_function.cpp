#include "sil/opt/clone_function.h"

#include <set>

#include "sil/ir/scan.h"
#include "sil/text/parser.h"
#include "sil/text/printer.h"

namespace whittle::sil {

Function* clone_function(Function& original, std::string_view suffix) {
  Module& module = original.module();
  const std::string old_name(original.name);
  const std::string name = module.unused_name(old_name + std::string(suffix));
  std::string text = print(original);
  text.replace(text.find("@" + old_name + " : ") + 1, old_name.size(), name);
  parse_into(module, std::move(text));

  Function* clone = module.find_function(name);
  clone->linkage = clone->has("serialized") ? "shared" : "private";
  clone->display_name = original.display_name;
  clone->effects.clear();
  // A scope belongs to one function.
  for (Instruction* instruction : clone->instructions()) {
    std::string_view& debug = instruction->debug_suffix;
    debug = debug.substr(0, find_outside(debug, ", scope "));
  }
  return clone;
}

void remove_unreferenced(Module& module, std::span<Function* const> candidates) {
  std::set<Function*> unreferenced;
  for (Function* candidate : candidates) {
    if (candidate->linkage == "private") unreferenced.insert(candidate);
  }
  if (unreferenced.empty()) return;

  std::vector<Function*> needed = module.functions();
  std::erase_if(needed, [&](Function* function) { return unreferenced.contains(function); });
  const auto keep_those_named_in = [&](std::string_view text) {
    for (size_t at = text.find('@'); at != npos; at = text.find('@', at + 1)) {
      Function* named = module.find_function(name_at(text, at + 1));
      if (unreferenced.erase(named) > 0) needed.push_back(named);
    }
  };
  for (const Module::Item& item : module.items) keep_those_named_in(item.text);
  while (!needed.empty()) {
    Function* function = needed.back();
    needed.pop_back();
    // Its text, which is printed as it came, may have unreachable blocks.
    if (!function->has_body() || function->revision() == 0) keep_those_named_in(function->text);
    for (const Instruction* instruction : function->instructions()) {
      keep_those_named_in(instruction->syntax);
    }
  }
  for (const Function* function : unreferenced) module.remove_function(function);
}

}  // namespace whittle::sil
