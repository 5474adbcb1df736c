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
    if (option.syntax.starts_with('[')) {
      name.append("[=").append(option.syntax.substr(1));
    } else if (!option.syntax.empty()) {
      name.append(is_short ? " " : "=").append(option.syntax);
    }
    text += row(name, kFlagColumn, option.summary);
  }
  return text;
}

const char* help_text() {
  return R"(whittle optimizes SPIR-V shaders and Swift SIL.

  whittle -O in.spv -o out.spv           optimize for speed; -Os is for size
  whittle -O shaders/ -o out/            a folder, several files or @list
  whittle --specialize LIGHTS=4 -O in.spv -o out.spv
  whittle pipeline a.vert.spv a.frag.spv -o out/    optimize stages together
  whittle validate shaders/              only check that modules are valid
  whittle link a.spv b.spv -o out.spv    merge modules
  whittle check a.spv b.spv              run two modules and compare them
  whittle sil --help                     the Swift commands

A file named *.spvasm is assembly text, and - is standard input or output.

  --strip-debug         remove names, source text and lines
  --target-env=ENV      also validate by the rules of ENV, such as vulkan1.2
  --check               write the result only if it computes the same
  --variants FILE       write a module for each set of constants in a JSON list
  --manifest FILE       write each output's hash and what it still uses, as JSON
  --if-changed          leave an output alone if it has those bytes already
  -j N                  work on N modules at once (default: one a core)
  --remarks[=NAME,...]  say what was done, and what was skipped and why
  --report FILE         write a web page of sizes and code; also --stats=json
  --disable=NAME,...    switch transforms off; --list-passes names them
  --list-flags          describe every flag, those of spirv-opt included
)";
}

const char* pipeline_help_text() {
  return R"(whittle pipeline optimizes the stages of one graphics pipeline together.

  whittle pipeline -O a.vert.spv a.frag.spv -o out/

The stages come in any order, and each is written under its own file name. The
results fit only each other, so if one stage fails, none is written. With no
pass, -O runs.

  --specialize NAME=VALUE  fix a constant, by name or id, in all stages
  --variants FILE          write the stages for each set of constants in FILE
  -j N                     work on N variants at once (default: one a core)
  --pack-varyings          pack the varyings into the fewest locations
  --check[=OPTIONS]        write the stages only if they draw the same image
  --manifest FILE          write each output's hash and what it still uses
  --if-changed             leave an output alone if it has those bytes already
  --remarks[=NAME,...]     say what was done, and what was skipped and why
  --stats=json             print sizes and times for scripts
  --report FILE            write a web page of sizes, times, code and remarks
  --list-flags             describe every flag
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
