#include "cli/sha256.h"

#include <bit>

namespace whittle::cli {
namespace {

using HashState = std::array<uint32_t, 8>;

constexpr size_t kBlockBytes = 64;
constexpr size_t kBlockWords = 16;

// The fractions of the square roots of the first 8 primes, and of the cube roots of the first 64.
constexpr HashState kInitialHash = {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
                                    0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};
constexpr std::array<uint32_t, 64> kRoundConstants = {
    0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
    0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
    0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
    0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
    0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
    0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
    0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
    0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2};

void absorb_block(HashState& state, std::string_view block) {
  using std::rotr;
  std::array<uint32_t, kRoundConstants.size()> schedule{};
  for (size_t i = 0; i < kBlockWords; ++i) {
    const auto byte = [&](size_t at) -> uint32_t {
      return static_cast<uint8_t>(block[4 * i + at]);
    };
    schedule[i] = byte(0) << 24 | byte(1) << 16 | byte(2) << 8 | byte(3);
  }
  for (size_t i = kBlockWords; i < schedule.size(); ++i) {
    const uint32_t older = schedule[i - 15];
    const uint32_t newer = schedule[i - 2];
    schedule[i] = schedule[i - 16] + (rotr(older, 7) ^ rotr(older, 18) ^ older >> 3) +
                  schedule[i - 7] + (rotr(newer, 17) ^ rotr(newer, 19) ^ newer >> 10);
  }
  auto [a, b, c, d, e, f, g, h] = state;
  for (size_t i = 0; i < schedule.size(); ++i) {
    const uint32_t choice = (e & f) ^ (~e & g);
    const uint32_t majority = (a & b) ^ (a & c) ^ (b & c);
    const uint32_t first =
        h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + choice + kRoundConstants[i] + schedule[i];
    const uint32_t second = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + majority;
    h = g;
    g = f;
    f = e;
    e = d + first;
    d = c;
    c = b;
    b = a;
    a = first + second;
  }
  const HashState mixed = {a, b, c, d, e, f, g, h};
  for (size_t i = 0; i < state.size(); ++i) state[i] += mixed[i];
}

/// Returns the bytes that do not fill a block.
std::string_view absorb_blocks(HashState& state, std::string_view bytes) {
  for (; bytes.size() >= kBlockBytes; bytes.remove_prefix(kBlockBytes)) absorb_block(state, bytes);
  return bytes;
}

}  // namespace

std::array<uint32_t, 8> sha256(std::string_view bytes) {
  HashState state = kInitialHash;
  const uint64_t bits = uint64_t{bytes.size()} * 8;
  // The last block ends in a set bit, zeros, and the length.
  std::string tail = std::string(absorb_blocks(state, bytes)) + '\x80';
  tail.resize((tail.size() + sizeof bits <= kBlockBytes ? 1 : 2) * kBlockBytes - sizeof bits);
  for (int shift = 56; shift >= 0; shift -= 8) tail += static_cast<char>(bits >> shift);
  absorb_blocks(state, tail);
  return state;
}

std::string sha256_in_hex(std::string_view bytes) {
  std::string text;
  for (const uint32_t word : sha256(bytes)) {
    for (int shift = 28; shift >= 0; shift -= 4) text += "0123456789abcdef"[word >> shift & 0xF];
  }
  return text;
}

}  // namespace whittle::cli
