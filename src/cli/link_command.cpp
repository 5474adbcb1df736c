#include "cli/link_command.h"

#include "api/link.h"
#include "api/run.h"
#include "cli/help.h"
#include "cli/module_files.h"
#include "platform/files.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

constexpr const char* kHelp = R"(whittle link merges SPIR-V modules and resolves their imports.

  whittle link a.spv b.spv -o out.spv

  -o FILE                   the output (default: out.spv); - is standard output
  --create-library          keep the exports, for linking again
  --allow-partial-linkage   keep the imports that nothing exports
  --allow-pointer-mismatch  cast pointers where a call and its function differ
  --use-highest-version     accept inputs of different SPIR-V versions
  --target-env ENV          refuse a module too new for ENV, such as vulkan1.2
  --verify-ids              check that the result's ids are unique (always done)
)";

constexpr std::string_view kFlags[] = {"--allow-partial-linkage",
                                       "--allow-pointer-mismatch",
                                       "--create-library",
                                       "--help",
                                       "--target-env",
                                       "--use-highest-version",
                                       "--verify-ids",
                                       "--version"};

}  // namespace

void run_link_command(std::span<const char* const> words) {
  spirv::LinkOptions options;
  api::Request request;
  std::vector<spirv::LinkInput> inputs;
  std::string output = "out.spv";
  api::Arguments arguments(words);
  while (!arguments.at_end()) {
    const std::string_view word = arguments.next();
    if (word == "--help" || word == "-h") return write_file("-", kHelp);
    if (word == "--version") return write_file("-", kVersionText);
    if (word.size() < 2 || word.front() != '-') {
      inputs.push_back({std::string(word)});
    } else if (word == "-o") {
      output = arguments.value();
    } else if (arguments.flag() == "--target-env") {
      take_flag(request, arguments);
    } else if (word == "--create-library") {
      options.creates_library = true;
    } else if (word == "--allow-partial-linkage") {
      options.allows_partial_linkage = true;
    } else if (word == "--allow-pointer-mismatch") {
      options.allows_pointer_mismatch = true;
    } else if (word == "--use-highest-version") {
      options.uses_highest_version = true;
    } else if (word != "--verify-ids") {
      const std::string hint = api::suggestion(arguments.flag(), kFlags);
      throw Error("unknown flag '" + std::string(word) + "'" +
                  (hint.empty() ? "; see whittle link --help" : hint));
    }
  }
  if (inputs.empty()) throw Error("no input file; see whittle link --help");
  for (spirv::LinkInput& input : inputs) {
    input.binary = load_module(input.name, request.target_env).binary;
  }
  write_file(output, file_bytes(output, api::as_bytes(api::link(inputs, options, request))));
}

}  // namespace whittle::cli
