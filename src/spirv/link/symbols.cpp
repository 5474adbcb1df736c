#include "spirv/link/symbols.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include "spirv/ir/declaration_views.h"
#include "spirv/ir/declarations.h"
#include "spirv/link/pointer_casts.h"
#include "spirv/link/share_globals.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

// SPV_AMD_weak_linkage is newer than the SPIRV-Headers that we build with.
constexpr auto kWeakLinkageCapability = static_cast<spv::Capability>(5181);

struct Symbol {
  Id id;
  std::string name;
  spv::LinkageType linkage;

  bool is_import() const { return linkage == spv::LinkageType::Import; }
  bool is_export() const { return linkage == spv::LinkageType::Export; }
  bool is_weak() const { return linkage == kWeakLinkageType; }
};

[[noreturn]] void fail(const Symbol& symbol, const std::string& cause) {
  throw Error("'" + symbol.name + "' " + cause);
}

std::vector<Symbol> find_symbols(const Module& module) {
  std::vector<Symbol> symbols;
  const auto consider = [&](Id id) {
    const Id node = find_decoration(module, id, spv::Decoration::LinkageAttributes);
    // Kernels import their built-in variables from the driver.
    if (!node || has_trait(module, module[id], kBuiltIn)) return;
    const DecorationNode linkage(module[node]);
    symbols.push_back({id, std::string(linkage.linkage_name()), linkage.linkage_type()});
  };
  for (Id id : module.list(Section::Globals)) {
    if (VariableDecl::matches(module.op(id))) consider(id);
  }
  for (const Function& function : module.functions) consider(function.id);
  return symbols;
}

using Definitions = boost::unordered_flat_map<std::string, const Symbol*>;

/// The definition that stays for each name: the Export if there is one, or else the first. Only a
/// weak definition gives way to an Export.
Definitions choose_definitions(std::span<const Symbol> symbols) {
  Definitions chosen;
  for (const Symbol& symbol : symbols) {
    if (symbol.is_export()) chosen.try_emplace(symbol.name, &symbol);
  }
  for (const Symbol& symbol : symbols) {
    if (symbol.is_import()) continue;
    const Symbol& winner = *chosen.try_emplace(symbol.name, &symbol).first->second;
    if (&winner != &symbol && winner.is_export() && !symbol.is_weak()) {
      fail(symbol, "is exported more than once");
    }
  }
  return chosen;
}

Id signature(const Module& module, Id id) {
  return module.op(id) == Op::Function ? FunctionDecl(module[id]).signature() : module.type_of(id);
}

void check_types(const Module& module, const Symbol& symbol, Id target,
                 const LinkOptions& options) {
  const Id type = signature(module, symbol.id);
  if (type == signature(module, target)) return;
  const std::string cause = "has different types in two modules";
  if (module.op(symbol.id) != Op::Function || module.op(target) != Op::Function ||
      !differ_in_castable_pointers(module, type, signature(module, target))) {
    fail(symbol,
         cause + (options.allows_pointer_mismatch ? ", and no cast can make them fit" : ""));
  }
  if (!options.allows_pointer_mismatch) fail(symbol, cause + "; see --allow-pointer-mismatch");
}

void bind(Module& module, const Symbol& symbol, Id target) {
  // What replaces a weak definition is meant to differ from it, and brings its own decorations.
  if (!symbol.is_weak() && decoration_key(module, symbol.id) != decoration_key(module, target)) {
    fail(symbol, "has different decorations in two modules");
  }
  // Functions are in no list of their own, and `replace` takes an instruction out of one.
  if (module.op(symbol.id) == Op::Function) module.append(module.new_list(), symbol.id);
  module.replace(symbol.id, target);
}

/// A driver need not know what only linking uses. A module without an entry point needs Linkage.
void drop_unused_capability(Module& module) {
  if (module.is_empty(module.section(Section::EntryPoints))) return;
  for (Id id : module.list(Section::Globals)) {
    if (has_trait(module, module[id], kLinkage)) return;
  }
  remove_capability(module, spv::Capability::Linkage);
  remove_capability(module, kWeakLinkageCapability);
  remove_extension(module, "SPV_AMD_weak_linkage");
  remove_extension(module, "SPV_KHR_linkonce_odr");
}

}  // namespace

void resolve_symbols(Module& module, const LinkOptions& options) {
  const std::vector<Symbol> symbols = find_symbols(module);
  Definitions targets = choose_definitions(symbols);
  for (const Symbol& symbol : symbols) {
    const Symbol& target = *targets.try_emplace(symbol.name, &symbol).first->second;
    if (target.is_import() && !options.allows_partial_linkage) {
      fail(symbol, "is imported, but no module exports it; see --allow-partial-linkage");
    }
    if (&target != &symbol) {
      check_types(module, symbol, target.id, options);
      bind(module, symbol, target.id);
    } else if (!symbol.is_import() && !options.creates_library) {
      remove_decoration(module, symbol.id, spv::Decoration::LinkageAttributes);
    }
  }
  std::erase_if(module.functions,
                [&](const Function& function) { return module.op(function.id) == Op::Forward; });
  if (options.allows_pointer_mismatch) cast_at_calls(module);
  if (!options.creates_library && !options.allows_partial_linkage) drop_unused_capability(module);
}

}  // namespace whittle::spirv
