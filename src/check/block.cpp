#include "check/block.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace whittle::check {

static_assert(std::endian::native == std::endian::little, "fields are copied as low bytes");

void Block::append(Scalar scalar, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    fields.push_back({.offset = size, .scalar = scalar});
    size += scalar.bytes;
  }
}

void Block::append_at_offsets(std::vector<Field> placed) {
  std::ranges::stable_sort(placed, {}, &Field::offset);
  for (const Field& field : placed) {
    if (field.offset < size) continue;
    append(kPadding, field.offset - size);
    fields.push_back(field);
    size += field.scalar.bytes;
  }
}

uint64_t load_bits(const Bytes& bytes, const Field& field) {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[field.offset], field.scalar.bytes);
  return bits;
}

void store_bits(Bytes& bytes, const Field& field, uint64_t bits) {
  std::memcpy(&bytes[field.offset], &bits, field.scalar.bytes);
}

double float_value(uint64_t bits, uint8_t bytes) {
  switch (bytes) {
    case 2: return std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
    case 4: return std::bit_cast<float>(static_cast<uint32_t>(bits));
    default: return std::bit_cast<double>(bits);
  }
}

uint64_t float_bits(double value, uint8_t bytes) {
  switch (bytes) {
    case 2: return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
    case 4: return std::bit_cast<uint32_t>(static_cast<float>(value));
    default: return std::bit_cast<uint64_t>(value);
  }
}

}  // namespace whittle::check
