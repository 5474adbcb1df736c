#include "sil/standalone/round_trip.h"

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include <fmt/core.h>

#include "sil/driver/swiftc_flags.h"
#include "sil/ir/scan.h"
#include "sil/standalone/locations.h"
#include "sil/standalone/mend_classes.h"
#include "sil/standalone/misread_names.h"
#include "sil/standalone/text_route.h"
#include "sil/standalone/unreadable.h"
#include "sil/text/lines.h"
#include "sil/text/tables.h"

namespace whittle::sil {
namespace {

constexpr std::string_view kOverloads = "overloads that it does not tell apart";

struct Fault {
  std::string_view construct;
  std::string location;
  std::string note;
};

/// The parser binds a witness's conformance to the function's own generic context. Code generation
/// then misses that the table supplies the condition, and expects it as one more argument.
std::optional<Fault> find_conditional_conformance(const TableText& table, std::string_view sil) {
  const auto first_entry = [&](std::string_view kind) {
    return std::ranges::find_if(table.entries, [&](auto entry) { return entry.starts_with(kind); });
  };
  const auto method = first_entry("method ");
  if (method == table.entries.end() ||
      first_entry("conditional_conformance ") == table.entries.end())
    return std::nullopt;
  return Fault{"a conditional conformance", location_of_entry(*method, sil),
               fmt::format("in: {}", table.header)};
}

/// A witness table names its protocol without the enclosing types. swiftc refuses a protocol that
/// the type does not conform to, but takes two tables of one name for the same conformance.
std::optional<Fault> find_twin_table(const TableText& table,
                                     std::set<std::string_view>& conformances,
                                     std::string_view sil) {
  if (table.is_vtable()) return std::nullopt;
  if (conformances.insert(table.conformance()).second) return std::nullopt;
  return Fault{"conformances to two protocols of one name",
               table.entries.empty() ? "" : location_of_entry(table.entries.back(), sil),
               fmt::format("in: {}", table.header)};
}

/// Whether the member that `#C.run: …` names belongs to a class of this module.
bool is_own_member(std::string_view reference, std::string_view sil) {
  const std::string_view member = reference.substr(0, reference.find(':'));
  const std::string_view owner = member.substr(0, member.substr(0, member.find('!')).rfind('.'));
  return sil.find(fmt::format("{}.deinit!deallocator", owner)) != npos;
}

/// Entries of one name and type all fill the first one's slot. That does no harm in a vtable of
/// this module's own methods, as long as no call goes through it.
std::optional<Fault> find_twin_entries(const TableText& table, std::string_view sil) {
  std::set<std::string_view> seen;
  for (const std::string_view entry : table.entries) {
    const std::string_view reference = method_of_entry(entry);
    if (reference.empty() || seen.insert(reference).second) continue;
    if (table.is_vtable() && !is_dispatched(reference, sil) && is_own_member(reference, sil)) {
      continue;
    }
    return Fault{kOverloads, location_of_entry(entry, sil), fmt::format("in: {}", trim(reference))};
  }
  return std::nullopt;
}

/// The table of a deinit names its type without the enclosing ones. swiftc gives it to any
/// top-level type of that name.
std::optional<Fault> find_nested_deinit(std::string_view sil) {
  for (Lines lines(sil); lines.advance();) {
    const std::string_view header = lines.code();
    if (!lines.raw().starts_with("sil_moveonlydeinit ") || !lines.advance()) continue;
    const std::string_view function = header_of_function(name_at(lines.code(), 1), sil).code();
    const size_t type = function.find(" : $");
    if (type == npos) continue;
    TypeTable types;
    const FunctionType* signature = types.get(function.substr(type + 4)).function();
    if (signature && !signature->parameters.empty() &&
        signature->parameters.back().type.name().find('.') != npos) {
      return Fault{"a nested noncopyable type with a deinit", location_of_entry(lines.code(), sil),
                   fmt::format("in: {}", header)};
    }
  }
  return std::nullopt;
}

std::string location_of_subscript_key_path(std::string_view sil) {
  for (Lines lines(sil); lines.advance();) {
    const std::string_view code = lines.code();
    if (code.find(".subscript", code.find("= keypath ")) != npos) return location_from(lines);
  }
  return {};
}

Fault describe(const MisreadName& name, std::string_view sil) {
  const bool is_in_function = !name.function.empty();
  const std::string user = is_in_function ? "@" + name.function : "a key path or a table";
  return {
      name.kind == MisreadName::Kind::Type ? "a type that another of its name hides" : kOverloads,
      is_in_function ? location_of_function(name.function, sil)
                     : location_of_subscript_key_path(sil),
      name.lost.empty() ? fmt::format("{} calls the wrong method", user)
                        : fmt::format("{} should refer to @{}", user, name.lost)};
}

}  // namespace

std::string explain_round_trip_fault(const std::string& sil, const SwiftOptions& options) {
  const SwiftcFlags flags(options.swiftc_flags);
  for (const std::string& cause : {flags.explain_other_product(), flags.explain_unsupported()}) {
    if (!cause.empty())
      return "warning: the text is good only for a self-contained program: " + cause;
  }
  const std::string& source = options.sources.front();
  const auto warning = [&](const Fault& fault) {
    return fmt::format("{}: warning: swiftc miscompiles its own SIL for {}\nnote: {}",
                       fault.location.empty() ? source : fault.location, fault.construct,
                       fault.note);
  };
  if (const auto fault = find_nested_deinit(sil)) return warning(*fault);
  std::set<std::string_view> conformances;
  for (const TableText& table : read_tables(sil)) {
    if (const auto fault = find_twin_table(table, conformances, sil)) return warning(*fault);
    if (const auto fault = find_conditional_conformance(table, sil)) return warning(*fault);
    if (const auto fault = find_twin_entries(table, sil)) return warning(*fault);
  }
  const ProcessResult llvm = emit_llvm_of_sil(sil, options);
  if (!llvm.succeeded()) return explain_unreadable(sil, llvm.diagnostics, source);
  const std::optional<MisreadName> name =
      find_misread_name(emit_llvm_of_sources(options), llvm.output, options.module_name);
  return name ? warning(describe(*name, sil)) : std::string();
}

}  // namespace whittle::sil
