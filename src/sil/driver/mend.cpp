#include "sil/driver/mend.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "sil/driver/mend_classes.h"
#include "sil/driver/mend_declarations.h"
#include "sil/ir/scan.h"
#include "sil/ir/type.h"
#include "sil/text/instruction_syntax.h"
#include "sil/text/lines.h"

namespace whittle::sil {
namespace {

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

/// `#<abstract function>S.x` names a member of a local type, which is read back at the top level.
std::string without_local_contexts(std::string_view code) {
  std::string out;
  for (Lines lines(code); lines.advance();) {
    std::string line(lines.raw());
    rewrite_each(line, "#<", [&](size_t at) {
      const size_t end = skip_group(line, at + 1);
      if (end == npos) return at + 1;
      line.erase(at + 1, end - at - 1);
      return at;
    });
    out.append(line) += '\n';
  }
  return out;
}

/// Default arguments are printed as they were written, and the lines of a string in one could be
/// taken for declarations or SIL. They are dropped later, so an empty string serves as well.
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

/// Spells each `T...` as `[T]`, as the declarations do.
std::string with_arrays_for_variadics(std::string type) {
  for (size_t dots = type.find("..."); dots != npos; dots = type.find("...", dots)) {
    size_t start = dots;
    for (int depth = 0; start > 0; --start) {
      const char c = type[start - 1];
      if (depth == 0 && (c == '(' || c == ',')) break;
      depth += is_closer_at(type, start - 1) - is_opener(c);
    }
    type.replace(dots, 3, "]").insert(start, "[");
  }
  return type;
}

/// The type after `#C.method` chooses among overloads, so it must agree with a declaration. It
/// lacks the generic parameter behind a `some P` parameter, and then goes if there is no choice.
void mend_method_type(std::string& line, const DeclaredNames& names) {
  if (line.find("τ_") == npos && line.find("...") == npos) return;
  const size_t member = find_outside(line, "#");
  const size_t colon = member == npos ? npos : find_outside(line, ":", member);
  if (colon == npos) return;
  const std::string_view text = line;
  const std::string_view name = trim(text.substr(member + 1, colon - member - 1));
  const size_t overloads = names.callables.count(name.substr(0, name.find('!')));
  const size_t end =
      std::min(find_outside(text, " : ", colon + 1), find_outside(text, ", ", colon));
  const std::string_view type = text.substr(colon, end - colon);
  if (end == npos || overloads == 0 || type.starts_with(": $")) return;
  const bool is_variadic = type.find("...") != npos;
  if (overloads == 1 && (is_variadic || type.find("τ_") != npos)) {
    line.erase(colon, end - colon);
  } else if (is_variadic && text.find("Literal", end) == npos) {
    line.replace(colon, end - colon, with_arrays_for_variadics(std::string(type)));
  }
}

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

constexpr std::string_view kFormalAlias = "_WhittleFormal";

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

/// A function that returns `some P` is defined with that type, but called with the one behind it.
class OpaqueResults {
 public:
  /// The type behind it is that of the function's first argument, the indirect result.
  explicit OpaqueResults(std::string_view printed) {
    if (printed.find(kMarker) == npos) return;
    const FunctionType* defined = nullptr;
    std::string_view name;
    std::string_view comment;
    for (Lines lines(printed); lines.advance();) {
      std::string_view code = lines.code();
      if (lines.raw().empty()) comment = {};
      if (comment.empty()) comment = lines.raw();
      if (code.starts_with("sil ") && code.ends_with('{') && code.find(" : $") != npos) {
        code = code.substr(code.find(" : $") + 4);
        defined = types_.get(trim(code.substr(0, code.size() - 1))).function();
        const bool is_opaque = defined && defined->results.size() == 1 &&
                               defined->results.front().type.text().starts_with(kMarker);
        name = is_opaque ? identity_of(defined->results.front().type.text()) : std::string_view();
      } else if (!name.empty() && consume(code, "bb0")) {
        std::string_view result = split_list(take_group(code)).front();
        result.remove_prefix(result.find('*') + 1);
        if (result.find(name) == npos &&
            known_.try_emplace(name, Underlying{types_.get(result), defined->generic_names})
                .second) {
          const auto [entry, is_new] = by_declaration_.emplace(declared_name(comment), result);
          if (!is_new) entry->second.clear();
        }
        name = {};
      }
    }
  }

  const OpaqueResultTypes& by_declaration() const { return by_declaration_; }

  void replace_in(std::string& line) {
    // One opaque type may stand for another, but not without end.
    size_t budget = 64 * known_.size();
    rewrite_each(line, kMarker, [&](size_t at) {
      std::string_view rest = std::string_view(line).substr(at);
      const auto found = known_.find(identity_of(rest));
      if (found == known_.end() || budget-- == 0) return budget == npos ? npos : at + 1;
      take_attribute(rest);
      rest.remove_prefix(name_at(rest, 0).size());
      size_t end = rest.data() - line.data();
      std::vector<Type> arguments;
      if (rest.starts_with('<')) {
        end += skip_group(rest, 0);
        for (const std::string_view item : split_list(take_group(rest)))
          arguments.push_back(types_.get(item));
      }
      const Type type =
          types_.substitute(found->second.type, found->second.generic_names, arguments);
      if (!type) return at + 1;
      line.replace(at, end - at, type.text());
      return at;
    });
  }

 private:
  static constexpr std::string_view kMarker = "@_opaqueReturnTypeOf(";

  struct Underlying {
    Type type;
    std::vector<std::string_view> generic_names;
  };

  static std::string_view identity_of(std::string_view text) { return take_attribute(text); }

  /// `S.body` from the comment `// S.body.getter, loc …` above a function.
  static std::string_view declared_name(std::string_view comment) {
    consume(comment, "//");
    consume(comment, "static ");
    comment = comment.substr(0, comment.find_first_of("(<, "));
    return comment.ends_with(".getter") ? comment.substr(0, comment.rfind('.')) : comment;
  }

  TypeTable types_;
  OpaqueResultTypes by_declaration_;
  std::map<std::string_view, Underlying> known_;
};

}  // namespace

std::string mend(std::string_view text, std::string_view unprinted, std::string_view module) {
  const std::string plain_text = without_multiline_strings(text);
  const std::string_view printed = plain_text;
  const size_t first_entity =
      std::min({printed.find("\nsil "), printed.find("\nsil_scope "), printed.find("\nsil_global "),
                printed.find("\nsil_vtable "), printed.size()});
  OpaqueResults opaque_results(printed);
  // The comment above the first function stays with it.
  const size_t code_start = std::min(printed.rfind("\n\n", first_entity), first_entity);
  DeclaredNames names;
  std::string out =
      mend_declarations(std::string(printed.substr(0, code_start)) + "\n" + std::string(unprinted),
                        opaque_results.by_declaration(), names);
  opaque_results.replace_in(out);
  const size_t declarations_end = out.size();
  const RawIdentifiers raw_identifiers(out);
  const std::string code =
      mend_classes(without_local_contexts(printed.substr(code_start)), names, module);
  const bool may_drop_lifetimes = only_passes_lifetimes_on(code);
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
      mend_method_type(line, names);
      opaque_results.replace_in(line);
      spell_implied_requirements(line);
      keep_substitutions_formal(line);
    }
    out.append(line) += '\n';
  }
  if (out.find(kFormalAlias, declarations_end) != npos)
    out.insert(declarations_end, fmt::format("typealias {}<T> = T\n", kFormalAlias));
  return out;
}

}  // namespace whittle::sil
