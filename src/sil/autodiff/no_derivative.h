#pragma once

#include <set>
#include <string>
#include <vector>

#include "sil/ir/module.h"

namespace whittle::sil::autodiff {

/// The field's name in the source: a wrapped property `x` is stored as `_x`.
std::string_view property_name(const Field& field, const TypeTable& types);

/// The stored properties that are `@noDerivative`, by the user's word or by swiftc's inference.
/// What is read from one is a constant, whatever was stored there.
class NoDerivativeFields {
 public:
  explicit NoDerivativeFields(Module& module);

  bool contains(const Declaration& owner, const Field& field) const;
  /// Whether the value is such a property, or the address of one.
  bool contains(const Value* part) const;
  /// The types of a struct's fields, with one that holds no number in place of each such property.
  std::vector<Type> masked(const Declaration& owner, std::vector<Type> types) const;

 private:
  TypeTable& types_;
  std::set<std::string, std::less<>> names_;  ///< `Outer.Inner.field`.
};

/// Whether the function or accessor is declared `@noDerivative`, so that its results are constants.
/// One that changes an argument does not count: the argument's derivative would be out of date.
bool has_no_derivative(const Function& function);

}  // namespace whittle::sil::autodiff
