#pragma once

// Ways through a whole module. The single passes run once each, so they can afford the use lists
// that the pipeline does without.

#include <boost/unordered/unordered_flat_set.hpp>
#include <optional>
#include <vector>
#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Calls `visit(Id, Inst&)` for all that stands in the bodies of functions.
template <typename Visit>
void for_each_in_bodies(const Module& module, const Visit& visit) {
  for (const Function& function : module.functions) {
    for (Id id : module.list(function.body)) visit(id, module[id]);
  }
}

/// The same for a function, its parameters, its variables and its body.
template <typename Visit>
void for_each_in_function(const Module& module, const Function& function, const Visit& visit) {
  visit(function.id, module[function.id]);
  for (Id list : {function.parameters, function.variables, function.body}) {
    for (Id id : module.list(list)) visit(id, module[id]);
  }
}

/// The same for all sections and functions.
template <typename Visit>
void for_each_instruction(const Module& module, const Visit& visit) {
  for (size_t section = 0; section < kSectionCount; ++section) {
    for (Id id : module.list(static_cast<Section>(section))) visit(id, module[id]);
  }
  for (const Function& function : module.functions) for_each_in_function(module, function, visit);
}

/// Who has an id among their operands, as of when this was made. Interfaces do not count.
class Users {
 public:
  explicit Users(const Module& module);

  std::span<const Id> of(Id id) const { return find(users_, id); }
  /// Debug information, which `of` leaves out.
  std::span<const Id> describing(Id id) const { return find(describers_, id); }

 private:
  using Table = std::vector<std::vector<Id>>;
  static std::span<const Id> find(const Table& table, Id id) {
    return id.index < table.size() ? table[id.index] : std::span<const Id>();
  }

  Table users_;
  Table describers_;
};

/// Removes an instruction so that `finish_edits` can tell.
inline void erase(Module& module, Id id) { module.remove_global(id); }

/// Erases those of `candidates` that nothing else uses. Users come later than what they use.
void erase_unused(Module& module, std::span<const Id> candidates);

/// Ends a pass that replaced, erased or retyped: resolves all references, drops the debug
/// information and interface entries of what is gone, and declares each global before its use.
void finish_edits(Module& module);

/// `roots` and all functions that they name, directly or not.
std::vector<Id> call_tree(const Module& module, Operands roots);

/// Ids by their index.
using IdSet = boost::unordered_flat_set<uint32_t>;

/// The globals that an entry point's call tree names.
IdSet globals_used_by(const Module& module, const Inst& entry);

spv::ExecutionModel stage_of(const Inst& entry);
/// The stage that all entry points share.
std::optional<spv::ExecutionModel> only_stage(const Module& module);

/// Makes instructions before a fixed place.
struct Emitter {
  Id operator()(Op op, Id type, Operands operands = {}, LiteralMask literals = 0) const {
    return module.emit_before(position, op, type, operands, literals);
  }
  Id extract(Id composite, uint32_t index) const;

  Module& module;
  Id position;
};

/// Turns `inst` into another instruction with the same id and annotations.
void rewrite(Module& module, Inst& inst, Op op, Operands operands, LiteralMask literals = 0);

}  // namespace whittle::spirv
