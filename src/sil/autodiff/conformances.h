#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sil/ir/module.h"

namespace whittle::sil::autodiff {

/// A function with the types for its generic parameters, if it has any.
struct GenericCall {
  Function* function = nullptr;
  std::vector<Type> types;
};

/// What the module's witness tables, also the generic and conditional ones, say of concrete types.
/// A condition needs no check: swiftc has accepted the code that relies on it.
class Conformances {
 public:
  explicit Conformances(Module& module);

  Module& module() const { return module_; }
  /// The type that `type.name` stands for, such as `Double` for `Array<Double>.Element`; or
  /// unknown.
  Type associated_type(Type type, std::string_view name);
  /// The witness of a requirement, such as `Layer.forward`. The first of `types` is the conforming
  /// one, and the rest are the requirement's own. `declared_type` tells overloads apart.
  std::optional<GenericCall> find_witness(std::string_view requirement,
                                          std::string_view declared_type,
                                          const std::vector<Type>& types) const;
  /// Whether one of the module's tables has a witness of the requirement for this type.
  bool has_witness(std::string_view requirement, Type type) const;
  std::vector<std::string_view> requirements_met_by(std::string_view function) const;

 private:
  struct Method {
    std::string_view requirement;
    std::string_view declared_type;
    std::string_view witness;
  };
  struct Table {
    Type pattern;  ///< The conforming type, in terms of `generic_names`.
    std::vector<std::string_view> generic_names;
    /// Otherwise no methods are listed: a library's witnesses need not be linked into the program.
    bool is_own = false;
    std::vector<std::pair<std::string_view, std::string_view>> associated_types;
    std::vector<Method> methods;
  };

  void read_header(std::string_view code);
  void read_entry(std::string_view code);
  /// The table's generic arguments that make its pattern into `type`.
  std::optional<std::vector<Type>> match(const Table& table, Type type) const;
  Type find_associated_type(Type type, std::string_view name);

  Module& module_;
  std::vector<Table> tables_;
  size_t depth_ = 0;
};

/// `<Self where Self : P> (Self) -> () -> Int` from a `witness_method`.
std::string_view declared_type_of(const Instruction& method);

}  // namespace whittle::sil::autodiff
