#include "sil/driver/copies.h"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/loops.h"
#include "sil/driver/commands.h"
#include "sil/ir/control_flow.h"
#include "sil/opt/copy_reasons.h"
#include "sil/ownership/operand_use.h"
#include "sil/standalone/text_route.h"
#include "sil/text/printer.h"

namespace whittle::sil {
namespace {

struct Copy {
  SourceLocation location;
  std::string_view function;
  std::string_view type;
  std::string instruction;
  uint32_t loop_depth;
  CopyReason reason;
};

/// Compiler-made instructions have no place of their own, and get that of a neighbour.
SourceLocation source_location(const Instruction& instruction) {
  for (const Instruction* at = &instruction; at; at = at->next()) {
    if (at->location) return at->location;
  }
  for (const Instruction* at = &instruction; at; at = at->previous()) {
    if (at->location) return at->location;
  }
  return {};
}

std::vector<Copy> find_copies(const Module& module, bool has_sources) {
  std::vector<Copy> copies;
  for (Function* function : module.functions()) {
    if (!function->has_body() || function->linkage.ends_with("_external")) continue;
    const core::Loops loops(function->control_flow().graph());
    const std::vector<Instruction*> instructions = function->instructions();
    const auto located = std::ranges::find_if(
        instructions, [](const Instruction* at) { return at->location.line != 0; });
    // Without any location, the function is a library's or one that the compiler made up.
    if (has_sources && located == instructions.end()) continue;
    for (Instruction* instruction : instructions) {
      if (!is_copy(*instruction)) continue;
      SourceLocation location = source_location(*instruction);
      if (!location && located != instructions.end()) location = (*located)->location;
      if (!location)
        location = {module.path, instruction->line ? instruction->line : function->line, 1};
      const Value* copied =
          instruction->result() ? instruction->result() : instruction->destination();
      copies.push_back({location, readable_name(*function), copied->type.object().text(),
                        to_string(*instruction), loops.depth(instruction->block()->id),
                        explain_copy(*instruction)});
    }
  }
  std::ranges::stable_sort(copies, {}, [](const Copy& copy) {
    return std::tuple(copy.location.file, copy.location.line, copy.location.column);
  });
  return copies;
}

void print_text(const std::vector<Copy>& copies) {
  for (const Copy& copy : copies) {
    fmt::print("{}: copy{}{} in {}, loop depth {}: {}\n", copy.location.to_string(),
               copy.type.empty() ? "" : " of ", copy.type, copy.function, copy.loop_depth,
               copy.reason.text);
  }
  fmt::print("{} {}\n", copies.size(), copies.size() == 1 ? "copy" : "copies");
}

void print_json(const std::vector<Copy>& copies) {
  auto list = nlohmann::ordered_json::array();
  for (const Copy& copy : copies) {
    list.push_back({{"file", copy.location.file},
                    {"line", copy.location.line},
                    {"column", copy.location.column},
                    {"function", copy.function},
                    {"type", copy.type},
                    {"loop_depth", copy.loop_depth},
                    {"reason", copy.reason.code},
                    {"explanation", copy.reason.text},
                    {"instruction", copy.instruction}});
  }
  const nlohmann::ordered_json report = {{"count", copies.size()}, {"copies", list}};
  fmt::print("{}\n", report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace

int CopiesCommand::run() const {
  const bool has_sources = swift.sources.size() != 1 || !swift.sources.front().ends_with(".sil");
  const auto module = has_sources ? optimize_emitted(emit_sil(swift, Stage::Canonical), swift, {})
                                  : read_valid_module(swift.sources.front());
  const std::vector<Copy> copies = find_copies(*module, has_sources);
  json ? print_json(copies) : print_text(copies);
  if (!budget || copies.size() <= *budget) return 0;
  fmt::print(stderr, "error: {} copies exceed the budget of {}\n", copies.size(), *budget);
  return 1;
}

}  // namespace whittle::sil
