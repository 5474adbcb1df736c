#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sil/ir/function.h"
#include "sil/ir/type.h"

namespace whittle::sil {

enum class Stage : uint8_t { Raw, Canonical, Lowered };

/// A vtable or a witness table: from `Type.method!kind` to a function's name.
using MethodTable = std::map<std::string_view, std::string_view>;

struct Global {
  Type type;
  bool is_let = false;
  std::string_view display_name;  ///< The demangled name from swiftc's comment, if any.
  size_t tail_elements = 0;       ///< Of an array literal in static memory.
};

/// One SIL file: a sequence of functions and of text that is kept as it came.
class Module {
 public:
  /// Either a function or verbatim text: declarations, globals, tables, comments.
  struct Item {
    std::string_view text;
    std::unique_ptr<Function> function;
  };

  std::string path;  ///< For diagnostics.
  Stage stage = Stage::Raw;
  /// Whether only `open` classes may have subclasses that this file does not show.
  bool has_all_subclasses = true;
  TypeTable types;
  std::vector<Item> items;
  std::map<std::string_view, Global> globals;
  std::multimap<std::string_view, MethodTable> vtables;  ///< By class, without enclosing types.
  /// By conforming type and protocol. Generic conformances are not listed.
  std::map<std::pair<std::string_view, std::string_view>, MethodTable> witness_tables;

  /// All functions, declarations included: a snapshot.
  std::vector<Function*> functions() const;
  Function* find_function(std::string_view name) const;

  /// Appends a declaration. Give it `attributes`, a `linkage` and blocks as needed.
  /// Whole functions and globals can also be added as text: see `parse_into`.
  Function* add_function(std::string_view name, Type type);
  void remove_function(const Function* function);
  /// `stem`, with a number appended if a function or a global has that name.
  std::string unused_name(std::string_view stem) const;

  /// A copy of `text` that lasts as long as the module, for the IR's string_view fields.
  std::string_view save(std::string_view text) { return adopt(std::string(text)); }
  std::string_view adopt(std::string text) { return strings_.emplace_back(std::move(text)); }

 private:
  std::deque<std::string> strings_;
  std::unordered_map<std::string_view, Function*> functions_by_name_;
};

}  // namespace whittle::sil
