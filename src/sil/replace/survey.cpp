#include "sil/replace/survey.h"

#include <filesystem>

#include <fmt/core.h>

#include "platform/files.h"
#include "sil/driver/mend_code.h"
#include "sil/driver/swiftc.h"
#include "sil/driver/swiftc_flags.h"
#include "sil/text/origins.h"

namespace whittle::sil {
namespace {

/// The pass that prints canonical SIL leaves out the Swift declarations and the list of files. The
/// final SIL has both, but no ownership.
std::string assemble(std::string_view canonical, std::string_view final) {
  // The pass also prints each module that swiftc has to build from its interface first.
  if (const size_t last = canonical.rfind("\nsil_stage "); last != npos)
    canonical.remove_prefix(last + 1);
  const size_t files = final.rfind("\n// Mappings from '#fileID'");
  return fmt::format("{}{}{}", final.substr(0, start_of_code(final)),
                     canonical.substr(start_of_code(canonical)),
                     files == npos ? "" : final.substr(files));
}

}  // namespace

std::optional<Survey> survey(const FrontendJob& job, const TemporaryFolder& folder) {
  // Only under this ending does swiftc take a compiled module as more files of the same module.
  Survey result = {.declarations = folder.file("declarations.sib"),
                   .llvm = folder.file("survey.ll")};
  FrontendJob printing = job.is_optimizing() ? job.without_side_outputs() : job;
  const std::string module = printing.add_side_output("swiftmodule", "-emit-module-path", folder);
  const std::string final = printing.add_side_output("sil", "-sil-output-path", folder);
  Arguments flags = survey_level(job);
  flags.insert(flags.end(), {"-Xllvm", "-sil-print-canonical-module", "-Xllvm", "-sil-print-types",
                             "-Xllvm", "-sil-print-debuginfo"});
  if (job.is_optimizing() && job.has_debug_info()) flags.emplace_back("-gline-tables-only");
  const ProcessResult run = printing.run_to_llvm(flags, result.llvm);
  if (!run.succeeded()) return std::nullopt;

  std::filesystem::copy(module, result.declarations);
  const std::string declared = without_multiline_strings(read_file(final, kMaxModuleBytes));
  result.sil = fmt::format(
      "{}{}\n", mend_for_compiled_module(assemble(run.output, declared)),
      SwiftcFlags(job.flags()).exposes_internals() ? kOtherSubclassesNote : kAllSubclassesNote);
  result.warnings = run.diagnostics;
  return result;
}

Arguments survey_level(const FrontendJob& job) {
  if (!job.is_optimizing()) return {};
  Arguments flags = SwiftcFlags(job.flags()).unoptimized();
  // An optimized program is linked without the library of prespecialized functions.
  flags.insert(flags.end(), {"-Xllvm", "-sil-disable-pass=use-prespecialized"});
  return flags;
}

}  // namespace whittle::sil
