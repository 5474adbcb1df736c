#include "sil/replace/read_back.h"

#include <charconv>

#include <fmt/core.h>

#include "platform/files.h"
#include "platform/linux/temporary_folder.h"
#include "sil/driver/swiftc.h"
#include "sil/ir/scan.h"
#include "sil/ir/symbols.h"
#include "sil/text/lines.h"

namespace whittle::sil {
namespace {

/// swiftc reports all that it cannot parse in one run, but only one crash.
constexpr int kMaxRuns = 24;
constexpr std::string_view kPatchFile = "whittle-patch.sil";

std::string explain_parse_error(std::string_view message) {
  if (message.find("defined with mismatching type") != npos && mentions(message, "some"))
    return "it returns an opaque type, which swiftc's SIL spells in two ways";
  std::string_view type = message;
  if (!consume(type, "cannot find type"))
    return fmt::format("swiftc cannot parse its SIL: {}", message);
  return fmt::format("SIL text cannot name the type {}, which is local or not imported",
                     type.substr(0, type.rfind('\'') + 1));
}

std::string explain_crash(std::string_view diagnostics) {
  constexpr std::string_view kVerifier = "SIL verification failed: ";
  const size_t at = diagnostics.find(kVerifier);
  if (at == npos) return "swiftc crashes on its SIL";
  const std::string_view rule = diagnostics.substr(at + kVerifier.size());
  return fmt::format("swiftc's verifier rejects its SIL: {}",
                     rule.substr(0, std::min(rule.find(": "), rule.find('\n'))));
}

/// In SIL, the internal types of imported modules can be named too, and clash with public ones. And
/// sources may have values of a type that they do not import. The module's symbols tell where a
/// type is from. Returns whether that settles a name in the diagnostics.
bool find_modules_of_types(std::string_view diagnostics, const Module& module,
                           std::string_view own_module, PatchContents& contents) {
  std::map<std::string, Names> type_modules;
  for (const Function* function : module.functions()) {
    for (const auto& [home, type] : types_in_symbol(function->name))
      type_modules[type].insert(home);
  }
  const size_t before = contents.type_modules.size();
  for (const auto& [type, modules] : type_modules) {
    if (modules.size() == 1 && !modules.contains(own_module) && !modules.contains(kClangModule) &&
        (diagnostics.find(fmt::format("error: '{}' is ambiguous", type)) != npos ||
         diagnostics.find(fmt::format("cannot find type '{}'", type)) != npos)) {
      contents.type_modules.emplace(type, *modules.begin());
    }
  }
  return contents.type_modules.size() > before;
}

/// Returns whether the diagnostics name a callee that is not yet known to be mistyped.
bool find_mistyped_callee(std::string_view diagnostics, PatchContents& contents) {
  constexpr std::string_view kMismatch = "SILFunction type mismatch for '";
  const size_t at = diagnostics.find(kMismatch);
  return at != npos &&
         contents.mistyped_callees.emplace(name_at(diagnostics, at + kMismatch.size())).second;
}

Causes blame(std::string_view diagnostics, const Patch& patch, const PatchContents& contents) {
  constexpr std::string_view kError = "error: ";
  constexpr std::string_view kFunction = "unction \"@";
  Causes causes;
  // A crash's trace ends with the innermost function. A specialization's name starts with that of
  // its function.
  if (const size_t at = diagnostics.rfind(kFunction); at != npos) {
    const std::string_view name = name_at(diagnostics, at + kFunction.size());
    for (const Names* names : {&contents.exported, &contents.carried}) {
      const auto next = names->upper_bound(name);
      if (next != names->begin() && name.starts_with(*std::prev(next)))
        causes.emplace(*std::prev(next), explain_crash(diagnostics));
    }
  }
  for (Lines lines(diagnostics); lines.advance();) {
    const std::string_view text = lines.raw();

    const size_t file = text.find(fmt::format("{}:", kPatchFile));
    const size_t error = text.find(kError, file);
    if (file == npos || (error == npos && text.find("With parser at") == npos)) continue;
    uint32_t line = 0;
    const std::string_view digits = name_at(text, file + kPatchFile.size() + 1);
    std::from_chars(digits.data(), digits.data() + digits.size(), line);
    for (const std::string& function : patch.items_needing(line)) {
      causes.emplace(function, error == npos
                                   ? "swiftc's parser crashes on its SIL"
                                   : explain_parse_error(text.substr(error + kError.size())));
    }
  }
  return causes;
}

}  // namespace

ReadBack read_back(const FrontendJob& job, const std::string& declarations, const Module& module,
                   PatchContents contents, const Arguments& flags) {
  const TemporaryFolder folder;
  const std::string input = folder.file(std::string(kPatchFile));
  const std::string output = folder.file("patch.ll");
  Arguments arguments = {
      "-emit-irgen", "-primary-file", input, declarations, "-o", output, "-parse-sil",
      // Private types can be named, and their metadata is left to the sources.
      "-disable-access-control", "-enable-private-imports",
      // Swift 6 mode refuses signatures that its own library has. The SIL is the same in both.
      "-swift-version", "5",
      // The types of `Span`'s methods are read only with the feature that declares them.
      "-enable-experimental-feature", "Lifetimes", "-diagnostic-style", "llvm", "-Xllvm",
      "-disable-symbolication"};
  if (job.has_debug_info()) arguments.emplace_back("-gline-tables-only");
  arguments.insert(arguments.end(), flags.begin(), flags.end());

  ReadBack result = {.llvm = std::make_unique<LlvmModule>()};
  for (int run = 1; !contents.exported.empty(); ++run) {
    const Patch patch(module, contents);
    write_file(input, patch.text());
    const ProcessResult compiled = job.run_quietly(arguments);
    if (compiled.succeeded()) {
      std::string llvm = read_file(output, kMaxModuleBytes);
      replace_all(llvm, fmt::format("@\"{}$s", kHidingPrefix), "@\"$s");
      result.llvm = std::make_unique<LlvmModule>(std::move(llvm));
      break;
    }
    if (find_modules_of_types(compiled.diagnostics, module, job.module_name(), contents) ||
        find_mistyped_callee(compiled.diagnostics, contents)) {
      continue;
    }
    Causes causes = blame(compiled.diagnostics, patch, contents);
    const std::string general =
        causes.empty() ? "swiftc fails on the SIL of this module's functions, and names none"
                       : fmt::format("swiftc still fails on other functions after {} runs", run);
    if (causes.empty() && !contents.witness_tables.empty()) {
      contents.witness_tables.clear();
    } else if (causes.empty() || run >= kMaxRuns) {
      for (const std::string& name : contents.exported) causes.emplace(name, general);
    }
    for (const auto& [name, cause] : causes) {
      contents.exported.erase(name);
      contents.carried.erase(name);
      if (contents.witness_tables.erase(name) == 0) result.refused.emplace(name, cause);
    }
  }
  return result;
}

}  // namespace whittle::sil
