#include "sil/text/declarations.h"

#include <algorithm>
#include <string>

#include "sil/ir/scan.h"
#include "sil/text/instruction_syntax.h"

namespace whittle::sil {
namespace {

constexpr size_t kMaxNesting = 200;

constexpr std::string_view kModifiers[] = {
    "public",      "internal",    "private",   "fileprivate", "open",        "package",
    "final",       "static",      "indirect",  "override",    "required",    "convenience",
    "lazy",        "weak",        "unowned",   "mutating",    "nonmutating", "dynamic",
    "nonisolated", "distributed", "consuming", "borrowing",   "__consuming", "isolated",
    "prefix",      "postfix",     "infix",     "optional"};

constexpr std::string_view kTopLevelKeywords[] = {
    "struct", "class", "enum",  "actor",    "protocol",        "extension", "typealias", "func",
    "var",    "let",   "macro", "operator", "precedencegroup", "import",    "using"};

bool is_one_of(std::string_view word, std::span<const std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::optional<Declaration::Kind> nominal_kind(std::string_view keyword) {
  if (keyword == "struct") return Declaration::Kind::Struct;
  if (keyword == "enum") return Declaration::Kind::Enum;
  if (keyword == "class" || keyword == "actor") return Declaration::Kind::Class;
  if (keyword == "protocol") return Declaration::Kind::Protocol;
  return std::nullopt;
}

/// Spells `[K: V]?` as SIL does. Aliases stay, and no type is lowered.
std::string desugar(std::string_view text, size_t depth = 0) {
  text = trim(text);
  if (text == "Void") return "()";
  if (text.empty() || depth > kMaxNesting) return "_";
  if (find_outside(text, "->") != npos) {
    for (std::string_view rest = text; rest.starts_with('@');) {
      if (take_attribute(rest).starts_with("@convention")) return std::string(text);
    }
    return "@callee_guaranteed () -> _";
  }
  if (text.ends_with('?') || text.ends_with('!')) {
    return "Optional<" + desugar(text.substr(0, text.size() - 1), depth + 1) + ">";
  }
  if (text.starts_with('[') && skip_group(text, 0) == text.size()) {
    const std::string_view inside = take_group(text);
    const size_t colon = find_outside(inside, ":");
    if (colon == npos) return "Array<" + desugar(inside, depth + 1) + ">";
    return "Dictionary<" + desugar(inside.substr(0, colon), depth + 1) + ", " +
           desugar(inside.substr(colon + 1), depth + 1) + ">";
  }
  if (text.starts_with('(') && skip_group(text, 0) == text.size()) {
    const std::vector<std::string_view> items = split_list(take_group(text));
    std::string elements;
    bool has_label = false;
    for (const std::string_view item : items) {
      const size_t colon = find_outside(item.substr(0, find_outside(item, " = ")), ":");
      const std::string_view type = colon == npos ? item : item.substr(colon + 1);
      if (!elements.empty()) elements += ", ";
      has_label = colon != npos && name_at(item, 0) != "_";
      if (has_label) elements.append(item.substr(0, std::min(colon, item.find(' ')))) += ": ";
      elements += desugar(type.substr(0, find_outside(type, " = ")), depth + 1);
    }
    // The payload of `case a(x: Int)` is a tuple of one element.
    return items.size() == 1 && !has_label ? elements : "(" + elements + ")";
  }
  return std::string(text);
}

std::string_view take_name(std::string_view& text) {
  const bool is_quoted = consume(text, "`");
  const std::string_view name = is_quoted ? text.substr(0, text.find('`')) : name_at(text, 0);
  text = trim(text.substr(name.size()));
  if (is_quoted) consume(text, "`");
  return name;
}

}  // namespace

DeclarationLine::DeclarationLine(std::string_view code) : rest(code) {
  while (true) {
    const char* start = rest.data();
    if (rest.starts_with('@')) {
      take_attribute(rest);
      // A global actor or a property wrapper may have a qualified or generic name.
      while (rest.starts_with('.')) take_attribute(rest);
      if (rest.starts_with('<')) take_group(rest);
    } else {
      keyword = name_at(rest, 0);
      rest.remove_prefix(keyword.size());
      const std::string_view next = name_at(trim(rest), 0);
      const bool is_class_member =
          keyword == "class" &&
          (next == "var" || next == "func" || next == "subscript" || is_one_of(next, kModifiers));
      if (!is_class_member && !is_one_of(keyword, kModifiers)) break;
      if (rest.starts_with('(')) take_group(rest);
      rest = trim(rest);
    }
    prefixes.push_back(trim({start, rest.data()}));
  }
  rest = trim(rest);
}

bool DeclarationLine::has(std::string_view attribute_or_modifier) const {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
    return prefix.substr(0, prefix.find('(')) == attribute_or_modifier;
  });
}

