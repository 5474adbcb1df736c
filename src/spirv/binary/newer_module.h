#pragma once

#include <string_view>

#include "support/error.h"

namespace whittle::spirv {

/// The module is whole, declares an extension that whittle does not know, and uses an opcode or
/// enumerant that whittle does not know. So it is taken to be newer than whittle, and not damaged.
class NewerModule : public Error {
 public:
  using Error::Error;
};

/// For a binary that the reader has refused: throws NewerModule if that is why. If the module would
/// be one but is cut short or has a wrong word count, it throws an Error that says so.
void check_for_newer_module(std::string_view bytes);

}  // namespace whittle::spirv
