#pragma once

// The IR. A function's body is one linked list in which markers bracket nested regions:
//
//   If c      arm   Else        arm   End
//   Cases x   Case  arm   Case  arm   End      One Case is the default.
//   Loop      arm   Continuing  arm   End
//   Scope     arm                     End
//
// Every arm ends in a terminator, and only there does one stand. `Exit` jumps forward to a label:
// an End, a Continuing, or the next Case. `Latch` is a loop's back edge, and ends its Continuing
// arm; with a condition it may leave for the loop's End instead. A label without edges is followed
// by Unreachable alone, or by a return that stands for it.
//
// Phis stand right after their label (a Loop is one too) and have one operand an edge. Edges count
// in list order, the entry of a Loop or Case being the first.
//
// Every exit can be written in SPIR-V as it stands: an exit to an If's End or to a Case ends an arm
// of that very region, no exit leaves a Loop but for the loop's own labels, and only exits to a
// loop's labels leave a Cases or Scope on their way. A kernel (`Module::is_kernel`) is written
// without structure, so there only the first of these rules holds: an exit may cross any regions on
// its way to a loop's labels, or to the End of a Cases or Scope.
//
// Definitions dominate uses, but nesting is not dominance: a value made in a loop may be used after
// it.
//
// A function that regions cannot express is copied through; see `Function::keeps_blocks`.
//
// verify.h checks all of this.

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "spirv/grammar/grammar.h"
#include "support/compiler.h"

namespace whittle::spirv {

/// An instruction, and so the value, type or label that it defines.
struct Id {
  uint32_t index = 0;

  explicit operator bool() const { return index != 0; }
  friend bool operator==(Id, Id) = default;
};

/// A literal word, to stand among ids in an operand list.
template <typename Word>
constexpr Id literal(Word word) {
  return Id{static_cast<uint32_t>(word)};
}

/// Which operands are literals, a bit each. The top bit stands for all further operands too.
using LiteralMask = uint16_t;
inline constexpr uint32_t kLastMaskBit = 15;

constexpr LiteralMask literals_from(uint32_t first) {
  return static_cast<LiteralMask>(~0U << std::min(first, kLastMaskBit));
}

/// A typed use of one of the two words that each instruction has for notes about it. A side table
/// is the usual place for those (side_table.h); slots are for facts that always hold, and for the
/// three hottest passes. slots.h lists them all.
template <typename T>
struct Slot {
  static_assert(sizeof(T) == sizeof(uint32_t));
  enum Word : uint8_t { kFirst, kSecond } word;
};

struct Inst {
  Op op = Op::Nop;
  uint16_t count = 0;
  LiteralMask literals = 0;
  bool is_global : 1 = false;
  bool is_constant : 1 = false;    ///< Its value is known; specialization constants are not.
  bool is_pinned : 1 = false;      ///< A volatile or otherwise special access: left as it is.
  bool is_temporary : 1 = false;   ///< A variable or region that an edit leaves for the walk.
  bool is_default : 1 = false;     ///< The default Case.
  bool is_hoisted : 1 = false;     ///< It serves several places that each computed it.
  bool has_left_loop : 1 = false;  ///< One of those was in a loop, which it now stands before.
  /// As dead-code removal last saw it. It may be out of date, so it only tells what pays.
  bool is_used_once : 1 = false;
  /// Known bits have been asked about it, and its operands have not been replaced since.
  bool has_known_bits_applied : 1 = false;
  /// In this walk it has gone into a variable that nothing reads; see `ValueNumbering::discard`.
  bool is_discarded : 1 = false;
  Id* operands = nullptr;

  Id type;  ///< The result's type; instructions without one keep their `link` here.
  Id prev;
  Id next;
  Id decorations;  ///< An interned list; see annotations.h.
  Id names;
  Id location;  ///< See debug_info.h.

  /// Two words that only `get` and `set` can reach. They are a class of their own so that an Inst
  /// stays an aggregate.
  class Slots {
    friend Inst;
    std::array<uint32_t, 2> words_;
  } slots{};

  template <typename T>
  T get(Slot<T> slot) const {
    return std::bit_cast<T>(slots.words_[slot.word]);
  }
  template <typename T>
  void set(Slot<T> slot, std::type_identity_t<T> value) {
    slots.words_[slot.word] = std::bit_cast<uint32_t>(value);
  }

  /// Opener: its End. Other marker: its opener. Exit: its label. Latch: its Loop. Forward: the
  /// replacement. Entry point: its Interface. Switch: a Case with the literals of its targets.
  Id& link() { return type; }
  Id link() const { return type; }

