#pragma once

// What can be told about pointers from the instructions that make them.

#include "spirv/context.h"
#include "spirv/ir/variables.h"
#include "support/compiler.h"

namespace whittle::spirv {

/// Memories that cannot overlap each other.
enum class Memory : uint8_t { Local, Output, Workgroup, External, ReadOnly };
inline constexpr size_t kWritableMemories = 4;

inline bool may_use_pointer(Op op) {
  return !is_lanewise(op) && !is_marker(op) && op != Op::CompositeExtract && op != Op::Exit;
}

/// Calls `visit(Id&)` for the operands that can be pointers, and spares the commonest instructions
/// a look at the rest.
template <typename Visit>
WHITTLE_ALWAYS_INLINE inline void for_each_possible_pointer(const Inst& inst, const Visit& visit) {
  if (inst.op == Op::Load || is_access_chain(inst.op)) return visit(inst.pointer());
  if (may_use_pointer(inst.op)) inst.for_each_id(visit);
}

/// The indices from the root to `pointer`.
IdList path_of(const Module& module, Id pointer);

/// Whether all are global, and so the same for each invocation and on each trip of a loop.
inline bool are_fixed(const Module& module, const IdList& ids) {
  return std::ranges::all_of(ids, [&](Id id) { return module[id].is_global; });
}

/// Whether the indices are constants that pick a part which an object of `type` certainly has.
bool leads_within(const Module& module, Id type, std::span<const Id> indices);

/// Whether an index may lead out of its array and into a neighbour. Only for logical pointers is
/// that undefined.
inline bool is_physical(const Context& context, Id pointer) {
  return context.has_physical_addressing ||
         storage_of(context.module, pointer) == spv::StorageClass::PhysicalStorageBuffer;
}

bool is_descriptor_array(const Module& module, Id root);

Memory memory_of(const Context& context, Id pointer);

/// Whether it is a load that gives the same value whenever it runs.
inline bool is_invariant_load(const Context& context, const Inst& inst) {
  return inst.op == Op::Load && !inst.is_pinned &&
         memory_of(context, inst.pointer()) == Memory::ReadOnly;
}

/// False only if the two certainly reach different bytes. Both are in the same memory.
bool may_alias(const Context& context, Id a, Id b);

inline bool traces_rays(const Module& module) {
  return module.declares(spv::Capability::RayTracingKHR) ||
         module.declares(spv::Capability::RayTracingNV);
}

/// Pins the accesses that must happen as written: those of Volatile and Coherent memory, and of
/// built-ins and textures that change while the shader runs.
void pin_volatile_accesses(const Context& context);

}  // namespace whittle::spirv
