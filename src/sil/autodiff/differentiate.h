#pragma once

#include "sil/opt/passes.h"

namespace whittle::sil {

/// Replaces the calls that WhittleDiff's operators leave in canonical SIL with generated code.
///
///   apply @whittle_recorder_1(%f)   =>   partial_apply @reverse_of_f(captures of %f)
///
/// Throws Error, with a place in the Swift source, for what cannot be differentiated. A module that
/// uses no operator stays as it is. docs/autodiff.md has the method.
void differentiate(Module& module, const PassOptions& options);

/// Whether the symbol is that of a bodiless function of WhittleDiff, which `differentiate`
/// replaces.
bool is_placeholder(std::string_view symbol);

}  // namespace whittle::sil
