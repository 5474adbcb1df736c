#pragma once

#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "sil/autodiff/editing.h"
#include "sil/autodiff/fields.h"
#include "sil/autodiff/no_derivative.h"

namespace whittle::sil::autodiff {

/// Float, Double, or the builtin inside one, or an address of these.
bool is_scalar(Type type);
/// A scalar, or a vector of them.
bool is_numeric(Type type);
/// Whether iterating over it runs only the standard library's code, which merely moves elements.
bool is_library_sequence(Type type);
/// Whether, besides, it stores its numbers. A stride of Doubles computes them, so that no copy of
/// it yields zeros in their place.
bool can_shadow_sequence(Type type);

/// Knows where in a type its leaves, the Floats and Doubles, are, and generates walks over them.
class Leaves {
 public:
  explicit Leaves(Module& module) : module_(module), fields_(module) {}

  Fields& fields() { return fields_; }
  const NoDerivativeFields& no_derivative() const { return no_derivative_; }

  /// Whether a value of this type can carry a derivative.
  bool has_any(Type type);
  /// Whether all parts are known: none of them can hide a number from a walk.
  bool is_transparent(Type type) { return !find_part(type, &Leaves::is_hidden); }
  /// SIL spells no type for what is passed, returned or stored. Where such a value has leaves, this
  /// takes its type from where it goes, since a field's declaration may hide them behind an alias.
  void complete_types(Function& function);
  /// Fails unless an operator can take or return the type.
  void require_differentiable(Type type, const SourceLocation& place);

  /// The function `(inout T, inout _Cursor) -> Void` that visits each leaf.
  Function* walk(Type type, const SourceLocation& place);
  /// The same as an owned closure, of the type `_Walk<T>`.
  Value* walk_closure(Builder& builder, Type type, const SourceLocation& place);
  /// Sets all leaves at the address to zero.
  void clear(Builder& builder, Value* address, const SourceLocation& place);
  /// Makes the value at `target` like that at `model` in all but its leaves.
  void copy_all_but_leaves(Builder& builder, Value* model, Value* target,
                           const SourceLocation& place);

  /// The types of a struct's fields, an enum's payloads, or the elements of a tuple or a container.
  std::vector<Type> parts(Type type);

 private:
  /// The address of a struct's field or of a tuple's element.
  Value* project(Builder& builder, Value* address, Type type, size_t index) const;
  /// The function `(inout T) -> Void` that sets each leaf to zero.
  Function* clearing(Type type, const SourceLocation& place);
  bool has_other_parts(Type type) { return static_cast<bool>(find_part(type, &Leaves::is_other)); }
  /// The first of `type` and its parts, at any depth, for which the test holds.
  Type find_part(Type type, bool (Leaves::*test)(Type) const);
  bool is_leaf(Type type) const;
  /// Whether the type is neither a leaf nor made of parts that may be leaves.
  bool is_other(Type type) const;
  bool is_hidden(Type type) const;
  const Declaration* structure(Type type) const;
  /// Null unless a case has a payload.
  const Declaration* enumeration(Type type) const;

  Module& module_;
  Fields fields_;
  NoDerivativeFields no_derivative_{module_};
  std::map<std::string_view, bool> has_any_;
  std::map<std::string_view, Function*> walks_;
  std::map<std::string_view, Function*> clearings_;
};

/// The zero of a scalar or a vector type, which is also the number of the tape's step for
/// constants.
Value* zero_of(Builder& builder, Type type);

}  // namespace whittle::sil::autodiff
