#pragma once

#include <string>
#include <string_view>
#include <vector>

/// What Swift's mangled symbols tell of modules. SIL spells types and functions without theirs.
namespace whittle::sil {

inline constexpr std::string_view kStandardModule = "Swift";
/// Stands for all that is imported from C.
inline constexpr std::string_view kClangModule = "__C";

struct QualifiedName {
  std::string module;
  std::string name;
};

/// The top-level structs, enums and classes that a symbol names. This is no full demangler: it may
/// miss a type, and may take a nested type for a top-level one of a module that the symbol names.
std::vector<QualifiedName> types_in_symbol(std::string_view symbol);

/// The module that defines a function: for a member of an extension, that of the extension.
/// Empty if the symbol is not mangled, or does not show it.
std::string defining_module(std::string_view symbol);

/// Whether the symbol has the mark of a type that is declared inside a function.
bool names_local_type(std::string_view symbol);

/// Where the word that starts at `start` ends. A symbol spells each word of its names only once.
size_t end_of_word(std::string_view name, size_t start);

}  // namespace whittle::sil
