#pragma once

#include <llvm/IR/InstrTypes.h>

#include <variant>

#include "llvm/memory/displacement.h"
#include "llvm/memory/initialization.h"
#include "llvm/memory/memory.h"

namespace whittle::plugin {

/// The steps that make pointers or use them. Each may let objects escape, so the solver runs it
/// whenever an operand grows, even if its result is already "anything".
namespace effect {

// The operands of these start with a pointer and the indices of the displacement.
struct Move {
  Displacement displacement;
};
struct Load {
  Displacement displacement;
  llvm::Type* type;
  /// What the load is declared to give, for when memory does not tell.
  ValueSet otherwise = ValueSet::kAnything;
};
/// The last operand is the value.
struct Store {
  Displacement displacement;
  llvm::Type* type;
};
/// Loads a value that has no set, such as a float.
struct LoadBytes {
  Displacement displacement;
  int64_t size;
};
/// Stores a value that has no set, but that may be a constant.
struct StoreBytes {
  Displacement displacement;
  Length length;
  llvm::Constant* value;
};

/// Operands: the target, the source and the length.
struct Copy {
  llvm::CallBase* call;
};
/// Operands: the target, the byte and the length.
struct Fill {
  llvm::CallBase* call;
  std::optional<ByteRanges> overwritten;
};
/// Operand: a pointer that outside code uses during a call, but does not keep. It always counts as
/// read: LLVM may have inferred "write-only" from a read whose result did not matter to it.
struct Lend {
  bool may_write;
  /// Whether it only goes forward from the pointer, as the C library does.
  bool goes_forward;
};

/// No operand, or for `realloc` the old object.
struct Allocate {
  llvm::CallBase* call;
  bool is_zeroed;
};
/// Operand: the result of a call. Gives the call its own copy of an object that is fresh.
struct Adopt {
  llvm::CallBase* call;
  std::optional<ByteRanges> overwritten;
};

/// Operands: a condition and two pointers.
struct Choose {};
/// Operands: pointers that go where no set follows them.
struct Escape {};
/// Operands: two pointers, of which a distance is taken as an integer.
struct Subtract {};
/// Operand: a pointer that `function` returns, perhaps to outside code.
struct Return {
  llvm::Function* function;
};
/// Operand: a pointer that another module's copy of this code may have made.
struct AllowTwins {};
/// Operands: the callee of an indirect call, and the pointers among its arguments.
struct Pass {
  llvm::CallBase* call;
};

}  // namespace effect

using Effect = std::variant<effect::Move, effect::Load, effect::Store, effect::LoadBytes,
                            effect::StoreBytes, effect::Copy, effect::Fill, effect::Lend,
                            effect::Allocate, effect::Adopt, effect::Choose, effect::Escape,
                            effect::Subtract, effect::Return, effect::AllowTwins, effect::Pass>;

/// The members of `pointers` that `user` may access or call. That leaves out null, except in a
/// program for which it is an address like any other.
Addresses usable_addresses(ValueSet pointers, const llvm::Instruction& user, Lattice& lattice);

/// The function that a call through `callee` enters with its own arguments, or null if the call
/// runs code that we do not see.
llvm::Function* entered_through(const Address& callee, const llvm::CallBase& call,
                                const Objects& objects);

/// Gives the effect's result, or "nothing" if it has none.
ValueSet perform(Effect& effect, std::span<const ValueSet> operands, Lattice& lattice,
                 Memory& memory, IndexRanges& ranges, Memory::Signals& watched);

}  // namespace whittle::plugin
