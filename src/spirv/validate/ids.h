#pragma once

// What the validator keeps about instructions, ids, types and decorations.

#include <span>
#include <string_view>

#include "spirv/grammar/grammar.h"
#include "spirv/grammar/operand_values.h"
#include "spirv/validate/traits.h"

namespace whittle::spirv::validation {

using spv::BuiltIn;
using spv::Capability;
using spv::Decoration;
using spv::StorageClass;

template <typename T, typename... Choices>
constexpr bool is_any(T value, Choices... choices) {
  return ((value == choices) || ...);
}

template <typename Mask>
constexpr bool has_flag(uint32_t word, Mask flags) {
  return (word & static_cast<uint32_t>(flags)) != 0;
}

/// These enumerants are newer than our headers; see grammar/newer_enumerants.txt.
namespace newer {
inline constexpr auto kImageGatherLinearQcom = static_cast<Capability>(4543);
inline constexpr auto kImageGatherExtendedModesQcom = static_cast<Capability>(4544);
inline constexpr auto kCooperativeMatrixConversionsExt = static_cast<Capability>(5429);
inline constexpr auto kRoundedDivideSqrtIntel = static_cast<Capability>(6265);
inline constexpr auto kCooperativeMatrixTransposeExt = static_cast<Decoration>(5440);
inline constexpr auto kOpacityMicromapIdKhr = static_cast<spv::ExecutionMode>(6031);
}  // namespace newer

/// The decorations that rules ask about, as bits. The core's keep their numbers.
using DecorationSet = uint64_t;

inline constexpr uint32_t kCoreDecorationCount = 48;
inline constexpr Decoration kLaterDecorations[] = {
    Decoration::NoSignedWrap,
    Decoration::NoUnsignedWrap,
    Decoration::WeightTextureQCOM,
    Decoration::BlockMatchTextureQCOM,
    Decoration::BlockMatchSamplerQCOM,
    Decoration::ArrayStrideIdEXT,
    Decoration::OffsetIdEXT,
    Decoration::PassthroughNV,
    Decoration::PerPrimitiveEXT,
    Decoration::PerTaskNV,
    Decoration::PerVertexKHR,
    Decoration::RestrictPointer,
    Decoration::AliasedPointer,
    newer::kCooperativeMatrixTransposeExt,
    Decoration::NonUniform,
    Decoration::CounterBuffer,
};

constexpr DecorationSet bit_of(Decoration decoration) {
  const auto number = static_cast<uint32_t>(decoration);
  if (number < kCoreDecorationCount) return DecorationSet{1} << number;
  for (uint32_t i = 0; i < std::size(kLaterDecorations); ++i) {
    if (kLaterDecorations[i] == decoration) return DecorationSet{1} << (kCoreDecorationCount + i);
  }
  return 0;
}

template <Decoration... kEach>
inline constexpr DecorationSet kSetOf = (bit_of(kEach) | ...);

/// Those of one id or one member. Each value is zero unless its decoration is there.
struct Decorations {
  DecorationSet set = 0;
  uint32_t target = 0;
  uint32_t location = 0;
  uint32_t component = 0;
  uint32_t index = 0;
  uint32_t stream = 0;
  uint32_t offset = 0;  ///< With OffsetIdEXT it is an id.
  uint32_t stride = 0;  ///< Of an array or matrix. With ArrayStrideIdEXT it is an id.
  BuiltIn builtin{};
  uint32_t last_of_members = 0;  ///< Begins a chain in State::member_decorations; zero for none.
  bool is_imported = false;
  bool has_fast_flag = false;
  bool is_in_group = false;

