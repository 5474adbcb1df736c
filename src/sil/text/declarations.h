#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sil/ir/type.h"

namespace whittle::sil {

/// A line of a Swift declaration, split after its attributes and modifiers.
struct DeclarationLine {
  explicit DeclarationLine(std::string_view code);
  bool has(std::string_view attribute_or_modifier) const;
  bool declares_type() const;

  std::vector<std::string_view> prefixes;
  std::string_view keyword;  ///< `struct`, `var`, `func`, …
  std::string_view rest;
};

/// Learns nominal types and their fields from the Swift declarations that open a SIL file.
class DeclarationReader {
 public:
  explicit DeclarationReader(TypeTable& types) : types_(types) {}

  /// Takes one line without its comment. Throws SyntaxError on what cannot be a declaration.
  void read(std::string_view code);
  /// Where the innermost unfinished declaration began, or null.
  const char* open_declaration() const { return scopes_.empty() ? nullptr : scopes_.back().start; }

 private:
  struct Scope {
    const char* start = nullptr;
    Declaration declaration;
    bool declares_type = false;
  };

  void open_scope(const DeclarationLine& line, const char* start);
  void close_scope();
  void read_member(const DeclarationLine& line);

  TypeTable& types_;
  std::vector<Scope> scopes_;
};

}  // namespace whittle::sil
