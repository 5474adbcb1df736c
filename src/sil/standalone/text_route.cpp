#include "sil/standalone/text_route.h"

#include <cstdio>

#include <fmt/core.h>

#include "platform/files.h"
#include "platform/linux/temporary_folder.h"
#include "sil/autodiff/library.h"
#include "sil/driver/swiftc_flags.h"
#include "sil/ir/scan.h"
#include "sil/standalone/local_types.h"
#include "sil/standalone/mend.h"
#include "sil/text/origins.h"
#include "support/error.h"

namespace whittle::sil {
namespace {

std::vector<std::string> unoptimized(std::vector<std::string> arguments,
                                     const SwiftOptions& options) {
  const std::vector<std::string> level = SwiftcFlags(options.swiftc_flags).unoptimized();
  arguments.insert(arguments.end(), level.begin(), level.end());
  return arguments;
}

/// Empty if swiftc fails to print the sources, as it may: the SIL is of use without them.
std::string find_local_types(const SwiftOptions& options) {
  const TemporaryFolder folder;
  const ProcessResult result =
      run_on_module({"-print-ast", "-wmo", "-suppress-warnings"}, with_whittle_diff(options),
                    options.sources, folder.file("unused"));
  return result.succeeded() ? local_type_declarations(result.output) : std::string();
}

ProcessResult run_on_sil(std::vector<std::string> arguments, const std::string& text,
                         const SwiftOptions& options, const std::string& output) {
  const TemporaryFolder folder;
  const std::string file = folder.file(options.module_name + ".sil");
  write_file(file, text);
  // Swift 6 mode refuses signatures that its own library has. The SIL is the same in both.
  arguments.insert(arguments.end(), {"-suppress-warnings", "-swift-version", "5"});
  // The types of `Span`'s methods are read only with the feature that declares them.
  if (text.find("@lifetime(") != npos)
    arguments.insert(arguments.end(), {"-enable-experimental-feature", "Lifetimes"});
  return run_on_module(std::move(arguments), with_whittle_diff(options), {file}, output);
}

}  // namespace

std::string emit_sil(const SwiftOptions& options, Stage stage) {
  std::vector<std::string> arguments = unoptimized(
      {"-wmo", "-Xllvm", "-sil-print-types", "-Xllvm", "-sil-print-debuginfo"}, options);
  if (stage == Stage::Raw) {
    arguments.emplace_back("-emit-silgen");
  } else {
    arguments.insert(arguments.end(),
                     {"-emit-sil", "-Xfrontend", "-sil-stop-optzns-before-lowering-ownership"});
  }
  const TemporaryFolder folder;
  const std::string file = folder.file("emitted.sil");
  const ProcessResult result =
      run_on_module(std::move(arguments), with_whittle_diff(options), options.sources, file);
  if (!result.succeeded()) throw Error("swiftc failed:\n" + std::string(trim(result.diagnostics)));
  std::fputs(result.diagnostics.c_str(), stderr);
  const std::string printed = read_file(file);
  const std::string local_types = may_have_local_types(printed) ? find_local_types(options) : "";
  const bool is_exposed = SwiftcFlags(options.swiftc_flags).exposes_internals();
  return fmt::format("{}{}\n", mend(printed, local_types, options.module_name),
                     is_exposed ? kOtherSubclassesNote : kAllSubclassesNote);
}

ProcessResult compile_sil(const std::string& text, const SwiftOptions& options,
                          const std::string& program) {
  // A release build of swiftc otherwise takes SIL on trust, and may have misread a name in it.
  return run_on_sil({"-Xfrontend", "-sil-verify-all"}, text, options, program);
}

ProcessResult emit_llvm_of_sil(const std::string& text, const SwiftOptions& options) {
  return run_on_sil(unoptimized({"-emit-irgen", "-Xfrontend", "-sil-verify-all"}, options), text,
                    options, "-");
}

std::string emit_llvm_of_sources(const SwiftOptions& options) {
  // Only sources get the library's specialized functions, which take no type metadata.
  const ProcessResult result =
      run_on_module(unoptimized({"-emit-irgen", "-wmo", "-suppress-warnings", "-Xllvm",
                                 "-sil-disable-pass=use-prespecialized"},
                                options),
                    with_whittle_diff(options), options.sources, "-");
  if (!result.succeeded()) throw Error("swiftc failed:\n" + std::string(trim(result.diagnostics)));
  return result.output;
}

}  // namespace whittle::sil
