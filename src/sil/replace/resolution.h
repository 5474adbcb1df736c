#pragma once

#include <array>
#include <cstdint>
#include <map>

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "sil/replace/callees.h"
#include "sil/replace/llvm_text.h"

/// Which compilation of a Swift module gives each symbol of the final one.
namespace whittle::sil {

/// In the order of preference.
enum Origin : uint8_t {
  kSources,    ///< swiftc's own work at the user's level, which all else is added to.
  kPatch,      ///< The functions that Whittle has written.
  kReference,  ///< The sources without optimization, which lack nothing that a function may need.
  kOriginCount,
};

using Compilations = std::array<const LlvmModule*, kOriginCount>;

struct Choice {
  Origin origin = kSources;
  const LlvmSymbol* symbol = nullptr;
};

struct Resolution {
  /// What the final module holds: first what stands for symbols of the sources, in their order.
  std::vector<Choice> choices;
  /// Records that only the runtime reads, and that the sources' `llvm.used` does not list.
  std::vector<Choice> records;
  /// Initializers of globals that the sources have initialized statically. They must do nothing.
  std::unordered_set<const LlvmSymbol*> spent_initializers;
  /// The functions of the patch that could not be used, each with a symbol that it lacks.
  std::map<std::string, std::string> rejected;
  /// A part of the module that needs a symbol which nothing defines, or nothing.
  std::string incomplete;
};

struct LinkRequest {
  Names replaced;
  /// Functions that the patch calls but has lost, which no library can supply.
  Names undefined;
  std::string module;
};

/// Takes the replaced functions from the patch, and whatever they need from the first compilation
/// that has it whole. A definition is not whole if it needs one of WhittleDiff's placeholders, or a
/// symbol of this module that no compilation defines.
Resolution resolve_symbols(const Compilations& compilations, const LinkRequest& request);

/// The function that the symbol is, or was made from: the name of a specialization or a closure
/// starts with that of its function. Nothing if that is not among `replaced`.
std::string_view replaced_origin_of(std::string_view symbol, const Names& replaced);

/// Whether the symbol is `llvm.used` or `llvm.compiler.used`.
bool is_used_list(const LlvmSymbol& symbol);

}  // namespace whittle::sil
