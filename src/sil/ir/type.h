#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace whittle::sil {

struct FunctionType;
struct TypeData;
class TypeTable;

enum class TypeKind : uint8_t { Nominal, Tuple, Function, Metatype, Box, Pack, Existential, Other };

/// Whether copying and destroying a value does nothing.
enum class Triviality : uint8_t { Unknown, Trivial, NonTrivial };

/// An interned SIL type: its spelling without the `$`, taken apart on demand.
///
/// Whittle has no type checker and sees no other module, so a type may be unknown: that is the
/// default Type, on which every query is safe and answers nothing.
class Type {
 public:
  Type() = default;
  explicit operator bool() const { return data_ != nullptr; }
  bool operator==(const Type&) const = default;

  std::string_view text() const;
  bool is_address() const { return text().starts_with('*'); }
  Type object() const;
  Type address() const;

  // The queries below see through an address, except `triviality`: addresses are trivial.

  TypeKind kind() const;
  /// A nominal type's name without generic arguments: `Dictionary.Keys`.
  std::string_view name() const;
  /// Generic arguments (outermost first), tuple or pack elements, or a box's fields.
  std::span<const Type> elements() const;
  /// Null unless this is a function type.
  const FunctionType* function() const;
  Triviality triviality() const;
  bool is_trivial() const { return triviality() == Triviality::Trivial; }
  /// Whether the triviality follows from the spelling and the declarations alone.
  bool is_deduced() const;

 private:
  friend class TypeTable;
  explicit Type(TypeData* data) : data_(data) {}
  const TypeData& shape() const;

  TypeData* data_ = nullptr;
};

enum class Convention : uint8_t {
  Unowned,  ///< No attribute, as on all trivial parameters.
  Owned,
  Guaranteed,
  In,
  InGuaranteed,
  Inout,
  InoutAliasable,
  Out,
  PackOwned,
  PackGuaranteed,
  PackInout,
  PackOut,
};

constexpr bool is_indirect(Convention convention) { return convention >= Convention::In; }

/// Whether the callee takes over the argument.
constexpr bool is_consuming(Convention convention) {
  return convention == Convention::Owned || convention == Convention::In;
}

/// A parameter, result or yield.
struct Parameter {
  Convention convention = Convention::Unowned;
  Type type;  ///< An object type, whatever the convention.
};

struct FunctionType {
  std::vector<std::string_view> attributes;     ///< `@convention(thin)`, `@async`, …
  std::vector<std::string_view> generic_names;  ///< The parameters that an apply substitutes.
  std::vector<Parameter> parameters;
  std::vector<Parameter> results;  ///< Direct and indirect, without the error.
  std::vector<Parameter> yields;
  std::optional<Parameter> error;
  /// What an apply passes: indirect results, an indirect error, then the parameters.
  std::vector<Parameter> arguments;

  bool has(std::string_view attribute) const;
  std::vector<Parameter> direct_results() const;
};

/// A stored property or an enum case.
struct Field {
  std::string name;
  std::string type;  ///< As SIL spells it; empty for a case without payload.
  bool is_let = false;
};

/// A type that the text declares.
struct Declaration {
  enum class Kind : uint8_t { Struct, Enum, Class, Protocol };

  Kind kind = Kind::Struct;
  std::string name;                        ///< With the enclosing types: `Outer.Inner`.
  std::vector<std::string> generic_names;  ///< With those of the enclosing types.
  std::vector<std::string> inherited;      ///< The superclass, if any, is first.
  std::vector<Field> fields;
  bool is_final = false;
  bool is_open = false;
  bool is_noncopyable = false;
  bool is_indirect = false;  ///< An enum that keeps some payload in a box.
  bool has_deinit = false;
  bool is_property_wrapper = false;

  const Field* field(std::string_view field_name) const;
};

/// Owns the types of a module, and all that is known about them.
class TypeTable {
 public:
  TypeTable();
  ~TypeTable();

  /// `text` has no `$`. Empty text gives the unknown type.
  Type get(std::string_view text);
  /// Unknown if an element is. One element gives that element.
  Type tuple(std::span<const Type> elements);

  /// Replaces generic parameters by spelling. The result is not lowered again, and dependent
  /// members such as `Array<Int>.Element` stay unresolved.
  Type substitute(Type type, std::span<const std::string_view> names,
                  std::span<const Type> arguments);

  void declare(Declaration declaration);
  /// Notes that the name stands for two types. Nothing is then known of it or of its nested types.
  void declare_ambiguous(const std::string& name);
  /// Null for types of other modules, and for a name that two types share.
  const Declaration* declaration(std::string_view name) const;
  /// Whether the name is the module's own or ambiguous, so that it is no standard type for certain.
  bool is_declared(std::string_view name) const;

  /// The object type of a stored property, or of an enum case's payload.
  Type field_type(Type aggregate, std::string_view field);
  /// The types of all stored properties or tuple elements; empty where they are not known.
  std::vector<Type> field_types(Type aggregate);

  /// Records what an instruction or a convention reveals. Contradictions leave a type unknown.
  void learn(Type type, Triviality triviality);

 private:
  friend class Type;
  struct Storage;

  void take_apart(TypeData& data);
  Triviality deduce_triviality(Type type);

  std::unique_ptr<Storage> storage_;
};

}  // namespace whittle::sil
