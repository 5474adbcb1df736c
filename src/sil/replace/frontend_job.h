#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "platform/linux/process.h"
#include "platform/linux/temporary_folder.h"

namespace whittle::sil {

using Arguments = std::vector<std::string>;

/// A command that swiftc's driver gives to its frontend, taken apart so that it can be varied.
class FrontendJob {
 public:
  FrontendJob(std::string frontend, const Arguments& arguments);

  /// Whether it makes machine code, or LLVM IR on the way there, of all the sources of a module.
  bool compiles_module() const;
  bool is_optimizing() const;
  bool has_debug_info() const;
  const std::string& module_name() const { return module_name_; }
  const Arguments& sources() const { return sources_; }
  const Arguments& outputs() const { return outputs_; }
  /// All that says neither what to read nor what to write.
  const Arguments& flags() const { return flags_; }

  FrontendJob without_side_outputs() const;
  /// Returns the path of such an output, which is in `folder` unless the job has one already.
  /// `kind` is its name in an output file map.
  std::string add_side_output(std::string_view kind, const std::string& flag,
                              const TemporaryFolder& folder);

  /// Runs the frontend with the job's flags and these after them. It writes only what they name,
  /// and prints no warning.
  ProcessResult run_quietly(const Arguments& arguments) const;
  /// Does the job but for its last step: writes LLVM IR, and all that goes beside the outputs.
  ProcessResult run_to_llvm(const Arguments& more_flags, const std::string& llvm) const;
  /// Does the last step, from a file of LLVM IR.
  ProcessResult run_from_llvm(const std::string& llvm, const std::string& output) const;

 private:
  ProcessResult run(std::initializer_list<Arguments> parts) const;

  std::string frontend_;
  std::string action_;
  std::string module_name_;
  Arguments sources_;
  Arguments outputs_;
  Arguments side_outputs_;
  Arguments warning_flags_;
  Arguments flags_;
};

}  // namespace whittle::sil
