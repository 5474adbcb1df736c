#include "sil/driver/commands.h"

#include <cstdio>
#include <filesystem>

#include <fmt/core.h>

#include "platform/files.h"
#include "sil/ownership/verifier.h"
#include "sil/standalone/round_trip.h"
#include "sil/standalone/text_route.h"
#include "sil/text/parser.h"
#include "sil/text/printer.h"
#include "support/error.h"

namespace whittle::sil {
namespace {

void report_opaque_functions(const Module& module) {
  for (const Function* function : module.functions()) {
    if (function->opaque_reason.empty()) continue;
    fmt::print(stderr, "{}:{}:1: warning: @{} is left as it is: {}\n", module.path, function->line,
               function->name, function->opaque_reason);
  }
}

/// Prints every violation, and returns their number.
size_t report_violations(const Module& module) {
  size_t count = 0;
  for (Function* function : module.functions()) {
    for (const Violation& violation : verify(*function)) {
      fmt::print(stderr, "{}\n", describe(violation));
      ++count;
    }
  }
  return count;
}

void print_statistics(const Module& module) {
  size_t understood = 0;
  size_t opaque = 0;
  size_t values = 0;
  size_t doubtful = 0;
  for (Function* function : module.functions()) {
    understood += function->has_body();
    opaque += !function->opaque_reason.empty();
    for (const Value* value : function->values()) {
      values += value->ownership != Ownership::None;
      doubtful += value->may_be_trivial;
    }
  }
  fmt::print(
      "functions: {}\nunderstood: {}\nvalues with ownership: {}\nof unknown triviality: {}\n",
      understood + opaque, understood, values, doubtful);
}

}  // namespace

void refuse_to_replace_source(const SwiftOptions& swift, const std::string& output) {
  for (const std::string& source : swift.sources) {
    std::error_code is_missing;
    if (std::filesystem::equivalent(source, output, is_missing))
      throw Error(fmt::format("the output {} would replace the source {}", output, source));
  }
}

int EmitCommand::run() const {
  refuse_to_replace_source(swift, output);
  const std::string emitted = emit_sil(swift, raw ? Stage::Raw : Stage::Canonical);
  const std::string warning = explain_round_trip_fault(emitted, swift);
  if (!warning.empty()) fmt::print(stderr, "{}\n", warning);
  write_file(output, emitted);
  return 0;
}

int VerifyCommand::run() const {
  const auto module = parse_module(read_file(input), input);
  report_opaque_functions(*module);
  if (statistics) print_statistics(*module);
  return report_violations(*module) == 0 ? 0 : 1;
}

std::unique_ptr<Module> read_valid_module(const std::string& path) {
  auto module = parse_module(read_file(path), path);
  report_opaque_functions(*module);
  if (report_violations(*module) > 0) throw Error(path + " is not valid SIL");
  return module;
}

int OptCommand::run() const {
  const auto module = read_valid_module(input);
  Pipeline expanded;
  for (const Pass* pass : pipeline) {
    const Pipeline step = pass ? Pipeline{pass} : default_pipeline(module->stage);
    expanded.insert(expanded.end(), step.begin(), step.end());
  }
  run_passes(*module, expanded, options);
  write_file(output, print(*module));
  return 0;
}

void leave_misread_functions(const Module& module) {
  for (Function* function : module.functions()) {
    const std::vector<Violation> violations = verify(*function);
    if (violations.empty()) continue;
    function->opaque_reason = violations.front().message;
    function->clear_body();
  }
}

std::unique_ptr<Module> optimize_emitted(const std::string& emitted, const SwiftOptions& swift,
                                         const PassOptions& options) {
  auto module = parse_module(emitted, swift.module_name + ".sil");
  leave_misread_functions(*module);
  report_opaque_functions(*module);
  run_passes(*module, default_pipeline(module->stage), options);
  return module;
}

}  // namespace whittle::sil
