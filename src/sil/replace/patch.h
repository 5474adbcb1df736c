#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "sil/replace/callees.h"
#include "sil/text/tables.h"

namespace whittle::sil {

/// swiftc refuses a `sil_global` that has a variable's name but not its linkage and formal type,
/// and a mistyped callee. This prefix hides their names from it, and has to be taken off in LLVM
/// IR.
inline constexpr std::string_view kHidingPrefix = "whittle_hidden_";

struct PatchContents {
  Names exported = {};  ///< The functions to compile.
  Names carried = {};   ///< Callees of theirs, which swiftc may inline, specialize or leave out.
  /// By their conformances. One is left out unless all its functions are among those.
  std::map<std::string, TableText, std::less<>> witness_tables = {};
  Names new_globals = {};  ///< Those that passes have made, which only the patch defines.
  /// Functions of libraries whose types swiftc reads otherwise than it has stored them.
  Names mistyped_callees = {};
  bool has_prespecializations = false;
  /// The modules of types whose names swiftc finds in several, by those names.
  std::map<std::string, std::string> type_modules = {};
};

/// SIL text with the bodies of some functions, for swiftc to read beside the declarations of the
/// compiled module. It declares no type, and gives no metadata.
class Patch {
 public:
  Patch(const Module& module, const PatchContents& contents);

  const std::string& text() const { return text_; }
  /// The functions or the table that cannot be compiled if this line cannot be read.
  Names items_needing(uint32_t line) const;

 private:
  void write_imports(const Module& module, const PatchContents& contents);
  void write_globals(const Module& module, const Names& new_globals);
  void write_declaration(const Function& function, std::string_view type);
  void write_definition(Function& function, bool is_exported);
  void write_table(const TableText& table);
  void start_item(std::string_view symbol);
  void write_line(std::string_view line);
  std::string with_hidden_names(std::string_view line) const;

  std::string text_;
  Names hidden_;
  uint32_t lines_ = 0;
  std::map<uint32_t, std::string> item_at_line_;
  std::map<std::string, Names, std::less<>> users_;  ///< Of what the patch does not define.
};

}  // namespace whittle::sil
