#pragma once

// The variables that pointers lead into.

#include "spirv/ir/declarations.h"
#include "support/compiler.h"

namespace whittle::spirv {

/// What a chain of access chains and copies starts from: a variable, or a pointer of unknown
/// origin.
inline Id root_of(const Module& module, Id pointer) {
  while (is_access_chain(module.op(pointer)) || module.op(pointer) == Op::CopyObject) {
    pointer = module[pointer].pointer();
  }
  return pointer;
}

inline bool is_local_variable(const Inst& inst) {
  return inst.op == Op::Variable && !inst.is_global;
}

/// Whether no other invocation can reach what the pointer leads to.
inline bool is_invocations_own(const Module& module, Id pointer) {
  const spv::StorageClass storage = storage_of(module, pointer);
  return storage == spv::StorageClass::Function || storage == spv::StorageClass::Private;
}

/// Whether the built-in changes when an invocation moves to another subgroup, as tracing a ray may
/// make it.
inline bool describes_subgroup(spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  return built_in == SubgroupSize || built_in == SubgroupLocalInvocationId ||
         (built_in >= SubgroupEqMask && built_in <= SubgroupLtMask) || built_in == WarpIDNV ||
         built_in == SMIDNV;
}

/// Whether nothing can write the memory that this root leads into.
WHITTLE_ALWAYS_INLINE inline bool is_read_only(const Module& module, Id root) {
  using enum spv::StorageClass;
  const spv::StorageClass storage = storage_of(module, root);
  if (storage != Uniform) {
    return storage == Input || storage == PushConstant || storage == ShaderRecordBufferKHR ||
           holds_handles(storage);
  }
  // In the Uniform class, a block is writable if it is a BufferBlock.
  if (module.op(root) != Op::Variable) return false;
  return !has_trait(module, module[innermost_element(module, value_type(module, root))],
                    kBufferBlock);
}

}  // namespace whittle::spirv
