#include "sil/lint/target.h"

#include <set>

#include <fmt/core.h>

#include "platform/files.h"
#include "platform/linux/temporary_folder.h"
#include "sil/driver/swiftc.h"
#include "sil/ir/scan.h"
#include "sil/lint/advice.h"
#include "sil/lint/overheads.h"
#include "sil/text/parser.h"
#include "sil/text/printer.h"

namespace whittle::sil::lint {
namespace {

constexpr std::array kOwnershipFlags = {"-Onone", "-Xfrontend",
                                        "-sil-stop-optzns-before-lowering-ownership"};

std::string emit(const Target& target, std::span<const char* const> stage_flags) {
  const TemporaryFolder folder;
  std::vector<std::string> arguments = target.flags;
  arguments.insert(arguments.end(), kPrintingFlags.begin(), kPrintingFlags.end());
  arguments.insert(arguments.end(), stage_flags.begin(), stage_flags.end());
  arguments.insert(arguments.end(), {"-wmo", "-emit-sil", "-module-name", target.module_name, "-o",
                                     folder.file("emitted.sil")});
  arguments.insert(arguments.end(), target.sources.begin(), target.sources.end());
  const ProcessResult result = run_swiftc(std::move(arguments), target.compiler);
  if (!result.succeeded()) throw Error("swiftc failed:\n" + std::string(trim(result.diagnostics)));
  return read_file(folder.file("emitted.sil"), kMaxModuleBytes);
}

std::string describe_skipped(const Function& function) {
  return fmt::format("{}: {}", readable_name(function), function.opaque_reason);
}

void explain(const Target& target, std::span<const SlowCopy> copies, TargetReport& report) {
  std::unique_ptr<Module> module;
  try {
    module = survey_module(emit(target, kOwnershipFlags), target.module_name + ".sil");
  } catch (const Error&) {
    // The copies are certain, and worth reporting without their causes.
    module = survey_module({}, {});
  }
  Program program(*module, target.module_name, target.own_sources);
  const std::vector<std::optional<Cause>> causes = find_causes(program, copies);
  for (size_t index = 0; index < copies.size(); ++index)
    report.findings.push_back(describe(copies[index], causes[index]));
}

}  // namespace

TargetReport check_target(const Target& target, Rules rules) {
  const std::unique_ptr<Module> module = survey_module(
      target.optimized_sil ? read_file(*target.optimized_sil, kMaxModuleBytes) : emit(target, {}),
      target.module_name + ".sil");
  Program program(*module, target.module_name, target.own_sources);
  const bool wants_copies = rules[static_cast<size_t>(Rule::BufferCopy)];
  const bool wants_overheads = rules.count() > (wants_copies ? 1 : 0);

  TargetReport report;
  std::vector<SlowCopy> copies;
  Overheads overheads(rules);
  std::set<const Block*> loops;
  for (Function* function : module->functions()) {
    if (!function->opaque_reason.empty()) report.skipped.push_back(describe_skipped(*function));
    if (!function->has_body() || !program.facts(*function).is_own) continue;
    ++report.functions;
    for (const Goal& loop : loops_of(program, *function)) {
      loops.insert(loop.block());
      if (wants_copies) find_slow_copies(program, loop, copies);
      if (wants_overheads) overheads.search(program, loop);
    }
  }
  report.loops = loops.size();
  report.findings = overheads.findings();
  merge_slow_copies(copies);
  if (!copies.empty()) explain(target, copies, report);
  return report;
}

}  // namespace whittle::sil::lint
