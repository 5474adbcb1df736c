#pragma once

#include <string>

#include "sil/driver/swiftc.h"
#include "sil/opt/passes.h"

/// The subcommands of `whittle sil`. Each returns the exit status, or throws Error.
namespace whittle::sil {

struct EmitCommand {
  SwiftOptions swift;
  std::string output = "-";
  bool raw = false;

  int run() const;
};

struct VerifyCommand {
  std::string input;
  bool statistics = false;

  int run() const;
};

struct OptCommand {
  std::string input;
  std::string output = "-";
  Pipeline pipeline;  ///< A null entry stands for `-O`.
  PassOptions options;

  int run() const;
};

/// Reads and verifies a SIL file. Reports what is wrong with it, and then throws Error.
std::unique_ptr<Module> read_valid_module(const std::string& path);

/// Throws Error if the output is one of the sources.
void refuse_to_replace_source(const SwiftOptions& swift, const std::string& output);

/// Makes the functions opaque that fail the verifier. In a file that swiftc has printed, and thus
/// verified, they are those that Whittle has misread.
void leave_misread_functions(const Module& module);

/// Runs `-O` on the canonical SIL that `emit_sil` gave.
std::unique_ptr<Module> optimize_emitted(const std::string& emitted, const SwiftOptions& swift,
                                         const PassOptions& options);

}  // namespace whittle::sil
