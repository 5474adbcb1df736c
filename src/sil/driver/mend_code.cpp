#include "sil/driver/mend_code.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "sil/text/instruction_syntax.h"
#include "sil/text/lines.h"

namespace whittle::sil {
namespace {

/// Scopes are not read back reliably, and diagnostics need only the locations.
void drop_scopes(std::string& line) {
  constexpr std::string_view kScope = ", scope ";
  rewrite_each(line, kScope, [&](size_t at) {
    line.erase(at, kScope.size() + name_at(line, at + kScope.size()).size());
    return at;
  });
}

void drop_unread_location(std::string& line) {
  std::string_view code = trim(line);
  if (consume(code, "%")) consume(code = trim(code.substr(name_at(code, 0).size())), "=");
  const std::optional<Op> op = find_op(name_at(code, 0));
  if (op && !takes_location(*op)) line.erase(std::min(find_outside(line, ", loc "), line.size()));
}

/// A C function names its declaration, on which the parser crashes unless that is imported.
/// Its symbol is all that a call needs, except of an inline function, which is `shared`.
void drop_clang_declaration(std::string& line) {
  const size_t at = line.starts_with("sil ") && !line.starts_with("sil shared ")
                        ? find_outside(line, "[clang ")
                        : npos;
  if (at != npos) line.erase(at, skip_group(line, at) + 1 - at);
}

/// `Pack{/* shape: each T */ repeat ()}` stands for any pack as long as `each T`.
void spell_pack_shapes(std::string& line) {
  constexpr std::string_view kStart = "/* shape: ";
  constexpr std::string_view kEnd = " */ repeat ()";
  rewrite_each(line, kStart, [&](size_t at) {
    const size_t end = line.find(" */", at);
    if (end == npos || line.compare(end, kEnd.size(), kEnd) != 0) return at + 1;
    line.erase(end, kEnd.size()).replace(at, kStart.size(), "repeat ");
    return at;
  });
}

/// `#C.$storage` is read only with quotes around the name.
void quote_dollar_members(std::string& line) {
  rewrite_each(line, "#", [&](size_t at) {
    do {
      const size_t size = name_at(line, ++at).size();
      const bool needs_quotes = size > 0 && line[at] == '$';
      if (needs_quotes) line.insert(at + size, "\"").insert(at, "\"");
      at += size + (needs_quotes ? 2 : 0);
    } while (at < line.size() && line[at] == '.');
    return at;
  });
}

/// Where a stored property is used, its name and its type's are printed without their backticks.
class RawIdentifiers {
 public:
  explicit RawIdentifiers(std::string_view declarations) {
    for (Lines lines(declarations); lines.advance();) {
      const std::string_view code = lines.code();
      for (size_t at = 0; at < code.size();) {
        const size_t end = is_quote(code[at]) ? skip_quoted(code, at) : at + 1;
        if (code[at] == '`' && end != npos) add(code.substr(at + 1, end - at - 2));
        at = end;
      }
    }
  }

  void quote_in(std::string& line) const {
    if (names_.empty()) return;
    rewrite_each(line, "#", [&](size_t at) {
      do {
        if (const size_t size = size_at(std::string_view(line).substr(++at)))
          line.insert(at + size, "`").insert(at, "`");
        at = line[at] == '`' ? skip_quoted(line, at) : at + name_at(line, at).size();
      } while (at < line.size() && line[at] == '.');
      return at;
    });
  }

 private:
  void add(std::string_view name) {
    if (name.empty() || (name_at(name, 0) == name && !is_digit(name.front()))) return;
    names_.emplace(name);
    longest_ = std::max(longest_, name.size());
  }

  /// The length of the longest of the names that `text` starts with, or zero.
  size_t size_at(std::string_view text) const {
    for (size_t size = std::min(longest_, text.size()); size > 0; --size) {
      const std::string_view after = text.substr(size);
      const bool may_end = after.empty() || after.starts_with('.') || after.starts_with(", ") ||
                           after.starts_with(" //");
      if (may_end && names_.contains(text.substr(0, size))) return size;
    }
    return 0;
  }

