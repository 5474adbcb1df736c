#include "sil/text/origins.h"

#include <vector>

#include <fmt/core.h>

#include "sil/ir/scan.h"
#include "sil/ir/standard_types.h"
#include "sil/ir/symbols.h"
#include "sil/text/lines.h"

namespace whittle::sil {
namespace {

/// swiftc ends its text with a comment that has `'Module/a.swift' => 'a.swift'` for each file of
/// the module, whether or not the text has that file's code.
std::vector<std::string_view> listed_files(std::string_view text) {
  std::vector<std::string_view> files;
  const size_t start = text.rfind("\n// Mappings from '#fileID' to '#filePath':\n");
  for (Lines lines(start == npos ? "" : text.substr(start)); lines.advance();) {
    std::string_view line = lines.raw();
    if (consume(line, "//") && consume(line, "'")) files.push_back(line);
  }
  return files;
}

void find_namesakes(Module& module, std::string_view own_module) {
  const auto read_symbol = [&](std::string_view symbol) {
    for (const auto& [home, name] : types_in_symbol(symbol)) {
      const bool is_namesake = module.types.declaration(name)
                                   ? home != own_module
                                   : home != kStandardModule && is_known_standard_type(name);
      if (is_namesake) module.types.declare_ambiguous(name);
    }
  };
  for (const Function* function : module.functions()) read_symbol(function->name);
  for (const auto& [symbol, global] : module.globals) read_symbol(symbol);
}

}  // namespace

void read_origins(Module& module, std::string_view text) {
  const auto has_note = [&](std::string_view note) {
    return text.rfind(fmt::format("\n{}\n", note)) != npos;
  };
  const std::vector<std::string_view> files = listed_files(text);
  module.has_all_subclasses =
      has_note(kAllSubclassesNote) || (files.size() <= 1 && !has_note(kOtherSubclassesNote));
  if (!files.empty()) find_namesakes(module, files.front().substr(0, files.front().find('/')));
}

}  // namespace whittle::sil
