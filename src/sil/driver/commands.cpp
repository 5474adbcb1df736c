#include "sil/driver/commands.h"

#include <cstdio>
#include <filesystem>

#include <fmt/core.h>

#include "platform/files.h"
#include "platform/linux/temporary_folder.h"
#include "sil/autodiff/differentiate.h"
#include "sil/autodiff/library.h"
#include "sil/driver/round_trip.h"
#include "sil/driver/swiftc_flags.h"
#include "sil/driver/unreadable.h"
#include "sil/ir/scan.h"
#include "sil/ownership/verifier.h"
#include "sil/text/lines.h"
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

/// swiftc has verified its own output, so where Whittle disagrees it has misread the function.
void leave_misread_functions(const Module& module) {
  for (Function* function : module.functions()) {
    const std::vector<Violation> violations = verify(*function);
    if (violations.empty()) continue;
    function->opaque_reason = violations.front().message;
    function->clear_body();
  }
}

/// Whether the SIL declares or defines a function whose symbol passes the test.
bool has_function(std::string_view sil, bool (*test)(std::string_view)) {
  for (Lines lines(sil); lines.advance();) {
    const size_t at = lines.raw().starts_with("sil ") ? find_outside(lines.code(), "@") : npos;
    if (at != npos && test(name_at(lines.code(), at + 1))) return true;
  }
  return false;
}

/// swiftc alone cannot make the derivatives, so there is no falling back on it.
void require_no_derivatives(std::string_view emitted, const std::string& fault) {
  if (has_function(emitted, is_placeholder))
    throw Error(fault + "\nnote: swiftc alone cannot build code that uses WhittleDiff's operators");
}

void refuse_to_replace_source(const SwiftOptions& swift, const std::string& output) {
  for (const std::string& source : swift.sources) {
    std::error_code is_missing;
    if (std::filesystem::equivalent(source, output, is_missing))
      throw Error(fmt::format("the output {} would replace the source {}", output, source));
  }
}

void install_program(const std::string& program, const std::string& output) {
  namespace fs = std::filesystem;
  write_file(output, read_file(program, fs::file_size(program)));
  if (is_standard_output(output) || !fs::is_regular_file(output)) return;
  // The linker's mode follows the umask. Another user's file may refuse it, as it would the linker.
  std::error_code ignored;
  fs::permissions(output, fs::status(program).permissions(), ignored);
}

std::string only_programs(std::string_view cause) {
  return fmt::format("warning: Whittle optimizes only self-contained programs: {}", cause);
}

/// Returns nothing on success, or else a warning that says why swiftc must build the sources alone.
std::string build_optimized(const BuildCommand& build, const std::string& emitted,
                            const std::string& program) {
  const SwiftOptions& swift = build.swift;
  const bool has_main = has_function(emitted, [](std::string_view name) { return name == "main"; });
  std::string fault = has_main ? explain_round_trip_fault(emitted, swift)
                               : only_programs("this module has no entry point");
  if (!fault.empty()) return fault;
  try {
    const auto module = optimize_emitted(emitted, swift, build.options);
    const ProcessResult result = compile_sil(print(*module), swift, program);
    if (result.succeeded()) return {};
    fault = "swiftc refuses the optimized SIL:\n" + std::string(trim(result.diagnostics));
  } catch (const Error& error) {
    fault = error.what();
  }
  if (has_function(emitted, is_placeholder)) throw Error(fault);

  // The untouched text tells swiftc's faults from Whittle's.
  const TemporaryFolder folder;
  const ProcessResult untouched = compile_sil(emitted, swift, folder.file("untouched"));
  if (!untouched.succeeded())
    return explain_unreadable(emitted, untouched.diagnostics, swift.sources.front());
  if (build.options.verify_each) throw Error(fault);
  return "warning: Whittle has failed; --verify-each shows more: " +
         fault.substr(0, fault.find('\n'));
}

}  // namespace

int EmitCommand::run() const {
  refuse_to_replace_source(swift, output);
  const std::string emitted = emit_sil(swift, raw ? Stage::Raw : Stage::Canonical);
  const std::string unsupported = SwiftcFlags(swift.swiftc_flags).explain_unsupported();
  const std::string warning =
      unsupported.empty() ? explain_round_trip_fault(emitted, swift) : only_programs(unsupported);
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

std::unique_ptr<Module> optimize_emitted(const std::string& emitted, const SwiftOptions& swift,
                                         const PassOptions& options) {
  auto module = parse_module(emitted, swift.module_name + ".sil");
  leave_misread_functions(*module);
  report_opaque_functions(*module);
  run_passes(*module, default_pipeline(module->stage), options);
  return module;
}

int BuildCommand::run() const {
  refuse_to_replace_source(swift, output);
  refuse_read_only(output);
  const std::string unsupported = SwiftcFlags(swift.swiftc_flags).explain_unsupported();
  const bool needs_sil = unsupported.empty() || may_import_whittle_diff(swift);
  const std::string emitted = needs_sil ? emit_sil(swift, Stage::Canonical) : std::string();
  // A linker that fails removes its output. But other products go beside it, or hold its name.
  const TemporaryFolder folder;
  const std::string product = unsupported.empty() ? folder.file("program") : output;
  const std::string warning =
      unsupported.empty() ? build_optimized(*this, emitted, product) : only_programs(unsupported);
  if (!warning.empty()) {
    require_no_derivatives(emitted, warning);
    const ProcessResult plain = compile_sources(swift, product);
    if (!plain.succeeded()) throw Error("swiftc failed:\n" + std::string(trim(plain.diagnostics)));
    // `emit_sil` has passed on swiftc's warnings already.
    if (!needs_sil) std::fputs(plain.diagnostics.c_str(), stderr);
    fmt::print(stderr, "{}\nnote: whittle built {} from the sources, without optimizing it\n",
               warning, output);
  }
  if (unsupported.empty()) install_program(product, output);
  return 0;
}

}  // namespace whittle::sil
