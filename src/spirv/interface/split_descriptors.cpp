#include "spirv/interface/split_descriptors.h"

#include <map>
#include "spirv/analysis/users.h"
#include "spirv/interface/parts.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/traversal.h"
#include "spirv/lowering/resource_types.h"
#include "spirv/transforms/narrow_loads.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;

bool is_struct_of_descriptors(const Module& module, Id type) {
  return module.op(type) == Op::TypeStruct && module[type].count > 0 &&
         !has_decoration(module, type, Decoration::Block) &&
         !has_decoration(module, type, Decoration::BufferBlock) &&
         !member_decorations(module, type, Decoration::Offset)[0];
}

class DescriptorSplitter {
 public:
  DescriptorSplitter(const Context& context, DescriptorKinds kinds)
      : context_(context), module_(context.module), kinds_(kinds), bindings_(module_) {
    for (Id id : module_.list(Section::Globals)) {
      const bool has_parts =
          module_.op(id) == Op::TypeArray || is_struct_of_descriptors(module_, id);
      bindings_[id] = has_parts ? bindings_before(id, member_count(module_, id).value_or(1)) : 1;
    }
  }

  /// Takes one level of nesting. Returns whether it changed anything.
  bool run() {
    const Users users(module_);
    bool changed = false;
    for (Id variable : global_variables(module_)) {
      if (!is_wanted(variable) || !can_split(variable, users)) continue;
      changed = true;
      bool had_loads = false;
      for (Id user : users.of(variable)) {
        if (module_.op(user) != Op::Load) continue;
        load_parts(module_, user, users.of(user));
        had_loads = true;
      }
      if (!had_loads) split(variable, users.of(variable));
    }
    finish_edits(module_);
    return changed;
  }

 private:
  uint32_t bindings_before(Id type, uint32_t index) const {
    const Inst& inst = module_[type];
    if (inst.op == Op::TypeArray) return index * bindings_.get(ArrayType(inst).element());
    uint32_t count = 0;
    for (Id member : StructType(inst).members().first(index)) count += bindings_.get(member);
    return count;
  }

  bool is_wanted(Id variable) const {
    const Id type = value_type(module_, variable);
    return decoration_value(module_, variable, Decoration::Binding) &&
           has_decoration(module_, variable, Decoration::DescriptorSet) &&
           ((kinds_.arrays && module_.op(type) == Op::TypeArray) ||
            (kinds_.structs &&
             is_struct_of_descriptors(module_, innermost_element(module_, type))));
  }

  bool can_split(Id variable, const Users& users) const {
    const uint32_t size = member_count(module_, value_type(module_, variable)).value_or(0);
    if (size == 0 || (context_.settings.preserve_bindings && users.of(variable).empty())) {
      return false;
    }
    return std::ranges::all_of(users.of(variable), [&](Id id) {
      return is_only_extracted_from(module_, users, id) ||
             constant_index(module_, id, 0).value_or(size) < size;
    });
  }

  void split(Id variable, std::span<const Id> chains) {
    std::map<uint32_t, Id> parts;
    IdList added;
    for (Id id : chains) {
      const auto index = static_cast<uint32_t>(*constant_index(module_, id, 0));
      Id& part = parts[index];
      if (!part) added.push_back(part = make_part(variable, index));
      start_from_part(module_, id, 0, part);
    }
    replace_with_parts(module_, variable, added);
  }

  Id make_part(Id variable, uint32_t index) {
    const Id type = value_type(module_, variable);
    std::string name(member_name(module_, type, index));
    if (name.empty()) name = std::to_string(index);
    const Id part = add_part(module_, variable, member_type(module_, type, index),
                             is_array_type(module_, type) ? "[" + name + "]" : "." + name);
    for (const Decoration kind : {Decoration::Binding, Decoration::InputAttachmentIndex}) {
      const std::optional<uint32_t> first = decoration_value(module_, variable, kind);
      if (first) set_decoration(module_, part, kind, *first + bindings_before(type, index));
    }
    for (Id id : annotation_nodes(module_, module_[type].decorations)) {
      const DecorationNode node(module_[id]);
      if (module_.op(id) == Op::MemberDecorate && node.member() == index &&
          !has_decoration(module_, part, node.kind())) {
        decorate(module_, part, node.kind(), Operands(node.parameters()));
      }
    }
    return part;
  }

  const Context& context_;
  Module& module_;
  DescriptorKinds kinds_;
  SideTable<uint32_t> bindings_;  ///< How many bindings a type takes.
};

/// Vulkan forbids a struct of handles even where nothing uses it.
void erase_unused_descriptor_types(Module& module) {
  std::vector<uint32_t> uses(module.id_limit());
  const auto for_each_used = [](const Inst& inst, const auto& visit) {
    inst.for_each_id(visit);
    visit(result_type(inst));
  };
  for_each_instruction(module, [&](Id, const Inst& inst) {
    for_each_used(inst, [&](Id used) { ++uses[used.index]; });
  });
  const ResourceTypes types(module);
  const Id globals = module.section(Section::Globals);
  for (Id id = module.prev(globals); id != globals; id = module.prev(id)) {
    const Id type = module.op(id) == Op::TypePointer ? pointee(module, id) : id;
    if (uses[id.index] > 0 || !types.holds_handle(type) || types.is_handle(type)) continue;
    for_each_used(module[id], [&](Id used) { --uses[used.index]; });
    erase(module, id);
  }
}

}  // namespace

void split_descriptors(const Context& context, DescriptorKinds kinds) {
  DescriptorSplitter splitter(context, kinds);
  while (splitter.run()) {
  }
  erase_unused_descriptor_types(context.module);
}

}  // namespace whittle::spirv
