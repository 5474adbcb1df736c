#pragma once

// What the validator's files offer one another.

#include "spirv/validate/state.h"

namespace whittle::spirv::validation {

// The rules that signatures.txt names. Each runs once the operands are checked against the table,
// and the result is defined.
#define WHITTLE_RULE(name) RuleFunction name;
#include "spirv/generated/rule_names.inc"
#undef WHITTLE_RULE

// walk.cpp
void walk(State& s);
/// Checks the operands of an instruction that lies inside another, and runs its rule.
void check_inner_instruction(State& s, const Instruction& inst, const Form& form);

// operands.cpp
void check_operands_from(State& s, const Instruction& inst, const Step* step, uint32_t at);
void use_id(State& s, uint32_t id);
/// For the operands that the table does not describe: those that follow an enumerant.
const Type& value_type(State& s, uint32_t id, const char* name);
uint32_t string_length_in_words(State& s, std::span<const uint32_t> words);
void check_same_shape(State& s, const Instruction& inst, const Type& type, const Type& other,
                      const char* name);

// sections.cpp
void enter_section(State& s, Place section, Op op);
void enter_code(State& s, Op op);
void finish_sections(State& s);

// requirements.cpp
void check_requirement(State& s, uint32_t index, Op op, const char* name);
void check_enumerant_requirement(State& s, Op op, OperandKind kind, const Enumerant& enumerant);
void check_declared_capabilities(State& s);

// coverage.cpp
bool is_covered(Capability capability);

// types.cpp
/// Makes the instruction's result a type that is nothing but its opcode so far.
Type& declare_type(State& s, const Instruction& inst, Traits traits, Contents contents = 0);
/// Notes that `type` has parts of this type.
void add_part(State& s, Type& type, const Type& part);
void add_members(State& s, Type& type, std::span<const uint32_t> ids);
void check_unique_types(State& s);
/// The type of a composite's part, or null if it has none with this index.
const Type* part_of(const Type& composite, uint32_t index);
bool is_composite(const Type& type);
bool is_block(State& s, const Type& type);

// matching_types.cpp
/// Whether both are arrays or structs whose parts match, whatever their decorations.
bool logically_match(State& s, const Type& a, const Type& b);
/// Whether both are structs whose members match and lie at the same offsets.
bool have_same_layout(State& s, const Type& a, const Type& b);

// composites.cpp
void check_constituents(State& s, const Instruction& inst);

// tensors.cpp
void check_tensor_constituents(State& s, const Instruction& inst);

// pointers.cpp
/// Whether the capabilities let a logical pointer of this type be chosen at run time.
bool may_be_variable_pointer(const State& s, const Type& pointer);
/// For an instruction whose result may be a pointer that it neither declares nor derives.
void check_pointer_result(State& s, const Instruction& inst);
/// For an instruction that can neither take nor make a logical pointer.
void forbid_logical_pointer(State& s, const Type& type);
void limit_stages_of_storage(State& s, StorageClass storage);

// memory.cpp
enum class Access : uint8_t { kRead, kWrite, kBoth };
/// Checks the memory operands from `at` on, if there are any, and returns where they end.
uint32_t check_memory_operands(State& s, const Instruction& inst, uint32_t at, const Type& pointer,
                               const Type& accessed, Access access);

// synchronization.cpp
std::optional<spv::Scope> check_scope(State& s, uint32_t id);
void check_execution_scope(State& s, Op op, uint32_t id);
void check_memory_scope(State& s, uint32_t id);
void check_semantics(State& s, const Instruction& inst, uint32_t at);

// images.cpp
/// For an operand that may come from OpSampledImage.
void check_combined_use(State& s, uint32_t id);

// extended.cpp
/// The number that ends the name of an instruction set, or else zero.
uint32_t version_of_set(std::string_view name);

// debug_info.cpp
void check_debug_operand(State& s, uint32_t id, DebugRole role, const char* name);

// annotations.cpp
void check_fast_math_flags(State& s, uint32_t flags);
void attach_member_decorations(State& s, Type& type);
/// The lowest of a set that is not empty.
Decoration first_of(DecorationSet set);

// decorations.cpp
void check_decoration_targets(State& s);

// block_layout.cpp
/// Of all that a PhysicalStorageBuffer pointer leads to, since no variable declares such memory.
void check_addressed_layouts(State& s);
/// For memory of this type that is reached in this storage class.
void check_explicit_layout(State& s, const Type& type, StorageClass storage, uint32_t variable);

// graphs.cpp
void finish_graphs(State& s);

/// An entry point, with what its rules have to know.
struct EntryPoint {
  uint32_t word;
  Stages model;
  uint32_t function;  ///< Its index.
  std::string_view name;
  std::span<const uint32_t> interface;
};

// entry_points.cpp
void check_entry_points(State& s);

// modes.cpp
void check_typed_modes(State& s);
std::optional<Instruction> find_mode(State& s, const EntryPoint& entry, spv::ExecutionMode mode);
/// Returns the properties, among kAnyModes, that the entry point has.
Stages check_modes_of(State& s, const EntryPoint& entry);

// interfaces.cpp
/// `used` has the global variables in the entry point's call tree, each once.
void check_interface(State& s, const EntryPoint& entry, std::span<const Mention> used);
/// Whether the variable has an outer array with an element for each vertex or primitive.
bool is_arrayed(State& s, const EntryPoint& entry, uint32_t variable);

// locations.cpp
void check_locations(State& s, const EntryPoint& entry, std::span<const uint32_t> variables);

// builtins.cpp
void check_builtin_declaration(State& s, uint32_t id);
void check_builtin_use(State& s, const EntryPoint& entry, uint32_t variable);

// variables.cpp
/// Whether a capability allows numbers of 8 or 16 bits in this storage class.
bool can_store(const State& s, StorageClass storage, uint32_t width);
/// What a variable holds. kNoType for an untyped one that does not say.
const Type& data_type_of(State& s, uint32_t variable);
void check_binding(State& s, uint32_t variable);

}  // namespace whittle::spirv::validation
