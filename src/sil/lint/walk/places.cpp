#include "sil/lint/walk/places.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "sil/ir/scan.h"

namespace whittle::sil::lint {
namespace {

uint32_t number_at(std::string_view text, size_t at, int radix = 10) {
  uint32_t number = 0;
  if (at < text.size()) std::from_chars(text.data() + at, text.data() + text.size(), number, radix);
  return number;
}

uint32_t number_after_last(std::string_view text, std::string_view word) {
  const size_t at = text.rfind(word);
  return at == npos ? 0 : number_at(text, at + word.size());
}

/// Undoes the escapes of a SIL string literal.
std::string unescape(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\' || at + 1 == text.size()) {
      plain += text[at];
    } else if (text[++at] == 'u') {
      plain += static_cast<char>(number_at(text, at + 2, 16));
      at = std::min(text.find('}', at), text.size());
    } else {
      const size_t control = std::string_view("tnr").find(text[at]);
      plain += control == npos ? text[at] : "\t\n\r"[control];
    }
  }
  return plain;
}

/// swiftc does not always print a path as it was given.
std::string canonical(const std::string& path) {
  std::error_code is_no_path;
  return std::filesystem::weakly_canonical(path, is_no_path);
}

}  // namespace

Places::Places(const Module& module, std::span<const std::string> sources) {
  for (const std::string& source : sources) sources_.emplace(canonical(source), source);
  for (const Module::Item& item : module.items) {
    constexpr std::string_view kStart = "\nsil_scope ";
    for (size_t at = 0; (at = item.text.find(kStart, at)) != npos;) {
      at += kStart.size();
      read_scope(item.text.substr(at, item.text.find('\n', at) - at));
    }
  }
}

/// `7 { loc "a.swift":1:2 parent 6 inlined_at 3 }`, where the parent may be a function.
void Places::read_scope(std::string_view line) {
  const uint32_t id = number_at(line, 0);
  if (id >= scopes_.size()) scopes_.resize(id + 1);
  Scope& read = scopes_[id];
  line.remove_prefix(line.find('{') + 1);
  line = trim(line);
  if (consume(line, "loc")) {
    read.location = line;
    line.remove_prefix(std::min(skip_quoted(line, line.find('"')), line.size()));
  }
  read.inlined_at = number_after_last(line, " inlined_at ");
  constexpr std::string_view kParent = "parent ";
  const size_t parent = line.find(kParent) + kParent.size();
  if (parent < line.size() && line[parent] == '@') {
    read.function = name_at(line, parent + 1);
    if (read.inlined_at == 0 || !read.location.empty()) function_scopes_.emplace(read.function, id);
  } else if (const uint32_t outer = number_at(line, parent); outer < id) {
    read.parent = outer;
    read.function = scopes_[outer].function;
  }
}

const Places::Scope* Places::scope(uint32_t id) const {
  return id == 0 || id >= scopes_.size() ? nullptr : &scopes_[id];
}

std::string_view Places::source_named(std::string_view literal) const {
  const auto [entry, is_new] = sources_by_literal_.try_emplace(literal);
  if (is_new) {
    const auto source = sources_.find(canonical(unescape(literal)));
    if (source != sources_.end()) entry->second = source->second;
  }
  return entry->second;
}

Place Places::place_in(const Scope* scope, std::string_view location) const {
  Place place{.function = scope ? scope->function : std::string_view()};
  const size_t open = location.find('"');
  const size_t end = open == npos ? npos : skip_quoted(location, open);
  if (end == npos) return place;
  place.is_implicit = location.substr(0, open).find('*') != npos;
  place.line = number_at(location, end + 1);
  place.column = number_at(location, location.find(':', end + 1) + 1);
  if (place.line != 0) place.file = source_named(location.substr(open + 1, end - open - 2));
  return place;
}

Place Places::place_of(const Scope* inner) const {
  Place place = place_in(inner, inner->location);
  for (const Scope* at = inner; place.line == 0 && (at = scope(at->parent));)
    place = place_in(inner, at->location);
  return place;
}

Stack Places::stack_of(const Instruction& instruction) const {
  const Scope* at = scope(number_after_last(instruction.debug_suffix, "scope "));
  Stack stack = {place_in(at, instruction.debug_suffix)};
  if (at && stack.back().line == 0) stack.back() = place_of(at);
  while (at && (at = scope(at->inlined_at))) stack.push_back(place_of(at));
  stack.back().function = instruction.function().name;
  std::ranges::reverse(stack);
  return stack;
}

Stack Places::stack_of(const Site& site) const {
  Stack stack = site.caller ? stack_of(*site.caller) : Stack();
  if (site.instruction) std::ranges::copy(stack_of(*site.instruction), std::back_inserter(stack));
  return stack;
}

Place Places::declaration_of(std::string_view symbol) const {
  const auto found = function_scopes_.find(symbol);
  if (found == function_scopes_.end()) return {};
  return place_in(scope(found->second), scope(found->second)->location);
}

bool Places::is_placed(const Instruction& instruction) const {
  const Scope* at = scope(number_after_last(instruction.debug_suffix, "scope "));
  return instruction.location || (at && (at->parent != 0 || at->inlined_at != 0));
}

}  // namespace whittle::sil::lint
