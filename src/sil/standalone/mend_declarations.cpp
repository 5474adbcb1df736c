#include "sil/standalone/mend_declarations.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "sil/ir/scan.h"
#include "sil/text/declarations.h"
#include "sil/text/lines.h"

namespace whittle::sil {
namespace {

bool is_storage(const DeclarationLine& line) {
  return line.keyword == "var" || line.keyword == "let" || line.keyword == "subscript";
}

bool is_callable(const DeclarationLine& line) {
  return line.keyword == "func" || line.keyword == "init" || line.keyword == "subscript";
}

/// The lines of the text, with a property's accessors and a parameter list each on one line.
std::vector<std::string> logical_lines(std::string_view printed) {
  std::vector<std::string> result;
  for (Lines lines(printed); lines.advance();) {
    std::string text(lines.raw());
    const bool opens_accessors =
        is_storage(DeclarationLine(lines.code())) && lines.code().ends_with('{');
    int parentheses = lines.open_parentheses();
    while ((parentheses > 0 || (opens_accessors && !text.ends_with('}'))) && lines.advance()) {
      text.append(" ").append(lines.code());
      parentheses += lines.open_parentheses();
    }
    result.push_back(std::move(text));
  }
  return result;
}

/// Whether a label and a colon follow, rather than more of a generic argument list.
bool starts_parameter(std::string_view text, size_t at) {
  text = text.substr(at);
  return text.find(':') < text.find_first_of(",()<>") || text.find('>') == npos;
}

/// Default arguments are functions in SIL already, and may name what is out of reach here.
/// They are expressions, so `<` and `>` are no brackets in them.
void drop_default_arguments(std::string& text) {
  int depth = 0;
  size_t start = npos;
  for (size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (start != npos && depth == 1 && (c == ')' || c == ',') &&
        (c == ')' || starts_parameter(text, at + 1))) {
      text.erase(start, at - start);
      at = std::exchange(start, npos);
    }
    if (start == npos && depth == 1 && text.compare(at, 3, " = ") == 0) start = at;
    depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    at = is_quote(c) ? skip_quoted(text, at) : at + 1;
  }
}

/// A variadic parameter is printed as an array, which does not satisfy the literal protocols.
void restore_variadic_literal(std::string& text) {
  if (!text.starts_with("(arrayLiteral") && !text.starts_with("(dictionaryLiteral")) return;
  const size_t open = text.find(": [");
  const size_t end = open == npos ? npos : skip_group(text, open + 2);
  if (end != npos) text.replace(end - 1, 1, "...").erase(open + 2, 1);
}

/// A memberwise initializer does not say that it consumes, as a noncopyable parameter must.
void spell_consuming_parameters(std::string& text) {
  if (!text.starts_with('(')) return;
  std::string_view rest = text;
  std::string parameters;
  for (const std::string_view parameter : split_list(take_group(rest))) {
    const size_t type = std::min(parameter.find(": "), parameter.size() - 2) + 2;
    const bool is_plain = find_outside(parameter, " ", type) == npos && !parameter.ends_with("...");
    parameters.append(parameters.empty() ? "" : ", ").append(parameter.substr(0, type));
    parameters.append(is_plain ? "consuming " : "").append(parameter.substr(type));
  }
  text = "(" + parameters + ") " + std::string(rest);
}

/// Only `get` and `set` are read without a body. The others are reached through SIL functions.
std::string plain_accessors(std::string_view accessors) {
  std::string getter;
  std::string setter;
  std::string modifier;
  std::string* last = &getter;
  while (!(accessors = trim(accessors)).empty()) {
    if (accessors.starts_with('@')) {
      take_attribute(accessors);
      continue;
    }
    const std::string_view word =
        accessors.substr(0, std::max<size_t>(name_at(accessors, 0).size(), 1));
    accessors.remove_prefix(word.size());
    std::string text(word);
    if (accessors.starts_with('(')) text += "(" + std::string(take_group(accessors)) + ")";
    if (word == "mutating" || word == "nonmutating" || word == "__consuming" ||
        word == "consuming" || word == "borrowing") {
      modifier = text + " ";
      continue;
    }
    if (word == "async" || word == "throws") {
      *last += " " + text;
    } else if (word == "get" || word == "_read" || word == "read" || word == "unsafeAddress") {
      last = &(getter = modifier + "get");
    } else if (word == "set" || word == "_modify" || word == "modify" ||
               word == "unsafeMutableAddress") {
      if (setter.empty()) setter = " " + modifier + "set";
    }
    modifier.clear();
  }
  return "{ " + (getter.empty() ? "get" : getter) + setter + " }";
}

class DeclarationMender {
 public:
  DeclarationMender(std::string_view printed, const OpaqueResultTypes& opaque_results,
                    DeclaredNames& names)
      : lines_(logical_lines(printed)), opaque_results_(opaque_results), names_(names) {
    for (const std::string& text : lines_) {
      const DeclarationLine line(trim(text));
      if (line.has("@globalActor")) global_actors_.emplace(name_at(line.rest, 0));
    }
  }

  std::string run() {
    std::string out;
    for (const std::string& text : lines_) {
      const DeclarationLine line(trim(text));
      if (!is_second_private(line)) out.append(mend(text)) += '\n';
      note_names(line, trim(text));
      // These are imported without saying in Swift source, but not in SIL.
      if (text == "import Swift") out += "import _Concurrency\nimport _StringProcessing\n";
      // It declares the inline C functions that `Mutex` calls.
      if (text == "import Synchronization") out += "import _SynchronizationShims\n";
    }
    return out;
  }

 private:
  struct Scope {
    std::string prefix;  ///< `Outer.Inner.`
    bool is_extension = false;
    bool is_constrained = false;
    bool is_noncopyable = false;
  };

