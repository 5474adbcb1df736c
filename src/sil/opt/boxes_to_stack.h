#pragma once

#include "sil/opt/passes.h"

namespace whittle::sil {

/// Moves a variable from its heap box to the stack, unless an escaping closure holds the box.
/// The closures and local functions that take the box are cloned to take the address instead.
///
///   %b = alloc_box ${ var T }          %s = alloc_stack $T
///   partial_apply @f(copy %b)     =>   partial_apply @f_unboxed(%s)
///   destroy_value %b                   destroy_addr %s; dealloc_stack %s
///
/// The variable is destroyed exactly where the box's last owner was. A noncopyable variable loses
/// the marks on its accesses, and gets one that lets it be consumed and assigned.
void move_boxes_to_stack(Module& module, const PassOptions& options);

/// The same for a module that is only checked. It also moves a noncopyable variable that a named
/// closure captures, in a form that swiftc's own checker could not follow afterwards.
void move_boxes_to_stack_for_checking(Module& module);

}  // namespace whittle::sil
