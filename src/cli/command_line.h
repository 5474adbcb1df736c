#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/request.h"
#include "cli/variants.h"

namespace whittle::cli {

/// The commands that take the optimizer's flags.
enum class Mode : uint8_t {
  Modules,
  /// The program was called by that name. Khronos's validator then judges an input that is beyond
  /// our coverage.
  SpirvOpt,
  Pipeline,
};

struct CommandLine {
  enum class Action { Optimize, Help, Version, ListFlags, ListTransforms };

  Action action = Action::Optimize;
  std::vector<std::string> inputs;  ///< Files, folders and @lists, as typed.
  /// The text of each @list. A batch walks it twice, and a pipe can be read only once.
  std::map<std::string, std::string> lists;
  /// The paths of the lists, flag files and variants, which no output may replace.
  std::vector<std::string> settings_files;
  std::string output;
  uint32_t jobs = 0;  ///< Zero for one a core.
  api::Request request;
  Variants variants;
  bool writes_only_changes = false;

  bool validates_with_khronos = false;
  bool validates_each_step = false;
  /// Set by --check, to the flags for `whittle check`.
  std::optional<std::string> check_flags;

  bool prints_ir = false;
  spirv::TransformSet printed_remarks;  ///< Empty without --remarks.
  bool prints_stats = false;
  bool prints_times = false;
  std::string report;
  std::string manifest;
};

/// Of the current argument, which is -j or -jN. Throws Error.
uint32_t take_job_count(api::Arguments& arguments);

/// Fills in `lists` for the inputs that are @lists. Throws Error.
void read_lists(CommandLine& command);

/// The options that only the program has.
std::span<const api::Option> program_options();

/// Throws Error.
CommandLine parse_command_line(std::span<const char* const> arguments, Mode mode);

}  // namespace whittle::cli
