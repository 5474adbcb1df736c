#pragma once

// The variables that pointers lead into.

#include "spirv/ir/annotations.h"
#include "spirv/ir/types.h"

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

/// Whether nothing can write the memory that this root leads into.
[[gnu::always_inline]] inline bool is_read_only(const Module& module, Id root) {
  using enum spv::StorageClass;
  const spv::StorageClass storage = storage_class(module, module.type_of(root));
  if (storage != Uniform) {
    return storage == Input || storage == PushConstant || storage == ShaderRecordBufferKHR ||
           holds_handles(storage);
  }
  // In the Uniform class, a block is writable if it is a BufferBlock.
  if (module.op(root) != Op::Variable) return false;
  Id type = pointee(module, module.type_of(root));
  while (module.op(type) == Op::TypeArray || module.op(type) == Op::TypeRuntimeArray) {
    type = member_type(module, type, 0);
  }
  return !has_trait(module, module[type], kBufferBlock);
}

}  // namespace whittle::spirv