  static bool is_private(std::string_view prefix) {
    return prefix == "private" || prefix == "fileprivate";
  }

  std::string full_name(const DeclarationLine& line) const {
    const bool is_named = line.keyword != "init" && line.keyword != "subscript";
    return scopes_.back().prefix +
           std::string(is_named ? line.rest.substr(0, line.rest.find_first_of(" :<("))
                                : line.keyword);
  }

  void note_names(const DeclarationLine& line, std::string_view code) {
    const Scope& outer = scopes_.back();
    const std::string name = full_name(line);
    if (is_callable(line)) names_.callables.insert(name);
    if (line.declares_type() && !outer.is_constrained)
      names_.type_keywords.emplace(name, line.keyword);
    if (line.declares_type() && line.has("open")) names_.open_classes.insert(name);
    if (code == "}" && scopes_.size() > 1) scopes_.pop_back();
    if (!code.ends_with('{')) return;
    const bool is_extension = line.keyword == "extension";
    scopes_.push_back({name + ".", is_extension, is_extension && mentions(code, "where"),
                       line.declares_type() && code.find("~Copyable") != npos});
  }

  /// Two files may each have a private function or property of one name. SIL goes by their symbols.
  bool is_second_private(const DeclarationLine& line) {
    const Scope& scope = scopes_.back();
    if (!is_callable(line) && !is_storage(line)) return false;
    if (scope.prefix.empty() ? std::ranges::none_of(line.prefixes, is_private)
                             : !scope.is_extension || scope.is_constrained) {
      return false;
    }
    const std::string_view name = is_callable(line) ? line.rest : name_at(line.rest, 0);
    return !seen_.insert(scope.prefix + (line.has("static") ? "static " : "") + std::string(name))
                .second;
  }

  /// The symbols of a private type depend on the name of its file.
  static std::string without_privacy(const std::string& text, const DeclarationLine& line) {
    const auto found = std::ranges::find_if(line.prefixes, is_private);
    if (found == line.prefixes.end()) return text;
    return std::string(text).erase(found->data() - text.data(), found->size() + 1);
  }

  /// Property wrappers and result builders have done their work; global actors are part of types.
  bool is_expanded(std::string_view prefix) const {
    if (prefix == "lazy" || prefix == "@main" || prefix.starts_with("@_projectedValueProperty"))
      return true;
    const std::string name(name_at(prefix, 1));
    const bool is_custom =
        prefix.starts_with('@') && !name.empty() && name[0] >= 'A' && name[0] <= 'Z';
    return is_custom && !global_actors_.contains(name);
  }

  /// An opaque type cannot be declared without the body that gives it. Returns whether none is
  /// left.
  bool reveal_opaque_result(const DeclarationLine& line, std::string& rest) const {
    const std::string_view arrow = is_callable(line) ? " -> " : ": ";
    const size_t at = find_outside(rest, arrow);
    if (at == npos || !mentions(std::string_view(rest).substr(at), "some")) return true;
    const size_t start = at + arrow.size();
    const auto found = opaque_results_.find(full_name(line));
    if (found == opaque_results_.end() || found->second.empty() ||
        rest.compare(start, 5, "some ") != 0)
      return false;
    const size_t end =
        std::min({find_outside(rest, " where ", start), rest.find(" {", start), rest.size()});
    rest.replace(start, end - start, found->second);
    // The generic parameter behind a `some P` parameter has no name.
    return found->second.find("τ_") == npos;
  }

  std::string mend(const std::string& text) const {
    const std::string_view code = trim(text);
    const DeclarationLine line(code);
    if (line.declares_type() || line.keyword == "typealias" || line.keyword == "extension")
      return without_privacy(text, line);
    // Precedence groups are not printed, and no expression is left that needs one.
    if (line.keyword == "operator") return text.substr(0, text.rfind(" : "));
    if (!is_callable(line) && !is_storage(line) && line.keyword != "case") return text;
    // A `sil_global` says all, and is refused if its type is not lowered as the variable's is.
    if (scopes_.size() == 1 && is_storage(line)) return {};
    std::string mended = text.substr(0, code.data() - text.data());
    const bool is_static = line.has("static") || line.has("class");
    for (const std::string_view prefix : line.prefixes) {
      const bool is_storage_mark = prefix == "@_hasStorage" || prefix == "@_hasInitialValue";
      if (!is_expanded(prefix) && !(is_static && is_storage_mark)) mended.append(prefix) += ' ';
    }
    mended += is_static && line.keyword == "let" ? "var" : line.keyword;
    std::string rest(code.substr(line.keyword.data() + line.keyword.size() - code.data()));
    if (line.keyword != "var" && line.keyword != "let") drop_default_arguments(rest);
    if (line.keyword != "case" && !reveal_opaque_result(line, rest)) return {};
    if (line.keyword == "init" && scopes_.back().is_noncopyable) spell_consuming_parameters(rest);
    if (line.keyword == "init") restore_variadic_literal(rest);
    if (const size_t open = rest.rfind('{');
        is_storage(line) && open != npos && rest.ends_with('}')) {
      rest = rest.substr(0, open) + plain_accessors(rest.substr(open + 1, rest.size() - open - 2));
    }
    return mended + rest;
  }

  std::vector<std::string> lines_;
  const OpaqueResultTypes& opaque_results_;
  DeclaredNames& names_;
  std::vector<Scope> scopes_ = {Scope()};
  std::set<std::string> seen_;
  std::set<std::string> global_actors_ = {"MainActor", "Sendable"};
};

}  // namespace

std::string mend_declarations(std::string_view printed, const OpaqueResultTypes& opaque_results,
                              DeclaredNames& names) {
  return DeclarationMender(printed, opaque_results, names).run();
}

}  // namespace whittle::sil
