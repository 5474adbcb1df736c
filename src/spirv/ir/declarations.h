#pragma once

// Questions about, and edits of, what a module declares outside its functions.

#include <optional>
#include <string_view>
#include "spirv/ir/annotations.h"
#include "spirv/ir/types.h"

namespace whittle::spirv {

inline constexpr uint32_t kVersion13 = 0x10300;
inline constexpr uint32_t kVersion15 = 0x10500;

void add_capability(Module& module, spv::Capability capability);
void remove_capability(Module& module, spv::Capability capability);
void add_extension(Module& module, std::string_view name);
void remove_extension(Module& module, std::string_view name);
/// Must precede the making of a Glsl instruction.
void import_glsl(Module& module);

/// The OpMemoryModel, and its operands.
Inst& memory_model(const Module& module);
inline constexpr uint32_t kAddressingOperand = 0;
inline constexpr uint32_t kModelOperand = 1;
bool has_vulkan_memory_model(const Module& module);
bool has_execution_mode(const Module& module, spv::ExecutionMode mode);

/// An undecorated type with these operands, which is declared if there is none.
Id find_or_add_type(Module& module, Op op, Operands operands = {});
Id add_global_variable(Module& module, spv::StorageClass storage, Id pointee);
std::vector<Id> global_variables(const Module& module);
inline Id value_type(const Module& module, Id pointer) {
  return pointee(module, module.type_of(pointer));
}
inline spv::StorageClass storage_of(const Module& module, Id pointer) {
  return storage_class(module, module.type_of(pointer));
}
inline bool is_array_type(const Module& module, Id type) {
  return module.op(type) == Op::TypeArray || module.op(type) == Op::TypeRuntimeArray;
}
/// What is left of a type without the arrays around it.
Id innermost_element(const Module& module, Id type);

/// Lists `added` in each interface that has `known`.
void list_beside(Module& module, Id known, Operands added);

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
