#pragma once

#include "sil/ir/function.h"

namespace whittle::sil {

/// Reads a value where it lies, in place of a copy on the stack that is only read.
///
///   copy_addr %x to [init] %t; apply %f(%t); destroy_addr %t   =>   apply %f(%x)
///
/// The source stays unchanged until the copy would have been destroyed, so no lifetime changes. A
/// closure on the stack only reads an `@in_guaranteed` capture, but one on the heap takes it. A
/// call reads the elements of a `@pack_guaranteed` pack.
void forward_copies(Function& function);

}  // namespace whittle::sil
