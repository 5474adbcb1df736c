#include "spirv/link/symbols.h"

#include <map>

#include "spirv/ir/declarations.h"
#include "spirv/ir/traversal.h"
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

using Definitions = std::map<std::string, const Symbol*>;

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

// LLVM's pointers have no pointee, so its SPIR-V translators guess one for each parameter of a
// function that they see only declared. The guess may differ from the definition.

/// Logical pointers cannot be cast. Of the casts between storage classes, only those into Generic
/// always succeed.
bool can_cast(const Module& module, Id from, Id to) {
  using enum spv::StorageClass;
  if (from == to) return true;
  if (!is_pointer(module, from) || !is_pointer(module, to)) return false;
  const spv::StorageClass storage = storage_class(module, from);
  if (storage != storage_class(module, to)) {
    return storage_class(module, to) == Generic &&
           (storage == Function || storage == Workgroup || storage == CrossWorkgroup);
  }
  const spv::AddressingModel addressing = memory_model(module).addressing();
  return storage == PhysicalStorageBuffer || addressing == spv::AddressingModel::Physical32 ||
         addressing == spv::AddressingModel::Physical64;
}

Id cast_before(Module& module, Id position, Id pointer, Id to) {
  const Id from = module.type_of(pointer);
  if (from == to) return pointer;
  if (storage_class(module, from) == storage_class(module, to)) {
    return module.emit_before(position, Op::Bitcast, to, {pointer});
  }
  // A cast into Generic cannot change the pointee as well.
  const bool are_typed = pointee(module, from) && pointee(module, to);
  const Id generic =
      !are_typed ? to : pointer_type(module, spv::StorageClass::Generic, pointee(module, from));
  pointer = module.emit_before(position, Op::PtrCastToGeneric, generic, {pointer});
  return generic == to ? pointer : module.emit_before(position, Op::Bitcast, to, {pointer});
}

/// Whether two function types differ only in parameters and results that are pointers, and a cast
/// can turn each that a call of `declared` has into the one that `defined` has, or back.
bool differ_in_castable_pointers(const Module& module, Id declared, Id defined) {
  const FunctionType caller(module[declared]);
  const FunctionType callee(module[defined]);
  return can_cast(module, callee.result(), caller.result()) &&
         std::ranges::equal(caller.parameters(), callee.parameters(),
                            [&](Id from, Id to) { return can_cast(module, from, to); });
}

/// Casts the arguments and results of the calls whose function has given way to one of another
/// type.
///
///   call f, p   =>   call f, (bitcast p)
void cast_at_calls(Module& module) {
  for_each_in_bodies(module, [&](Id id, Inst& inst) {
    if (inst.op != Op::FunctionCall) return;
    const Call call(inst);
    const Id callee = module.resolve(call.callee());
    if (callee == call.callee()) return;
    module.resolve_operands(inst);
    const FunctionType signature(module[FunctionDecl(module[callee]).signature()]);
    for (size_t i = 0; i < signature.parameters().size(); ++i) {
      const Id& argument = call.arguments()[i];
      module.set(argument, cast_before(module, id, argument, signature.parameters()[i]));
    }
    if (inst.type == signature.result()) return;
    const Id result = module.insert_before(id, module.clone(id));
    module[result].type = signature.result();
    module.replace(id, cast_before(module, id, result, inst.type));
  });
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
