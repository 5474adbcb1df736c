#pragma once

#include <functional>
#include <memory>

#include "spirv/analysis/census.h"
#include "spirv/context.h"
#include "spirv/passes.h"

namespace whittle::spirv {

/// Runs passes on one module, and traces, times and verifies each.
///
/// It remembers what each function holds, and which tasks found nothing to do there since it last
/// changed. So a list of flags costs little more than the steps in it that have work.
class Pipeline {
 public:
  using FunctionPass = std::function<void(Context&, Function&)>;

  Pipeline(Module& module, const Settings& settings);
  ~Pipeline();

  /// Runs the task's transforms, in the few traversals that they share, until they find no more or
  /// a bound on rounds is reached. The pass table gives their order.
  void run(const Task& task);

  /// Runs `pass` on each function with regions that has one of `needs`.
  void run_on_functions(Features needs, const FunctionPass& pass);
  /// The same for a pass that edits regions, and leaves temporaries for the walk.
  void reshape_functions(Features needs, const FunctionPass& pass);

  /// Must follow any other edit of the module, but for the removal of unused declarations.
  void forget();

  /// Valid until `forget`.
  Context& context();

  Module& module;
  const Settings& settings;
  /// A flag may leave to one of these what both would do.
  std::span<const Step> later_steps;

 private:
  class Engine;
  Engine& engine();

  std::unique_ptr<Engine> engine_;
};

/// For a pass that needs transforms in the middle of its own work. With none, this still promotes
/// the temporaries that the pass has made.
inline void run_transforms(Module& module, const Settings& settings, TransformSet transforms,
                           Goal goal = Goal::Speed) {
  Pipeline(module, settings).run({transforms, goal});
}

}  // namespace whittle::spirv
