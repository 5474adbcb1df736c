#include "cli/help.h"

#include <algorithm>

#include "cli/command_line.h"

namespace whittle::cli {
namespace {

constexpr size_t kFlagColumn = 42;
constexpr size_t kTransformColumn = 22;

std::string row(std::string name, size_t width, std::string_view summary) {
  name.resize(std::max(name.size() + 2, width), ' ');
  return name.append(summary) + "\n";
}

}  // namespace

std::string option_rows(std::span<const api::Option> options) {
  std::string text;
  for (const api::Option& option : options) {
    std::string name(option.flag);
    const bool is_short = name.size() == 2;
    if (!option.syntax.empty()) name.append(is_short ? " " : "=").append(option.syntax);
    text += row(name, kFlagColumn, option.summary);
  }
  return text;
}

const char* help_text() {
  return R"(whittle optimizes SPIR-V shaders and Swift SIL.

  whittle -O in.spv -o out.spv           optimize for speed; -Os is for size
  whittle -O shaders/ -o out/            a folder, several files or @list
  whittle --specialize LIGHTS=4 -O in.spv -o out.spv
  whittle validate shaders/              only check that modules are valid
  whittle link a.spv b.spv -o out.spv    merge modules
  whittle check a.spv b.spv              run two modules and compare them
  whittle sil --help                     the Swift commands

A file named *.spvasm is assembly text, and - is standard input or output.

  --strip-debug         remove names, source text and lines
  --target-env=ENV      also validate by the rules of ENV, such as vulkan1.2
  --preserve-bindings   keep unused descriptors
  --skip-validation     do not validate the input
  --check               write the result only if it computes the same
  --variants FILE       write a module for each set of constants in a JSON list
  -j N                  work on N modules at once (default: one a core)
  --remarks             say what was done, and what was skipped and why
  --stats=json          print sizes and times for scripts
  --report FILE         write a web page of sizes, times, code and remarks
  --disable=NAME,...    switch transforms off; --list-passes names them
  --list-flags          describe every flag, those of spirv-opt included
)";
}

std::string flag_list() {
  std::string text = option_rows(program_options()) + option_rows(api::shared_options());
  for (const spirv::Pass& pass : spirv::flag_table()) {
    std::string name(pass.name);
    const std::string value = "=" + std::string(pass.argument.syntax);
    if (pass.argument.need == spirv::Argument::kRequired) name += value;
    if (pass.argument.need == spirv::Argument::kOptional) name += "[" + value + "]";
    text += row(name, kFlagColumn, pass.summary);
  }
  return text;
}

std::string transform_list() {
  std::string text;
  for (const spirv::Pass& transform : spirv::transform_table()) {
    text += row(std::string(transform.name), kTransformColumn, transform.summary);
  }
  return text;
}

}  // namespace whittle::cli