bool DeclarationLine::declares_type() const { return nominal_kind(keyword).has_value(); }

void DeclarationReader::read(std::string_view code) {
  if (code.starts_with('}')) {
    if (scopes_.empty()) throw SyntaxError(code.data(), "unexpected '}'");
    close_scope();
    if (code.ends_with('{')) open_scope(DeclarationLine(""), code.data());
    return;
  }
  const DeclarationLine line(code);
  const bool is_only_attributes = line.keyword.empty() && line.rest.empty();
  if (scopes_.empty() && !is_only_attributes && !is_one_of(line.keyword, kTopLevelKeywords)) {
    throw SyntaxError(code.data(), "expected a declaration, a function, a global or a table");
  }
  if (!scopes_.empty() && scopes_.back().declares_type) read_member(line);
  // A default argument may open a closure in the middle of a line.
  const size_t brace = code.rfind('{');
  if (brace != npos && code.find_first_of("}\"", brace) == npos) {
    open_scope(line, code.data());
  } else if (nominal_kind(line.keyword) && code.ends_with('}')) {
    // A whole type on one line, as people write it.
    const size_t open = line.rest.find('{');
    if (open == npos) throw SyntaxError(code.data(), "expected '{'");
    open_scope(line, code.data());
    std::string_view members = line.rest.substr(open + 1, line.rest.size() - open - 2);
    while (!members.empty()) {
      const size_t end = std::min(find_outside(members, ";"), members.size());
      read_member(DeclarationLine(trim(members.substr(0, end))));
      members.remove_prefix(std::min(end + 1, members.size()));
    }
    close_scope();
  }
}

void DeclarationReader::open_scope(const DeclarationLine& line, const char* start) {
  if (scopes_.size() > kMaxNesting) throw SyntaxError(start, "declarations nest too deeply");
  Scope scope{.start = start};
  Declaration& declared = scope.declaration;
  std::string_view rest = line.rest.substr(0, line.rest.find('{'));
  if (line.keyword == "extension") {
    declared.name = trim(rest.substr(0, rest.find_first_of(" :")));
    if (const Declaration* extended = types_.declaration(declared.name)) {
      declared.generic_names = extended->generic_names;
    }
  } else if (const auto kind = nominal_kind(line.keyword)) {
    scope.declares_type = true;
    declared.kind = *kind;
    if (!scopes_.empty()) {
      declared.name = scopes_.back().declaration.name + ".";
      declared.generic_names = scopes_.back().declaration.generic_names;
    }
    declared.name += take_name(rest);
    if (rest.starts_with('<')) {
      for (std::string_view item : split_list(take_group(rest))) {
        if (!consume(item, "each ")) consume(item, "let ");
        declared.generic_names.emplace_back(name_at(item, 0));
      }
    }
    if (consume(rest, ":")) {
      for (const std::string_view item : split_list(rest.substr(0, rest.find(" where ")))) {
        declared.inherited.emplace_back(item);
        declared.is_noncopyable |= item.find("~Copyable") != npos;
        // Values that cannot escape are never trivial either.
        declared.is_noncopyable |= item.find("~Escapable") != npos;
      }
    }
    declared.is_final = line.has("final") || line.keyword == "actor";
    declared.is_property_wrapper = line.has("@propertyWrapper");
    declared.is_open = line.has("open");
    declared.is_indirect = line.has("indirect");
  }
  scopes_.push_back(std::move(scope));
}

void DeclarationReader::close_scope() {
  if (scopes_.back().declares_type) types_.declare(std::move(scopes_.back().declaration));
  scopes_.pop_back();
}

void DeclarationReader::read_member(const DeclarationLine& line) {
  Declaration& declared = scopes_.back().declaration;
  std::string_view rest = line.rest;
  if (line.keyword == "deinit") {
    declared.has_deinit = true;
  } else if (line.keyword == "case") {
    declared.is_indirect |= line.has("indirect");
    for (std::string_view item : split_list(rest)) {
      Field field{.name = std::string(take_name(item))};
      if (item.starts_with('(')) field.type = desugar(item);
      declared.fields.push_back(std::move(field));
    }
  } else if ((line.keyword == "var" || line.keyword == "let") && !line.has("static")) {
    Field field{.name = std::string(take_name(rest)), .is_let = line.keyword == "let"};
    const size_t accessors = find_outside(rest, "{");
    if (accessors != npos && !line.has("@_hasStorage")) return;
    consume(rest = rest.substr(0, accessors), ":");
    field.type = desugar(rest.substr(0, find_outside(rest, " = ")));
    if (line.has("weak") || line.has("unowned")) field.type.insert(0, "@reference_storage ");
    declared.fields.push_back(std::move(field));
  }
}

}  // namespace whittle::sil
