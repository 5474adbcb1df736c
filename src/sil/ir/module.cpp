#include "sil/ir/module.h"

namespace whittle::sil {

std::vector<Function*> Module::functions() const {
  std::vector<Function*> all;
  for (const Item& item : items) {
    if (item.function) all.push_back(item.function.get());
  }
  return all;
}

Function* Module::find_function(std::string_view name) const {
  const auto found = functions_by_name_.find(name);
  return found == functions_by_name_.end() ? nullptr : found->second;
}

Function* Module::add_function(std::string_view name, Type type) {
  items.push_back({.function = std::make_unique<Function>(*this, save(name), type)});
  Function* function = items.back().function.get();
  functions_by_name_[function->name] = function;
  return function;
}

void Module::remove_function(const Function* function) {
  functions_by_name_.erase(function->name);
  std::erase_if(items, [&](const Item& item) { return item.function.get() == function; });
}

std::string Module::unused_name(std::string_view stem) const {
  std::string name(stem);
  for (int number = 1; find_function(name) || globals.contains(name); ++number) {
    name = std::string(stem) + "_" + std::to_string(number);
  }
  return name;
}

}  // namespace whittle::sil
