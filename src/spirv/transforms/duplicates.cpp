#include "spirv/transforms/duplicates.h"

#include <map>
#include <set>
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {
namespace {

using Key = std::vector<uint32_t>;

Key key_of(const Inst& inst) {
  Key key{static_cast<uint32_t>(inst.op)};
  for (Id operand : inst.args()) key.push_back(operand.index);
  return key;
}

/// Removes repeated decorations, and returns the others as a set, which ignores their order.
std::set<Key> merge_decorations(Module& module, Id target) {
  std::set<Key> seen;
  remove_decorations(module, target,
                     [&](const Inst& node) { return !seen.insert(key_of(node)).second; });
  return seen;
}

bool is_unique_type(const Module& module, Id id) {
  return defines_type(module.op(id)) && !is_array_type(module, id) && !is_pointer(module, id) &&
         !is_one_of(module.op(id), Op::TypeStruct, Op::TypeNodePayloadArrayAMDX);
}

}  // namespace

void merge_unique_types(Module& module) {
  std::map<Key, Id> firsts;
  for (Id id : module.list(Section::Globals)) {
    if (!is_unique_type(module, id)) continue;
    module.resolve_operands(module[id]);
    const auto [first, is_new] = firsts.try_emplace(key_of(module[id]), id);
    if (is_new) {
      module.intern_existing(id);
    } else {
      module.replace(id, first->second);
    }
  }
}

void remove_duplicates(Module& module) {
  // A pointer type that is declared forward is used before its definition, so it is never merged.
  SparseSet declared_forward(module);
  const bool has_continuations = module.declares(spv::Capability::LongCompositesINTEL);
  std::map<std::pair<Key, std::set<Key>>, Id> firsts;
  for_each_instruction(module, [&](Id id, Inst& inst) {
    module.resolve_operands(inst);
    std::set<Key> decorations = merge_decorations(module, id);
    if (inst.op == Op::TypeForwardPointer)
      declared_forward.insert(ForwardPointer(inst).pointer_type());
    const bool is_type = info(inst.op).category == Category::Type && !has_continuations;
    const bool is_preamble = is_one_of(inst.op, Op::Capability, Op::Extension, Op::ExtInstImport);
    if ((!is_type && !is_preamble) || declared_forward.contains(id)) return;
    const auto [first, is_new] = firsts.try_emplace({key_of(inst), std::move(decorations)}, id);
    if (!is_new) module.replace(id, first->second);
  });
  finish_edits(module);
  for (Id id : module.list(Section::Globals)) module.intern_existing(id);
  // A copy between two types that have become one is a plain one.
  for_each_in_bodies(module, [&](Id, Inst& inst) {
    if (inst.op == Op::CopyLogical && inst.type == module.type_of(Unary(inst).operand())) {
      inst.op = Op::CopyObject;
    }
  });
}

}  // namespace whittle::spirv
