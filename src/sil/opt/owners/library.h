#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sil/ir/module.h"
#include "sil/text/builder.h"

/// The standard library's copy-on-write containers, known by the symbols of their functions.
namespace whittle::sil::owners {

/// The subscripts come last: those of arrays, then those of dictionaries.
enum class Operation : uint8_t {
  Other,
  Literal,        ///< Makes a container, and looks at no other.
  Count,          ///< Reads no element.
  IsEmpty,        ///< Of any collection.
  EndElement,     ///< `first` or `last`, of any collection.
  Pure,           ///< Another function of its arguments alone.
  Grow,           ///< Mutates an array and keeps all its elements.
  Join,           ///< `a + b`, which copies `a` and appends to the copy.
  Merge,          ///< Takes over `self`, and returns it mutated.
  Reduce,         ///< `reduce(_:_:)`.
  Swap,           ///< Moves two values, and copies no buffer.
  GetElement,     ///< (result, index, array)
  ModifyElement,  ///< (index, array)
  GetEntry,       ///< (result, key, dictionary)
  GetDefault,     ///< (result, key, default, dictionary)
  ModifyEntry,    ///< (key, dictionary)
  ModifyDefault,  ///< (key, default, dictionary)
  SetEntry,       ///< (value, key, dictionary)
  UpdateEntry,    ///< (old value, value, key, dictionary)
};

inline bool is_call(const Instruction& instruction) {
  return instruction.is_apply() && !instruction.is(Op::partial_apply);
}

/// Whether the instruction calls a function that the standard library defines.
bool is_library_call(const Instruction& call);

/// `Other` for an instruction that is no call.
Operation operation_of(const Instruction& instruction);

/// The address or the value that a subscript is given as its index or key.
Value* index_of(const Instruction& subscript);

/// Whether this is `Array`, `String`, `Set`, `Dictionary` or one of their kin.
bool is_container(Type type, const Function& function);

/// The type of a call's operand, with the call's generic arguments put in.
Type parameter_type(Use use);

/// `<A, B>`, or nothing.
std::string spell_substitutions(const std::vector<Type>& types);

/// A function of the library that rewritten code calls.
struct LibraryFunction {
  std::string_view symbol;
  std::string_view type;

  /// Declares the function if the module does not.
  Value* reference(Builder& builder) const;
};

extern const LibraryFunction kIndexForKey;
extern const LibraryFunction kGetValues;
extern const LibraryFunction kGetValue;
extern const LibraryFunction kModifyValues;
extern const LibraryFunction kModifyValue;
extern const LibraryFunction kReduceInto;

/// The `+=` that does in place what a `Join` does to its copy.
const LibraryFunction& in_place_join(const Instruction& join);

struct ElementAccessors {
  LibraryFunction get;
  LibraryFunction modify;
};

/// For a `GetElement` or a `ModifyElement`.
const ElementAccessors& element_accessors(const Instruction& subscript);

/// An owned container without a buffer of its own.
Value* make_empty(Builder& builder, Type container);

}  // namespace whittle::sil::owners