  /// Whether it has any of them.
  template <Decoration... kEach>
  bool has() const {
    return (set & kSetOf<kEach...>) != 0;
  }
};

inline constexpr Decorations kNoDecorations;

struct Type {
  Traits traits = 0;
  Contents contents = 0;
  Op op = Op::Nop;
  uint16_t depth = 0;          ///< How many types nest in it.
  uint16_t struct_depth = 0;   ///< How many of those are structs.
  uint8_t largest_scalar = 0;  ///< In bytes.
  bool has_equal_members = false;
  uint32_t id = 0;
  /// One for a scalar, a vector's components or a matrix's rows. Zero if it is none of these, or
  /// depends on a specialization constant.
  uint32_t lanes = 0;
  /// Components, columns, elements, members or parameters. Zero also where it is not known.
  uint32_t count = 0;
  uint32_t width = 0;  ///< Of `scalar`, in bits.
  StorageClass storage = StorageClass::Max;
  /// The component, column, element, pointee, sampled type, image or function's result.
  const Type* element = this;
  /// The numbers or Booleans of a vector or of any matrix. Other types name themselves.
  const Type* scalar = this;
  /// What is left once all levels of arrays are taken off.
  const Type* innermost = this;
  /// The first logical pointer that it is or holds, given kHasLogicalPointer.
  const Type* first_pointer = this;
  const Type* const* members = nullptr;
  const Decorations* member_decorations = nullptr;
  DecorationSet of_any_member = 0;
  const uint32_t* operands = nullptr;

  bool is(Traits any) const { return (traits & any) != 0; }
  bool is(Traits kinds, Traits shapes) const { return is(kinds) && is(shapes); }
  bool is(Traits kinds, Traits shapes, Traits widths) const {
    return is(kinds, shapes) && is(widths);
  }
  bool holds(Contents any) const { return (contents & any) != 0; }
  bool is_int32() const { return is(kInteger, kScalar, kWidth32); }
  bool is_array() const { return op == Op::TypeArray || op == Op::TypeRuntimeArray; }
  bool is_struct() const { return op == Op::TypeStruct; }
  bool is_untyped_pointer() const { return op == Op::TypeUntypedPointerKHR; }
  /// The element of an array, or else the type itself.
  const Type& unarrayed() const { return is_array() ? *element : *this; }
  const Decorations& of_member(uint32_t member) const {
    return member_decorations != nullptr ? member_decorations[member] : kNoDecorations;
  }
  /// Whether some member has any of them.
  template <Decoration... kEach>
  bool has_member() const {
    return (of_any_member & kSetOf<kEach...>) != 0;
  }
  bool operator==(const Type& other) const { return this == &other; }
};

/// The type of what has none, and the pointee of an untyped pointer.
inline constexpr Type kNoType{.traits = kNoNumber};

/// Of the value that State::integer gives for a constant of this type.
inline bool is_negative(const Type& type, uint64_t value) {
  return type.is(kSigned) && value >> (type.width > 32 ? 63 : 31) != 0;
}

/// Of an id. All is zero until the id is first mentioned.
struct Definition {
  /// In `block`: each use in a function is to be recorded.
  static constexpr uint32_t kGlobalVariable = ~0U;

  const Type* type;  ///< Of a value or function; for a type, the type itself.
  Traits traits;
  uint32_t word;   ///< Where it is defined. While it is awaited, where it was first used.
  uint32_t block;  ///< Blocks are numbered from one through the module. Zero for a global.
  uint32_t last_using_block;
  uint32_t decorations;  ///< An index into State::decorated.
  /// For a pointer or a loaded handle, the id of the variable that it comes from, where that is
  /// plain. For a function, its index. For an import, its InstructionSet.
  uint32_t origin;

  bool is(Traits any) const { return (traits & any) != 0; }
};

struct Instruction {
  /// The words after the result. In an extended instruction, those after its number.
  const uint32_t* operands;
  uint32_t count;
  Op op;
  uint32_t result = 0;
  const Type* type = &kNoType;
  uint32_t number = 0;  ///< Of an extended instruction.

  uint32_t operator[](uint32_t index) const { return operands[index]; }
  std::span<const uint32_t> from(uint32_t index) const { return {operands + index, count - index}; }
  template <typename Enum>
  Enum as(uint32_t index) const {
    return static_cast<Enum>(operands[index]);
  }
  /// The string must have been checked to end.
  std::string_view text(uint32_t index) const {
    return reinterpret_cast<const char*>(operands + index);
  }
};

}  // namespace whittle::spirv::validation
