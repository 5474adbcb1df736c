#pragma once

#include "sil/opt/passes.h"

namespace whittle::sil {

/// No function of more instructions is inlined for being small.
inline constexpr size_t kMaxInlinedSize = 200;

/// Replaces calls of small functions by their bodies, callees first, so that the other passes see
/// a getter's copy and its caller's destroy together.
///
///   %r = apply @f(%x)   =>   %b = begin_borrow [lexical] %x; <body of f on %b>; end_borrow %b
///
/// Arguments get the lexical lifetimes that they had as parameters, so none gets shorter.
void inline_small_functions(Module& module, const PassOptions& options);

/// Whether `inline_call` can take this `apply` or `try_apply`. Generic callees it cannot, because
/// their types would have to be lowered again.
bool can_inline(const Instruction& call);
void inline_call(Instruction& call);

/// The same with a body that stands for the callee's, such as a lowered copy of it.
bool can_inline(const Instruction& call, Function& body);
void inline_call(Instruction& call, Function& body);

/// Whether `caller` may name `callee`: code that is copied into other modules sees only some.
bool may_reference(const Function& caller, const Function& callee);

}  // namespace whittle::sil
