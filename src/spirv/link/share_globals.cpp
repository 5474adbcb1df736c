#include "spirv/link/share_globals.h"

#include <map>

#include "spirv/ir/annotations.h"
#include "spirv/ir/declaration_views.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/types.h"

namespace whittle::spirv {
namespace {

using Key = std::vector<uint32_t>;

constexpr Section kSharedSections[] = {Section::Capabilities, Section::Extensions, Section::Imports,
                                       Section::MemoryModel, Section::Globals};

bool is_shareable(const Module& module, const Inst& inst, Section section) {
  if (section != Section::Globals) return true;
  // An entry point that reaches two modules' functions may have each built-in only once.
  if (inst.op == Op::Variable) return has_trait(module, inst, kBuiltIn);
  // Sizes that agree must become one, though they wait for specialization.
  if (inst.op == Op::SpecConstant || inst.op == Op::SpecConstantComposite) return true;
  return inst.is_constant || inst.op == Op::Undef || defines_type(inst.op);
}

template <typename NumberOf>
void append_words(Key& key, const Inst& inst, const NumberOf& number_of) {
  key.insert(key.end(), {static_cast<uint32_t>(inst.op), inst.count});
  for (uint32_t i = 0; i < inst.count; ++i) {
    key.push_back(inst.is_literal(i) ? inst.word(i) : number_of(inst[i]));
  }
}

template <typename NumberOf>
Key key_of_decorations(const Module& module, Id target, const NumberOf& number_of) {
  std::vector<Key> parts;
  for (Id node : annotation_nodes(module, module[target].decorations)) {
    if (decoration_kind(module[node]) == spv::Decoration::LinkageAttributes) continue;
    append_words(parts.emplace_back(), module[node], number_of);
  }
  std::ranges::sort(parts);
  Key key;
  for (const Key& part : parts) key.insert(key.end(), part.begin(), part.end());
  return key;
}

/// The leader of each id's class. All that can be shared start in one class, and each round splits
/// classes by their operands' classes. Only an operand that is declared later needs another round.
std::vector<Id> find_leaders(const Module& module, const IdList& candidates) {
  std::vector<Id> leaders(module.id_limit());
  for (uint32_t index = 0; index < leaders.size(); ++index) leaders[index] = Id{index};
  for (Id id : candidates) leaders[id.index] = {};
  const auto class_of = [&](Id id) { return leaders[id.index].index; };
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    std::map<Key, Id> classes;
    for (Id id : candidates) {
      // Its old class is a part of the key, so classes only ever split.
      Key key = key_of_decorations(module, id, class_of);
      key.insert(key.end(), {static_cast<uint32_t>(key.size()), class_of(id)});
      key.push_back(class_of(module.type_of(id)));
      append_words(key, module[id], class_of);
      const Id leader = classes.try_emplace(std::move(key), id).first->second;
      has_changed |= leader != leaders[id.index];
      leaders[id.index] = leader;
    }
  }
  return leaders;
}

/// A pointer is announced once, and only before its definition.
void drop_needless_forward_pointers(Module& module) {
  SparseSet declared(module);
  for (Id id : module.list(Section::Globals)) {
    if (module.op(id) != Op::TypeForwardPointer) {
      declared.insert(id);
    } else if (!declared.insert(module.resolve(ForwardPointer(module[id]).pointer_type()))) {
      module.remove_global(id);
    }
  }
}

}  // namespace

void share_globals(Module& module) {
  IdList candidates;
  for (Section section : kSharedSections) {
    for (Id id : module.list(section)) {
      if (is_shareable(module, module[id], section)) candidates.push_back(id);
    }
  }
  const std::vector<Id> leaders = find_leaders(module, candidates);
  for (Id id : candidates) {
    const Id leader = leaders[id.index];
    if (leader == id) continue;
    if (!module[leader].names) module[leader].names = module[id].names;
    module.replace(id, leader);
  }
  drop_needless_forward_pointers(module);
}

std::vector<uint32_t> decoration_key(const Module& module, Id target) {
  return key_of_decorations(module, target, [](Id id) { return id.index; });
}

}  // namespace whittle::spirv
