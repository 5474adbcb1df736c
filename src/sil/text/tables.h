#pragma once

#include <string_view>
#include <vector>

namespace whittle::sil {

/// A vtable or a witness table that a module defines, as lines without their comments.
struct TableText {
  std::string_view header;
  std::vector<std::string_view> entries = {};

  bool is_vtable() const { return header.starts_with("sil_vtable "); }
  /// `S: P module main {`, with any generic signature.
  std::string_view conformance() const;
};

std::vector<TableText> read_tables(std::string_view sil);

/// `#P.run: <Self> (Self) -> () -> ()`, and the symbol after it. Both are empty for an entry that
/// is no method's.
std::string_view method_of_entry(std::string_view entry);
std::string_view function_of_entry(std::string_view entry);

}  // namespace whittle::sil
