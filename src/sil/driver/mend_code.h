#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "sil/ir/scan.h"

/// Rewrites the functions and tables that swiftc prints but cannot read back into equivalents that
/// it can. docs/sil-internals.md lists the faults.
namespace whittle::sil {

/// Mended code may name this generic type, which stands for its argument.
inline constexpr std::string_view kFormalAlias = "_WhittleFormal";
std::string formal_alias_declaration();

/// A whole file with its code mended, for reading beside the module that was compiled with it. It
/// must be `without_multiline_strings`.
std::string mend_for_compiled_module(std::string_view printed);

/// `code` is all that follows the Swift `declarations`. `mend_more` sees each of its lines.
std::string mend_code(std::string_view code, std::string_view declarations,
                      const std::function<void(std::string&)>& mend_more);

/// Where the Swift declarations end. The comment above the first function comes after that.
size_t start_of_code(std::string_view printed);

/// Default arguments are printed as they were written, and the lines of a string in one could be
/// taken for declarations or SIL. They are dropped later, so an empty string serves as well.
std::string without_multiline_strings(std::string_view printed);

/// Calls `rewrite(at)` at each `needle` outside quotes. It returns where to go on.
template <typename Rewrite>
void rewrite_each(std::string& line, std::string_view needle, const Rewrite& rewrite) {
  if (line.find(needle) == npos) return;
  for (size_t at = 0; at < line.size();) {
    if (std::string_view(line).substr(at).starts_with(needle)) {
      at = rewrite(at);
    } else {
      at = is_quote(line[at]) ? skip_quoted(line, at) : at + 1;
    }
  }
}

}  // namespace whittle::sil
