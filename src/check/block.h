#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace whittle::check {

enum class Kind : uint8_t {
  kUnsigned,
  kSigned,
  kFloat,
  /// A texel's fixed-point channel, where rounding may differ by one step.
  kNormalized,
  kSignedNormalized,
  /// The device address of another block.
  kAddress,
};

struct Scalar {
  Kind kind = Kind::kUnsigned;
  uint8_t bytes = 4;
  bool operator==(const Scalar&) const = default;
};

inline constexpr Scalar kPadding = {Kind::kUnsigned, 1};

struct Field {
  uint32_t offset;
  Scalar scalar;
  /// For an address, the index of the block that it points to.
  uint16_t target = 0;
};

using Bytes = std::vector<uint8_t>;

/// What a block holds before a run.
enum class Fill : uint8_t {
  /// Random values that are likely to be counts, strides and switches.
  kParameters,
  /// Random values that are likely to be worked on.
  kData,
  /// `Block::fixed`, and zeros after it.
  kFixed,
};

/// A stretch of memory that the host fills before a run, reads after it, or both: a buffer, the
/// texels of an image, the push constants, the vertices, a render target.
struct Block {
  /// How a report names it.
  std::string name;
  Fill fill = Fill::kData;
  bool compared = false;
  uint32_t size = 0;
  std::vector<Field> fields;
  Bytes fixed;

  /// Adds `count` scalars at the end.
  void append(Scalar scalar, uint32_t count);
  /// Adds fields that have their offsets, with padding between. Of two that overlap, one is kept.
  void append_at_offsets(std::vector<Field> placed);
};

/// The contents of each block of an interface.
using Memory = std::vector<Bytes>;

uint64_t load_bits(const Bytes& bytes, const Field& field);
void store_bits(Bytes& bytes, const Field& field, uint64_t bits);

/// Conversions for floats of 2, 4 and 8 bytes.
double float_value(uint64_t bits, uint8_t bytes);
uint64_t float_bits(double value, uint8_t bytes);

}  // namespace whittle::check
