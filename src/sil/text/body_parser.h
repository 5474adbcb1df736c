#pragma once

#include "sil/ir/function.h"
#include "sil/text/lines.h"

namespace whittle::sil {

/// Reads the blocks of `function`, from the line after its `{` to its `}`. Throws SyntaxError.
/// An unknown instruction is no error: it leaves the function opaque. Unreachable blocks are
/// dropped: no verifier looks at them, so no pass should.
void parse_body(Lines& lines, Function& function);

}  // namespace whittle::sil
