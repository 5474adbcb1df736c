#pragma once

#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "sil/autodiff/conformances.h"

namespace whittle::sil::autodiff {

/// The types of stored properties and of enums' payloads.
///
/// Declarations spell them with aliases and sugar, and do not show the box of an indirect case. So
/// what the instructions spell comes first, also where they do so for generic arguments.
class Fields {
 public:
  explicit Fields(Module& module);

  Conformances& conformances() { return conformances_; }
  /// Takes note of the types that the function's instructions spell.
  void read(Function& function);

  /// The declaration, if the type is a copyable one of this kind; or null.
  const Declaration* declared_as(Declaration::Kind kind, Type type) const;
  /// For a declared struct or enum, a type for each field or case, which may be unknown. A case
  /// without a payload has `()`.
  std::vector<Type> of(Type type);
  /// What a box holds.
  Type content_of(Type box);

  /// Tells the module's TypeTable whether a concrete type is trivial, where its fields show that.
  void learn_triviality_of(Type type);
  /// Whether the type is known to fit in an SSA value, and whether it is trivial is known too.
  bool is_loadable(Type type);

 private:
  using Key = std::pair<std::string_view, std::string_view>;
  struct Pattern {
    Type owner;  ///< Its generic arguments are all parameters.
    Type field;
  };

  void note(const Function& function, const Value& owner, std::string_view name,
            const Value& field);
  Type type_of(Type owner, const Declaration& declared, const Field& field);
  /// Unknown for a type that may not be loadable.
  Triviality loadable_triviality(Type type, size_t depth);

  Module& module_;
  Conformances conformances_;
  std::map<Key, Type> spelled_;      ///< By the owner's whole type.
  std::map<Key, Pattern> patterns_;  ///< By the owner's name.
};

}  // namespace whittle::sil::autodiff
