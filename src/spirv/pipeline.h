#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Runs a set of transforms, in the few traversals that they share, until they find no more or a
/// bound on rounds is reached. `-O` is all of them; most single flags are a small set.
void run_transforms(Module& module, const Settings& settings, TransformSet transforms,
                    Goal goal = Goal::Speed);

}  // namespace whittle::spirv