  std::set<std::string, std::less<>> names_;
  size_t longest_ = 0;
};

/// What the generic types in `text` demand of `parameter`, where it is one of their arguments.
std::set<std::string_view> implied_requirements(std::string_view text, std::string_view parameter) {
  std::set<std::string_view> requirements;
  for (size_t open = text.find('<'); open != npos; open = text.find('<', open + 1)) {
    size_t start = open;
    while (start > 0 && is_name_char(text[start - 1])) --start;
    const std::string_view name = text.substr(start, open - start);
    std::string_view rest = text.substr(open);
    const std::vector<std::string_view> arguments = split_list(take_group(rest));
    const auto position = std::ranges::find(arguments, parameter);
    if (name.empty() || name == "Optional" || position == arguments.end()) continue;
    if (name == "Result" && position == arguments.begin()) continue;
    requirements.insert("Escapable");
    const bool takes_noncopyable = (name.starts_with("Unsafe") && name.ends_with("Pointer")) ||
                                   name.ends_with("Span") || name == "InlineArray";
    if (!takes_noncopyable) requirements.insert("Copyable");
  }
  return requirements;
}

/// The signature after `@substituted` is printed without Copyable and Escapable, and read without
/// their defaults.
void spell_implied_requirements(std::string& line) {
  constexpr std::string_view kStart = "@substituted ";
  rewrite_each(line, kStart, [&](size_t at) {
    at += kStart.size();
    const size_t end = skip_group(line, at);
    if (end == npos) return at;
    const std::string_view signature = std::string_view(line).substr(at + 1, end - at - 2);
    const std::string_view pattern =
        std::string_view(line).substr(end, find_outside(line, " for <", end) - end);
    const size_t where = signature.find(" where ");
    std::string added;
    for (const std::string_view parameter : split_list(signature.substr(0, where))) {
      for (const std::string_view requirement : implied_requirements(pattern, parameter)) {
        added += added.empty() && where == npos ? " where " : ", ";
        added.append(parameter).append(" : ").append(requirement);
      }
    }
    line.insert(end - 1, added);
    return at;
  });
}

constexpr std::string_view kLifetime = "@lifetime(";

/// Whether the only lifetime dependence is one that passes through, as in `Result.get()`. Values
/// that cannot escape come from other dependences, so it then binds nothing.
bool only_passes_lifetimes_on(std::string_view sil) {
  for (size_t at = sil.find(kLifetime); at != npos; at = sil.find(kLifetime, at + 1)) {
    if (!sil.substr(at).starts_with("@lifetime(copy 0) (@out ")) return false;
  }
  return true;
}

/// A dependence is printed before a list of results, but read only inside it, and only with an
/// experimental feature.
void mend_result_lifetimes(std::string& line, bool may_drop) {
  rewrite_each(line, kLifetime, [&](size_t at) {
    const size_t end = skip_group(line, at + kLifetime.size() - 1);
    if (end == npos || line.compare(end, 3, " (@") != 0) return at + 1;
    if (may_drop) {
      line.erase(at, end + 1 - at);
      return at;
    }
    line.erase(end + 1, 1).insert(at, "(");
    return end;
  });
}

/// A function or a metatype in `for <…>` is read as a lowered type, but a generic argument is not.
void keep_substitutions_formal(std::string& line) {
  constexpr std::string_view kStart = " for <";
  rewrite_each(line, kStart, [&](size_t at) {
    const size_t open = at + kStart.size() - 1;
    const size_t end = skip_group(line, open);
    if (end == npos) return at + 1;
    std::string arguments;
    for (const std::string_view type :
         split_list(std::string_view(line).substr(open + 1, end - open - 2))) {
      const bool is_misread =
          (type.find("->") != npos || type.find(".Type") != npos) && !type.starts_with("Pack{");
      arguments.append(arguments.empty() ? "" : ", ");
      arguments.append(is_misread ? fmt::format("{}<{}>", kFormalAlias, type) : std::string(type));
    }
    line.replace(open + 1, end - open - 2, arguments);
    return open + arguments.size();
  });
}

/// The type after `#C.method` lacks the generic parameter behind a `some P` parameter, so swiftc
/// has to choose by the name alone.
void drop_incomplete_method_type(std::string& line) {
  const size_t member = line.find("τ_") == npos ? npos : find_outside(line, "#");
  const size_t colon = member == npos ? npos : find_outside(line, " : <", member);
  if (colon == npos || line.find(' ', member) != colon) return;
  const size_t end =
      std::min(find_outside(line, " : ", colon + 1), find_outside(line, ", ", colon));
  if (end != npos && line.find("τ_", colon) < end) line.erase(colon, end - colon);
}

}  // namespace

std::string formal_alias_declaration() { return fmt::format("typealias {}<T> = T", kFormalAlias); }

std::string mend_for_compiled_module(std::string_view printed) {
  const std::string declarations(printed.substr(0, start_of_code(printed)));
  return declarations +
         mend_code(printed.substr(declarations.size()), declarations, drop_incomplete_method_type);
}

std::string mend_code(std::string_view code, std::string_view declarations,
                      const std::function<void(std::string&)>& mend_more) {
  const RawIdentifiers raw_identifiers(declarations);
  const bool may_drop_lifetimes = only_passes_lifetimes_on(code);
  std::string out;
  for (Lines lines(code); lines.advance();) {
    if (lines.code().starts_with("sil_scope ")) continue;
    std::string line(lines.raw());
    raw_identifiers.quote_in(line);
    drop_scopes(line);
    if (!lines.code().empty()) {
      drop_unread_location(line);
      drop_clang_declaration(line);
      spell_pack_shapes(line);
      mend_result_lifetimes(line, may_drop_lifetimes);
      quote_dollar_members(line);
      mend_more(line);
      spell_implied_requirements(line);
      keep_substitutions_formal(line);
    }
    out.append(line) += '\n';
  }
  return out;
}

size_t start_of_code(std::string_view printed) {
  const size_t first_entity =
      std::min({printed.find("\nsil "), printed.find("\nsil_scope "), printed.find("\nsil_global "),
                printed.find("\nsil_vtable "), printed.size()});
  return std::min(printed.rfind("\n\n", first_entity), first_entity);
}

std::string without_multiline_strings(std::string_view printed) {
  constexpr std::string_view kQuotes = R"(""")";
  std::string out;
  for (Lines lines(printed); lines.advance();) {
    std::string_view line = lines.raw();
    while (line.ends_with(kQuotes)) {
      line.remove_suffix(kQuotes.size());
      const size_t start = line.find_last_not_of('#') + 1;
      const std::string closer = std::string(kQuotes).append(line.substr(start));
      out.append(line.substr(0, start)) += R"("")";
      while (lines.advance() && !consume(line = trim(lines.raw()), closer)) {
      }
    }
    out.append(line) += '\n';
  }
  return out;
}

}  // namespace whittle::sil
