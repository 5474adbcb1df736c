#include "sil/standalone/unreadable.h"

#include <charconv>
#include <set>
#include <vector>

#include <fmt/core.h>

#include "sil/ir/scan.h"
#include "sil/standalone/locations.h"
#include "sil/text/declarations.h"
#include "sil/text/lines.h"

namespace whittle::sil {
namespace {

constexpr std::string_view kCrash = "it crashes";

/// swiftc's first complaint.
struct Refusal {
  std::string_view message = kCrash;
  uint32_t line = 0;          ///< In the SIL text; zero if it is not known.
  std::string_view function;  ///< Where code generation crashed.
};

Refusal read_refusal(std::string_view diagnostics) {
  constexpr std::string_view kSuffix = ".sil:";
  constexpr std::string_view kError = "error: ";
  constexpr std::string_view kFunction = "SIL function \"@";
  Refusal refusal;
  if (diagnostics.find("Stack dump:") == npos)
    refusal.message = diagnostics.substr(0, diagnostics.find('\n'));
  for (Lines lines(diagnostics); refusal.line == 0 && lines.advance();) {
    const std::string_view text = lines.raw();
    const size_t file = text.find(kSuffix);
    const size_t error = text.find(kError, file);
    if (const size_t at = text.find(kFunction); at != npos)
      refusal.function = name_at(text, at + kFunction.size());
    // Where the parser crashes, only its backtrace has the place.
    if (file == npos || (error == npos && text.find("With parser at") == npos)) continue;
    std::from_chars(text.data() + file + kSuffix.size(), text.data() + text.size(), refusal.line);
    if (error != npos) refusal.message = text.substr(error + kError.size());
  }
  return refusal;
}

/// A stored property or a case whose name an earlier member of its type has, or nothing.
std::string_view member_with_namesake(std::string_view sil) {
  std::vector<std::set<std::string_view>> scopes(1);
  for (Lines lines(sil); lines.advance() && !lines.raw().starts_with("sil ");) {
    const DeclarationLine line(lines.code());
    const bool is_case = line.keyword == "case";
    for (const std::string_view item : is_case ? split_list(line.rest) : std::vector{line.rest}) {
      const bool is_new = scopes.back().insert(name_at(item, 0)).second;
      if (!is_new && (is_case || line.has("@_hasStorage"))) return lines.code();
    }
    if (lines.code().ends_with('{')) scopes.emplace_back();
    if (lines.code() == "}" && scopes.size() > 1) scopes.pop_back();
  }
  return {};
}

/// A construct, by words in the refused line and in swiftc's message. Empty words match all.
struct Symptom {
  std::string_view line;
  std::string_view message;
  std::string_view construct;
};

constexpr std::string_view kHiddenType = "a type that hides another of its name";
constexpr Symptom kSymptoms[] = {
    {"@_opaqueReturnTypeOf", "", "an opaque type"},
    {"associated_type ", kCrash, "an opaque type that is a constrained associated type"},
    {"sil_vtable ", "", "a nested class that inherits or is inherited from, or a raw class name"},
    {"sil_moveonlydeinit ", "", "a nested noncopyable type with a deinit, or one with a raw name"},
    {"sil_witness_table ", kCrash, "a conformance to a nested protocol, or to one with a raw name"},
    {"fMu_", "", "a name that a macro makes up"},
    {"InlineArray<", "", "an integer generic argument"},
    {"<let ", "", "an integer generic argument"},
    {"@_dynamicReplacement", "", "a dynamic replacement"},
    {"", "module-wrap", "debug information"},
    {"", "'super.init'", "a call of super.init, which only canonical SIL may have"},
    {"", "overrid", "a private member whose name a subclass uses again"},
    {"", "cannot find type 'τ_", "overloaded methods with a 'some' parameter"},
    {"", "cannot find type", "a type that is not visible at the top level"},
    {"", "not found in type", "a property that shares its declaration"},
    {"", "mismatching type", kHiddenType},
    {"", "cannot specialize non-generic", kHiddenType},
    {"", "depends on itself", kHiddenType},
    {"", "ambiguous", "private or local declarations that share a name"},
    {"", "redeclaration", "private, local or variadic declarations that share a name"},
};

std::string_view construct_behind(std::string_view message, std::string_view line) {
  for (const Symptom& symptom : kSymptoms) {
    if (line.find(symptom.line) != npos && message.find(symptom.message) != npos)
      return symptom.construct;
  }
  return {};
}

}  // namespace

std::string explain_unreadable(std::string_view sil, std::string_view diagnostics,
                               std::string_view source) {
  const Refusal refusal = read_refusal(diagnostics);
  Lines lines(sil);
  while (lines.number() < refusal.line && lines.advance()) {
  }
  std::string_view line = lines.code();
  std::string location;
  if (refusal.line == 0) {
    location = location_of_function(refusal.function, sil);
  } else if (line.starts_with("sil_") && line.ends_with('{') && lines.advance()) {
    location = location_of_entry(lines.code(), sil);
  } else {
    location = location_from(lines);
  }

  std::string_view construct = construct_behind(refusal.message, line);
  if (construct.empty()) {
    const std::string_view member = member_with_namesake(sil);
    construct = member.empty() ? "a declaration or instruction"
                               : "a property or case that shares its name with another member";
    if (line.empty()) line = member;
  }
  return fmt::format("{}: warning: swiftc cannot read back its own SIL for {}: {}{}{}",
                     location.empty() ? source : location, construct, refusal.message,
                     line.empty() ? "" : "\nnote: in: ", line);
}

}  // namespace whittle::sil
