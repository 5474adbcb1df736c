#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sil/ir/module.h"

namespace whittle::sil {

struct PassOptions {
  bool verify_each = false;

  /// Under `verify_each`, throws Error if `function` is invalid after `step`. The runner calls this
  /// after every pass; a pass that makes many independent changes may call it after each.
  void checkpoint(Function& function, std::string_view step) const;
};

/// A row of the pass table. Exactly one of the two entry points is set.
struct Pass {
  enum Stages : uint8_t { kRaw = 1, kCanonical = 2, kAnyStage = kRaw | kCanonical };

  std::string_view name;  ///< The flag, without `--`.
  std::string_view summary;
  Stages stages;
  /// Called for each function in ownership SSA that has a body and may be optimized.
  void (*on_function)(Function&) = nullptr;
  void (*on_module)(Module&, const PassOptions&) = nullptr;

  bool applies_to(Stage stage) const { return stages & (stage == Stage::Raw ? kRaw : kCanonical); }
};

using Pipeline = std::vector<const Pass*>;

std::span<const Pass> all_passes();

/// What `-O` runs on a module of this stage.
Pipeline default_pipeline(Stage stage);

/// Whether a pass may change the function: it has a body in ownership SSA, that the program uses,
/// and that the source does not exclude from optimization.
bool is_optimizable(const Function& function);

/// Runs the passes in order, then verifies the functions that changed. Throws Error, also for a
/// pass that does not apply to the module's stage.
void run_passes(Module& module, const Pipeline& pipeline, const PassOptions& options);

}  // namespace whittle::sil
