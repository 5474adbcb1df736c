#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sil/autodiff/conformances.h"

namespace whittle::sil::autodiff {

/// Spells concrete types in place of generic parameters and of their associated types.
///
///   (L.Input, Array<L>)   =>   (Double, Array<Dense>)
///
/// It fails rather than leave a member such as `Dense.Input`: the analysis would not know that for
/// a Double. Patterns and box layouts bind parameters of their own, and stay as they are.
class Substitution {
 public:
  Substitution(Conformances& conformances, std::span<const std::string_view> names,
               std::span<const Type> types)
      : conformances_(conformances), names_(names), types_(types) {}

  /// For a type or an instruction's syntax.
  std::optional<std::string> operator()(std::string_view text) const;
  /// Unknown on failure.
  Type operator()(Type type) const;

 private:
  /// Takes the members that follow a parameter off `rest`, and returns what they stand for.
  Type take_members(Type type, std::string_view& rest) const;

  Conformances& conformances_;
  std::span<const std::string_view> names_;
  std::span<const Type> types_;
};

/// Takes a generic signature, if there is one, off the text, and returns its parameters.
std::vector<std::string_view> take_generic_names(std::string_view& text, TypeTable& types);

}  // namespace whittle::sil::autodiff
