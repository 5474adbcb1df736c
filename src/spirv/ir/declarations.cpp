#include "spirv/ir/declarations.h"

#include <cstring>

#include "spirv/ir/debug_info.h"
#include "spirv/ir/edits.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

IdList string_operands(std::string_view text) {
  IdList words(text.size() / sizeof(Id) + 1, Id{});
  std::memcpy(static_cast<void*>(words.data()), text.data(), text.size());
  return words;
}

}  // namespace

Id declare(Module& module, Section section, Op op, Id type, Operands operands,
           LiteralMask literals) {
  const Id id = module.create(op, type, operands, literals);
  module[id].is_global = true;
  return module.append(module.section(section), id);
}

void add_capability(Module& module, spv::Capability capability) {
  if (module.declares(capability)) return;
  declare(module, Section::Capabilities, Op::Capability, {}, {literal(capability)},
          literals_from(0));
}

void remove_capability(Module& module, spv::Capability capability) {
  for (Id id : module.list(Section::Capabilities)) {
    if (module.op(id) == Op::Capability && CapabilityDecl(module[id]).capability() == capability) {
      module.unlink(id);
    }
  }
}

void add_extension(Module& module, std::string_view name) {
  for (Id id : module.list(Section::Extensions)) {
    if (module.op(id) == Op::Extension && StringDecl(module[id]).text() == name) return;
  }
  declare(module, Section::Extensions, Op::Extension, {}, string_operands(name), literals_from(0));
}

void remove_extension(Module& module, std::string_view name) {
  for (Id id : module.list(Section::Extensions)) {
    if (module.op(id) == Op::Extension && StringDecl(module[id]).text() == name) module.unlink(id);
  }
}

void import_glsl(Module& module) {
  for (Id id : module.list(Section::Imports)) {
    if (module.instruction_set(id) == InstructionSet::Glsl) return;
  }
  module.register_import(declare(module, Section::Imports, Op::ExtInstImport, {},
                                 string_operands("GLSL.std.450"), literals_from(0)));
}

MemoryModelDecl memory_model(const Module& module) {
  for (Id id : module.list(Section::MemoryModel)) {
    if (module.op(id) == Op::MemoryModel) return MemoryModelDecl(module[id]);
  }
  throw Error("the module has no OpMemoryModel");
}

bool has_execution_mode(const Module& module, spv::ExecutionMode mode) {
  for (Id id : module.list(Section::ExecutionModes)) {
    if (ExecutionModeDecl(module[id]).mode() == mode) return true;
  }
  return false;
}

bool is_workgroup_size(const Module& module, Id id) {
  return has_trait(module, module[id], kBuiltIn) && !VariableDecl::matches(module.op(id)) &&
         decoration_value(module, id, spv::Decoration::BuiltIn) ==
             static_cast<uint32_t>(spv::BuiltIn::WorkgroupSize);
}

Id find_workgroup_size(const Module& module) {
  for (Id id : module.list(Section::Globals)) {
    if (is_workgroup_size(module, id)) return id;
  }
  return {};
}

Id find_or_add_type(Module& module, Op op, Operands operands) {
  for (Id id : module.list(Section::Globals)) {
    const Inst& type = module[id];
    if (type.op == op && !type.decorations && std::ranges::equal(type.args(), operands)) return id;
  }
  const Id id = declare(module, Section::Globals, op, {}, operands);
  derive_shape(module, id);
  return id;
}

Id add_global_variable(Module& module, spv::StorageClass storage, Id pointee) {
  return declare(module, Section::Globals, Op::Variable, pointer_type(module, storage, pointee),
                 {literal(storage)}, /*literals=*/0b01);
}

IdList declarations_besides_constants(const Module& module) {
  IdList found;
  for (Section section : {Section::Globals, Section::Trailer}) {
    for (Id id : module.list(section)) {
      const Inst& inst = module[id];
      if (!inst.is_constant && !describes_source(module, inst)) found.push_back(id);
    }
  }
  return found;
}

std::vector<Id> global_variables(const Module& module) {
  std::vector<Id> variables;
  for (Id id : module.list(Section::Globals)) {
    if (module.op(id) == Op::Variable) variables.push_back(id);
  }
  return variables;
}

Id innermost_element(const Module& module, Id type) {
  while (is_array_type(module, type)) type = element_type(module, type);
  return type;
}

void replace_with_parts(Module& module, Id variable, Operands parts) {
  for (Id entry : module.list(Section::EntryPoints)) {
    Inst& interface = interface_of(module, entry);
    if (std::ranges::count(interface.args(), variable) == 0) continue;
    insert_operands(module, interface, interface.count, parts);
  }
  erase(module, variable);
}

void set_name(Module& module, Id target, std::string_view name) {
  module[target].names = module.create(Op::Name, {}, string_operands(name), literals_from(0));
}

std::string_view member_name(const Module& module, Id type, uint32_t member) {
  for (Id node = module[type].names; node; node = module[node].link()) {
    const NameNode name(module[node]);
    if (name.is_on_member() && name.member() == member) return name.text();
  }
  return {};
}

void set_decoration(Module& module, Id target, spv::Decoration kind, uint32_t value) {
  remove_decoration(module, target, kind);
  decorate(module, target, kind, {literal(value)});
  // Decorations are interned, so this may have made nothing that the module counts.
  module.note_edit();
}

void remove_decoration(Module& module, Id target, spv::Decoration kind) {
  remove_decorations(module, target,
                     [&](const Inst& node) { return decoration_kind(node) == kind; });
}

std::vector<std::optional<uint32_t>> member_decorations(const Module& module, Id type,
                                                        spv::Decoration kind) {
  std::vector<std::optional<uint32_t>> values(module[type].count);
  for (Id id = module[type].decorations; id; id = module[id].link()) {
    const DecorationNode node(module[id]);
    if (node.is_on_member() && node.kind() == kind && node.member() < values.size()) {
      values[node.member()] = node.value().value_or(0);
    }
  }
  return values;
}

void keep_members(Module& module, Id type, const std::vector<bool>& is_kept) {
  Inst& inst = module[type];
  IdList members;
  std::vector<uint32_t> new_index;
  for (uint32_t i = 0; i < inst.count; ++i) {
    new_index.push_back(members.size());
    if (is_kept[i]) members.push_back(inst[i]);
  }
  module.set_operands(inst, members);

  // Gives the node's member its new index, and returns whether the node stays.
  const auto renumber = [&](auto node) {
    if (!node.is_on_member()) return true;
    if (node.member() >= new_index.size() || !is_kept[node.member()]) return false;
    module.set(node.member(), new_index[node.member()]);
    return true;
  };
  for (Id node : annotation_nodes(module, std::exchange(inst.decorations, {}))) {
    const Id copy = module.clone(node);
    if (renumber(DecorationNode(module[copy]))) add_decoration(module, type, copy);
  }
  for (Id node : annotation_nodes(module, std::exchange(inst.names, {}))) {
    const Id copy = module.clone(node);
    if (renumber(NameNode(module[copy]))) module[copy].link() = std::exchange(inst.names, copy);
  }
}

}  // namespace whittle::spirv
