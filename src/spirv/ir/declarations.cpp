#include "spirv/ir/declarations.h"

#include <cstring>
#include "support/error.h"

namespace whittle::spirv {
namespace {

IdList string_operands(std::string_view text) {
  IdList words(text.size() / sizeof(Id) + 1, Id{});
  std::memcpy(static_cast<void*>(words.data()), text.data(), text.size());
  return words;
}

Id add_to(Module& module, Section section, Op op, Operands literals) {
  const Id id = module.create(op, {}, literals, literals_from(0));
  module[id].is_global = true;
  return module.append(module.section(section), id);
}

}  // namespace

void add_capability(Module& module, spv::Capability capability) {
  if (module.declares(capability)) return;
  add_to(module, Section::Capabilities, Op::Capability, {literal(capability)});
}

void remove_capability(Module& module, spv::Capability capability) {
  for (Id id : module.list(Section::Capabilities)) {
    if (module.op(id) == Op::Capability && module[id][0] == literal(capability)) module.unlink(id);
  }
}

void add_extension(Module& module, std::string_view name) {
  for (Id id : module.list(Section::Extensions)) {
    if (module.op(id) == Op::Extension && module[id].string(0) == name) return;
  }
  add_to(module, Section::Extensions, Op::Extension, string_operands(name));
}

void remove_extension(Module& module, std::string_view name) {
  for (Id id : module.list(Section::Extensions)) {
    if (module.op(id) == Op::Extension && module[id].string(0) == name) module.unlink(id);
  }
}

void import_glsl(Module& module) {
  for (Id id : module.list(Section::Imports)) {
    if (id == module.glsl_import) return;
  }
  module.glsl_import =
      add_to(module, Section::Imports, Op::ExtInstImport, string_operands("GLSL.std.450"));
  module[module.glsl_import].cache = static_cast<uint32_t>(InstructionSet::Glsl);
}

Inst& memory_model(const Module& module) {
  for (Id id : module.list(Section::MemoryModel)) {
    if (module.op(id) == Op::MemoryModel) return module[id];
  }
  throw Error("the module has no OpMemoryModel");
}

bool has_vulkan_memory_model(const Module& module) {
  return memory_model(module)[kModelOperand] == literal(spv::MemoryModel::Vulkan);
}

bool has_execution_mode(const Module& module, spv::ExecutionMode mode) {
  for (Id id : module.list(Section::ExecutionModes)) {
    if (module[id][1] == literal(mode)) return true;
  }
  return false;
}

Id find_or_add_type(Module& module, Op op, Operands operands) {
  for (Id id : module.list(Section::Globals)) {
    const Inst& type = module[id];
    if (type.op == op && !type.decorations && std::ranges::equal(type.args(), operands)) return id;
  }
  const Id id = module.create(op, {}, operands);
  module[id].is_global = true;
  derive_shape(module, id);
  return module.append(module.section(Section::Globals), id);
}

Id add_global_variable(Module& module, spv::StorageClass storage, Id pointee) {
  const Id id = module.create(Op::Variable, pointer_type(module, storage, pointee),
                              {literal(storage)}, /*literals=*/0b01);
  module[id].is_global = true;
  return module.append(module.section(Section::Globals), id);
}

std::vector<Id> global_variables(const Module& module) {
  std::vector<Id> variables;
  for (Id id : module.list(Section::Globals)) {
    if (module.op(id) == Op::Variable) variables.push_back(id);
  }
  return variables;
}

Id innermost_element(const Module& module, Id type) {
  while (is_array_type(module, type)) type = module[type][0];
  return type;
}

void list_beside(Module& module, Id known, Operands added) {
  for (Id entry : module.list(Section::EntryPoints)) {
    Inst& interface = module[module[entry].link()];
    if (std::ranges::count(interface.args(), known) == 0) continue;
    IdList variables(interface.operands, interface.operands + interface.count);
    variables.insert(variables.end(), added.begin(), added.end());
    module.set_operands(interface, variables);
  }
}

void set_name(Module& module, Id target, std::string_view name) {
  module[target].names = module.create(Op::Name, {}, string_operands(name), literals_from(0));
}

std::string_view member_name(const Module& module, Id type, uint32_t member) {
  for (Id node = module[type].names; node; node = module[node].link()) {
    const Inst& name = module[node];
    if (name.op == Op::MemberName && name.word(0) == member) return name.string(1);
  }
  return {};
}

void set_decoration(Module& module, Id target, spv::Decoration kind, uint32_t value) {
  remove_decoration(module, target, kind);
  decorate(module, target, kind, {literal(value)});
}

void remove_decoration(Module& module, Id target, spv::Decoration kind) {
  remove_decorations(module, target,
                     [&](const Inst& node) { return decoration_kind(node) == kind; });
}

std::vector<std::optional<uint32_t>> member_decorations(const Module& module, Id type,
                                                        spv::Decoration kind) {
  std::vector<std::optional<uint32_t>> values(module[type].count);
  for (Id id = module[type].decorations; id; id = module[id].link()) {
    const Inst& node = module[id];
    if (is_member_decoration(node.op) && decoration_kind(node) == kind &&
        node.word(0) < values.size()) {
      values[node.word(0)] = node.count > 2 ? node.word(2) : 0;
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

  const auto renumbered = [&](Id node) {
    const Id copy = module.clone(node);
    if (module.op(node) != Op::MemberName && !is_member_decoration(module.op(node))) return copy;
    const uint32_t member = module[node].word(0);
    if (member >= new_index.size() || !is_kept[member]) return Id{};
    module[copy].operand(0) = literal(new_index[member]);
    return copy;
  };
  for (Id node : annotation_nodes(module, std::exchange(inst.decorations, {}))) {
    if (const Id copy = renumbered(node)) add_decoration(module, type, copy);
  }
  for (Id node : annotation_nodes(module, std::exchange(inst.names, {}))) {
    if (const Id copy = renumbered(node)) module[copy].link() = std::exchange(inst.names, copy);
  }
}

}  // namespace whittle::spirv
