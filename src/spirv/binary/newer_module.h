#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace whittle::spirv {

/// The module is whole, declares an extension that whittle does not know, and uses an opcode or
/// enumerant that whittle does not know. So it is taken to be newer than whittle, and not damaged.
class NewerModule : public Error {
 public:
  using Error::Error;
};

/// Throws NewerModule if the binary is one. It throws an Error for a bad header, and for a module
/// that would be one but is cut short or has a wrong word count. The reader refuses all that it
/// does not know, so it needs this slower scan only once it has failed.
void check_for_newer_module(std::string_view bytes);

/// Removes the names, source text and lines of a newer module, which is in the host's byte order.
/// Any word of an unknown instruction may be an id, so a string stays if any word equals its id.
std::vector<uint32_t> strip_newer_module(std::span<const uint32_t> words);

}  // namespace whittle::spirv
