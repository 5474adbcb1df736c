#include "sil/standalone/misread_names.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "sil/ir/scan.h"
#include "sil/standalone/mangling.h"
#include "sil/text/lines.h"

namespace whittle::sil {
namespace {

/// Dispatch thunks, and descriptors of methods and of properties.
constexpr std::string_view kMemberSuffixes[] = {"Tj", "TjTu", "Tq", "MV"};
/// Type metadata, what fetches it, and protocol descriptors.
constexpr std::string_view kTypeSuffixes[] = {"N", "Mf", "Ma", "MD", "Md", "Mp"};

bool ends_with_any(std::string_view symbol, std::span<const std::string_view> suffixes) {
  return std::ranges::any_of(suffixes, [&](auto suffix) { return symbol.ends_with(suffix); });
}

struct References {
  std::set<std::string_view> symbols;
  std::multiset<std::string_view> slots;  ///< The constant indices into tables of pointers.
};

/// The global name that follows the `@` at `at`.
std::string_view symbol_at(std::string_view line, size_t at) {
  std::string_view rest = line.substr(at + 1);
  consume(rest, "\"");
  consume(rest, "got.");
  return name_at(rest, 0);
}

/// By function. What lies outside all functions has the empty name.
std::map<std::string_view, References> read_references(std::string_view llvm) {
  std::map<std::string_view, References> references;
  std::string_view function;
  for (Lines lines(llvm); lines.advance();) {
    const std::string_view line = lines.raw();
    if (line.starts_with("define ")) function = symbol_at(line, line.find('@'));
    if (line.starts_with('}')) function = {};
    References& found = references[function];
    for (size_t at = line.find('@'); at != npos; at = line.find('@', at + 1))
      found.symbols.insert(symbol_at(line, at));
    if (line.find("= getelementptr inbounds ptr, ptr %") != npos &&
        line.rfind('%') < line.rfind(','))
      found.slots.insert(line.substr(line.rfind(',')));
  }
  return references;
}

/// Mending renames private and local types, and replaces opaque ones.
bool survives_mending(std::string_view symbol) {
  return symbol.starts_with("$s") && !may_be_file_bound(symbol) && symbol.find("Qr") == npos;
}

}  // namespace

std::optional<MisreadName> find_misread_name(std::string_view llvm_of_sources,
                                             std::string_view llvm_of_sil,
                                             std::string_view module) {
  using Kind = MisreadName::Kind;
  // The module's own members may be declared anew, and their tables show any overloads.
  const NamedContext context = {module, {}};
  const std::string own_prefix = mangle_type({&context, 1});
  const std::map<std::string_view, References> actual = read_references(llvm_of_sil);
  std::optional<MisreadName> outside_functions;
  for (const auto& [function, wanted] : read_references(llvm_of_sources)) {
    const auto counterpart = actual.find(function);
    if (counterpart == actual.end()) continue;
    const References& found = counterpart->second;
    for (const std::string_view symbol : wanted.symbols) {
      if (found.symbols.contains(symbol) || !survives_mending(symbol)) continue;
      const bool is_member =
          ends_with_any(symbol, kMemberSuffixes) && !symbol.starts_with(own_prefix);
      if (!is_member && (function.empty() || !ends_with_any(symbol, kTypeSuffixes))) continue;
      MisreadName name = {is_member ? Kind::Overload : Kind::Type, std::string(function),
                          std::string(symbol)};
      if (!function.empty()) return name;
      outside_functions = std::move(name);
    }
    // Slots that are only missing were read for the debugger, or for a call that is now direct.
    if (!std::ranges::includes(found.slots, wanted.slots) &&
        !std::ranges::includes(wanted.slots, found.slots)) {
      return MisreadName{Kind::Overload, std::string(function), {}};
    }
  }
  return outside_functions;
}

}  // namespace whittle::sil