  /// Operands lie side by side in an arena or in the input, where no sanitizer can tell where one
  /// instruction's end. So all access goes through these two checks.
  const Id& operand(uint32_t index) const {
    assert(index < count);
    return operands[index];
  }
  std::span<const Id> args(uint32_t first = 0) const {
    assert(first <= count);
    return {operands + first, operands + count};
  }
  Id& operand(uint32_t index) { return const_cast<Id&>(std::as_const(*this).operand(index)); }
  std::span<Id> args(uint32_t first = 0) {
    return {operands + first, std::as_const(*this).args(first).size()};
  }
  Id operator[](uint32_t index) const { return operand(index); }
  uint32_t word(uint32_t index) const { return operand(index).index; }
  bool is_literal(uint32_t index) const { return (literals >> std::min(index, kLastMaskBit)) & 1; }

  template <typename Enum>
  Enum enumerant(uint32_t index) const {
    return static_cast<Enum>(word(index));
  }

  std::string_view string(uint32_t first) const {
    return reinterpret_cast<const char*>(&operand(first));
  }

  /// Calls `visit` for each operand that is not a literal. The type is no operand.
  template <typename Visit>
  WHITTLE_ALWAYS_INLINE void for_each_id(const Visit& visit) const {
    visit_ids<const Id>(visit);
  }
  template <typename Visit>
  WHITTLE_ALWAYS_INLINE void for_each_id(const Visit& visit) {
    visit_ids<Id>(visit);
  }

  template <typename Predicate>
  bool any_id(const Predicate& holds) const {
    bool found = false;
    for_each_id([&](Id operand) { found = found || holds(operand); });
    return found;
  }

  // The commonest operands have names here, and all others in views.h and declaration_views.h.

  // Load, Store, CopyMemory (its target) and access chains.
  const Id& pointer() const { return operand(0); }
  const Id& stored() const { return operand(1); }
  std::span<const Id> indices() const { return args(1); }
  Id& pointer() { return operand(0); }
  Id& stored() { return operand(1); }
  std::span<Id> indices() { return args(1); }
  // If, Select, Cases and a conditional Latch.
  const Id& condition() const { return operand(0); }
  Id& condition() { return operand(0); }
  // Variable.
  Id initializer() const { return count > 1 ? operand(1) : Id{}; }
  // FunctionCall.
  Id callee() const { return operand(0); }
  // If and Cases: the selection control, which an If's branch weights follow. Loop: the loop
  // control, which its parameters follow. A Case's operands are the words of its literals;
  // a Scope may get one such literal when it is prepared for writing.
  uint32_t control() const { return word(op == Op::Loop ? 0 : 1); }

 private:
  template <typename Operand, typename Visit>
  WHITTLE_ALWAYS_INLINE void visit_ids(const Visit& visit) const {
    // The shift keeps the sign, and so repeats the top bit.
    int32_t mask = static_cast<int16_t>(literals);
    for (Operand *operand = operands, *end = operands + count; operand != end && mask != -1;
         ++operand, mask >>= 1) {
      if ((mask & 1) == 0) visit(*operand);
    }
  }
};

inline bool is_opener(Op op) {
  return op == Op::If || op == Op::Cases || op == Op::Loop || op == Op::Scope;
}

/// Entry points keep the ids that follow their name in an instruction of their own, an Interface.
inline bool has_interface(Op op) {
  return op == Op::EntryPoint || op == Op::ConditionalEntryPointINTEL ||
         op == Op::GraphEntryPointARM;
}

inline Id entry_function(const Inst& entry) { return entry[entry.op == Op::EntryPoint ? 1 : 2]; }

/// In SPIR-V's own blocks: the operands from here on that are not literals are labels.
inline uint32_t first_label_operand(const Inst& inst) {
  switch (inst.op) {
    case Op::Branch:
    case Op::SelectionMerge:
    case Op::LoopMerge: return 0;
    case Op::BranchConditional:
    case Op::Switch: return 1;
    default: return inst.count;
  }
}

template <typename Mask>
constexpr bool has_bit(uint32_t word, Mask bit) {
  return (word & static_cast<uint32_t>(bit)) != 0;
}

template <typename T>
constexpr bool is_one_of(T value, std::same_as<T> auto... candidates) {
  return ((value == candidates) || ...);
}

inline bool is_access_chain(Op op) {
  return op == Op::AccessChain || op == Op::InBoundsAccessChain;
}

}  // namespace whittle::spirv
