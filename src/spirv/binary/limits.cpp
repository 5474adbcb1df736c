#include "spirv/binary/limits.h"

#include <cstring>

#include "spirv/binary/decoder.h"
#include "support/compiler.h"
#include "support/error.h"
#include "support/size_limit.h"

namespace whittle::spirv {
namespace {

/// Twice SPIR-V's own limit on ids. It leaves as many again for those made on the way.
constexpr uint32_t kMaxInputInstructions = Module::kMaxInstructions / 2;

}  // namespace

void check_module_size(std::string_view bytes) {
  if (bytes.size() > kMaxFileBytes) {
    throw Error("the module is larger than the limit of " + std::to_string(kMaxFileBytes >> 20) +
                " MiB");
  }
  const size_t size = bytes.size() / sizeof(uint32_t);
  if (size <= kMaxInputInstructions) return;
  const bool is_swapped = static_cast<uint8_t>(bytes.front()) == spv::MagicNumber >> 24;
  const auto word = [&](size_t at) {
    uint32_t value = 0;
    std::memcpy(&value, bytes.data() + at * sizeof value, sizeof value);
    return is_swapped ? byte_swapped(value) : value;
  };
  // The decoder has better words for a foreign or damaged file.
  if (word(0) != spv::MagicNumber) return;
  uint32_t count = 0;
  for (size_t at = kHeaderWords; at < size && word(at) >> spv::WordCountShift != 0;
       at += word(at) >> spv::WordCountShift) {
    if (++count <= kMaxInputInstructions) continue;
    throw Error("word " + std::to_string(at) + ": the module has more than the limit of " +
                std::to_string(kMaxInputInstructions) + " instructions");
  }
}

}  // namespace whittle::spirv
