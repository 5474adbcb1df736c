#pragma once

#include "sil/autodiff/primitives.h"

namespace whittle::sil::autodiff {

/// For a call that is not direct. Only those are known that go through a protocol of the standard
/// library to one of its own types, as in an instance of generic code.
CallInfo classify_requirement(const Instruction& call);

}  // namespace whittle::sil::autodiff
