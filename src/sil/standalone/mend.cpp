#include "sil/standalone/mend.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "sil/driver/mend_code.h"
#include "sil/ir/scan.h"
#include "sil/ir/type.h"
#include "sil/standalone/mend_classes.h"
#include "sil/standalone/mend_declarations.h"
#include "sil/text/lines.h"

namespace whittle::sil {
namespace {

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
  const size_t code_start = start_of_code(printed);
  OpaqueResults opaque_results(printed);
  DeclaredNames names;
  std::string declarations =
      mend_declarations(std::string(printed.substr(0, code_start)) + "\n" + std::string(unprinted),
                        opaque_results.by_declaration(), names);
  opaque_results.replace_in(declarations);
  const std::string code =
      mend_code(mend_classes(without_local_contexts(printed.substr(code_start)), names, module),
                declarations, [&](std::string& line) {
                  mend_method_type(line, names);
                  opaque_results.replace_in(line);
                });
  if (code.find(kFormalAlias) != npos) declarations += formal_alias_declaration() + '\n';
  return declarations + code;
}

}  // namespace whittle::sil
