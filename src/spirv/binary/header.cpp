#include "spirv/binary/header.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "spirv/grammar/operand_values.h"
#include "support/compiler.h"

namespace whittle::spirv {
namespace {

[[noreturn]] void refuse_foreign_file(std::string_view bytes) {
  const auto is_text = [](unsigned char byte) { return byte >= ' ' || std::isspace(byte) != 0; };
  const char* cause = "not a SPIR-V binary: the magic number is wrong";
  if (std::ranges::all_of(bytes.substr(0, 1024), is_text)) {
    const bool is_assembly = bytes.find("OpCapability") != std::string_view::npos;
    cause = is_assembly ? "this is SPIR-V assembly text, not a binary: assemble it with spirv-as"
                        : "this is text, not a SPIR-V binary: compile GLSL or HLSL source first";
  }
  throw HeaderError(Header::kMagicWord, cause);
}

}  // namespace

Header read_header(std::string_view bytes) {
  constexpr uint32_t kOldestVersion = 0x10000;
  constexpr uint32_t kNewestVersion = 0x10600;
  if (bytes.empty()) throw HeaderError(0, "the file is empty");
  std::array<uint32_t, kHeaderWords> words{};
  std::memcpy(words.data(), bytes.data(), std::min(bytes.size(), sizeof words));
  const bool is_swapped = byte_swapped(words[Header::kMagicWord]) == spv::MagicNumber;
  if (!is_swapped && words[Header::kMagicWord] != spv::MagicNumber) refuse_foreign_file(bytes);
  const size_t size = bytes.size() / sizeof(uint32_t);
  if (size < kHeaderWords) throw HeaderError(size, "the file is cut short inside the header");
  if (bytes.size() % sizeof(uint32_t) != 0) {
    throw HeaderError(size, "the file is cut short inside a word");
  }
  if (is_swapped) {
    for (uint32_t& word : words) word = byte_swapped(word);
  }
  const uint32_t version = words[Header::kVersionWord];
  if (version < kOldestVersion || version > kNewestVersion || (version & 0xFF) != 0) {
    throw HeaderError(Header::kVersionWord, "the version is not one of SPIR-V 1.0 to 1.6");
  }
  if (words[Header::kBoundWord] == 0) throw HeaderError(Header::kBoundWord, "the id bound is zero");
  return {version, words[Header::kGeneratorWord], words[Header::kBoundWord], is_swapped};
}

std::vector<uint32_t> host_words(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  if (words.empty()) return words;
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  if (byte_swapped(words.front()) == spv::MagicNumber) {
    for (uint32_t& word : words) word = byte_swapped(word);
  }
  return words;
}

}  // namespace whittle::spirv
