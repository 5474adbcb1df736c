#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace whittle::spirv {

inline constexpr size_t kHeaderWords = 5;

struct Header {
  enum Word : uint32_t { kMagicWord, kVersionWord, kGeneratorWord, kBoundWord };

  uint32_t version = 0;
  uint32_t generator = 0;
  uint32_t bound = 0;
  bool is_swapped = false;  ///< The binary's byte order is not the host's.
};

class HeaderError : public Error {
 public:
  HeaderError(size_t place, const std::string& reason)
      : Error("word " + std::to_string(place) + ": " + reason),
        word(static_cast<uint32_t>(place)),
        cause(reason) {}

  uint32_t word;
  std::string cause;
};

/// Throws HeaderError unless the bytes are whole words that begin with a header that we know.
Header read_header(std::string_view bytes);

/// The whole words of a binary of either byte order, in the host's.
std::vector<uint32_t> host_words(std::string_view bytes);

}  // namespace whittle::spirv
