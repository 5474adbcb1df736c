#pragma once

// Questions about, and edits of, what a module declares outside its functions.

#include <optional>
#include <string_view>
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declaration_views.h"

namespace whittle::spirv {

inline constexpr uint32_t kVersion13 = 0x10300;
inline constexpr uint32_t kVersion15 = 0x10500;

/// Creates an instruction at the end of a section.
Id declare(Module& module, Section section, Op op, Id type, Operands operands,
           LiteralMask literals = 0);

void add_capability(Module& module, spv::Capability capability);
void remove_capability(Module& module, spv::Capability capability);
void add_extension(Module& module, std::string_view name);
void remove_extension(Module& module, std::string_view name);
/// Must precede the making of a Glsl instruction.
void import_glsl(Module& module);

MemoryModelDecl memory_model(const Module& module);
inline bool has_vulkan_memory_model(const Module& module) {
  return memory_model(module).model() == spv::MemoryModel::Vulkan;
}
bool has_execution_mode(const Module& module, spv::ExecutionMode mode);

/// Whether it is a constant that is the built-in WorkgroupSize.
bool is_workgroup_size(const Module& module, Id id);
/// The first such constant, or none.
Id find_workgroup_size(const Module& module);

/// An undecorated type with these operands, which is declared if there is none.
Id find_or_add_type(Module& module, Op op, Operands operands = {});
Id add_global_variable(Module& module, spv::StorageClass storage, Id pointee);
/// The typed ones.
std::vector<Id> global_variables(const Module& module);
/// The globals that may be or name a variable. It leaves out debug information and the constants of
/// known value, of which a shader with tables has thousands.
IdList declarations_besides_constants(const Module& module);

inline Id value_type(const Module& module, Id pointer) {
  return pointee(module, module.type_of(pointer));
}
inline spv::StorageClass storage_of(const Module& module, Id pointer) {
  return storage_class(module, module.type_of(pointer));
}
inline bool is_input_or_output(const Module& module, Id pointer) {
  return is_one_of(storage_of(module, pointer), spv::StorageClass::Input,
                   spv::StorageClass::Output);
}
/// Makes a variable hold another type. Its users are left to the caller.
inline void set_value_type(Module& module, Id variable, Id type) {
  module[variable].type = pointer_type(module, storage_of(module, variable), type);
}

inline bool is_array_type(const Module& module, Id type) {
  return ArrayType::matches(module.op(type));
}
/// Of an array, matrix or vector.
inline Id element_type(const Module& module, Id type) { return member_type(module, type, 0); }
/// The type that an access chain's index leads to from `type`; see `member_type`.
inline Id indexed_type(const Module& module, Id type, Id index) {
  return member_type(module, type, integer_value(module, index).value_or(0));
}
/// What is left of a type without the arrays around it.
Id innermost_element(const Module& module, Id type);

/// The instruction whose operands are the variables that an entry point lists.
inline Inst& interface_of(Module& module, Id entry) {
  return module[EntryPoint(module[entry]).interface()];
}
/// Erases a global variable, and lists its parts in each interface that had it.
void replace_with_parts(Module& module, Id variable, Operands parts);

void set_name(Module& module, Id target, std::string_view name);
std::string_view member_name(const Module& module, Id type, uint32_t member);

inline bool has_decoration(const Module& module, Id target, spv::Decoration kind) {
  return static_cast<bool>(find_decoration(module, target, kind));
}
void set_decoration(Module& module, Id target, spv::Decoration kind, uint32_t value);
/// From the target and from its members.
void remove_decoration(Module& module, Id target, spv::Decoration kind);
/// For each member of a struct, its decoration's first parameter; zero if that takes none.
std::vector<std::optional<uint32_t>> member_decorations(const Module& module, Id type,
                                                        spv::Decoration kind);

/// Removes the members of a struct that are not kept, and renumbers the annotations of the rest.
void keep_members(Module& module, Id type, const std::vector<bool>& is_kept);

}  // namespace whittle::spirv
