#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "sil/ir/module.h"
#include "sil/lint/walk/heap.h"

namespace whittle::sil::lint {

/// The names of structs' fields. `struct` lists them by position and `struct_extract` by name, and
/// SIL declares only the module's own types. For the others, the fields' types tell which is which.
class Layouts {
 public:
  explicit Layouts(const Module& module);

  /// Whether the struct is another module's and has one field. A walk takes it for that field, so
  /// an Int is its bits and an Array is its buffer.
  bool is_wrapper(std::string_view type_name) const { return wrappers_.contains(type_name); }

  /// The keys of the operands of `struct`, or of the results of `destructure_struct`.
  std::span<const Key> fields(const Instruction& instruction);

  /// The struct that `struct_extract` or `struct_element_addr` names.
  static std::string_view struct_of(const Instruction& projection);

 private:
  struct SeenField {
    std::string_view name;
    Type type;
  };

  void note(const Instruction& instruction);
  std::vector<Key> name_fields(Type type, std::span<Value* const> values) const;

  const Module& module_;
  boost::unordered_flat_set<std::string_view> wrappers_;
  boost::unordered_flat_map<std::string_view, std::vector<SeenField>> seen_fields_;
  boost::unordered_flat_map<const Instruction*, std::vector<Key>> fields_;
};

}  // namespace whittle::sil::lint
