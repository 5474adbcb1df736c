#pragma once

// Passes on what a shader's stage permits or promises.

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Where all entry points share a stage without derivatives, replaces the instructions that need
/// them with the bits 0xDEADBEEF. Before SPIR-V 1.3, also removes the barriers that it cannot have.
void replace_invalid_instructions(Module& module);

/// Adds the MaximallyReconvergesKHR mode to all entry points, or removes it. Adding it throws an
/// Error if an entry point reaches a function that keeps its blocks, where paths may meet anywhere.
void set_maximal_reconvergence(Module& module, bool is_wanted);

/// Leaves each fragment shader one interlocked section that every invocation enters once. HLSL
/// front ends put one around each access.
///
///   begin; a; end;  if c { begin; b; end }   =>   begin;  a;  if c { b }  end
///
/// The one section holds all that the others held, so it only orders more.
void merge_interlocks(Module& module);

}  // namespace whittle::spirv
