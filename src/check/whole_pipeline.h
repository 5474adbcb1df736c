#pragma once

#include "check/interface.h"

namespace whittle::check {

/// The graphics entry points of the modules, in the order in which they run. Throws Error unless
/// they make one pipeline.
std::vector<Shader> stages_in_order(std::span<const Module* const> modules);

/// Of stages that are in order.
const Shader& last_before_rasterizer(std::span<const Shader> stages);

/// An interface that serves two pipelines with the same stages. The first decides where they
/// disagree. The varyings between the stages are no part of it. Throws Error.
Interface reflect_pipelines(std::span<const Shader> first, std::span<const Shader> second,
                            bool is_only_compiled = false);

}  // namespace whittle::check
