#pragma once

// Reflection works on a binary's words and not on the IR, since it must also describe a module that
// is newer than whittle. It takes any word that it does not understand for an id. So it may find a
// use too many, but never one too few.

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "spirv/grammar/grammar.h"
#include "spirv/grammar/operand_values.h"
#include "support/flat_map.h"

namespace whittle::spirv::reflection {

/// An instruction of a binary. An operand that it lacks reads as zero, which is no id.
struct Instruction {
  Op op = Op::Nop;
  bool is_known = true;  ///< If not, all words after the first count as operands.
  uint32_t type = 0;
  uint32_t result = 0;
  std::span<const uint32_t> operands;

  uint32_t operator[](size_t index) const { return index < operands.size() ? operands[index] : 0; }
  std::span<const uint32_t> from(size_t index) const {
    return operands.subspan(std::min(index, operands.size()));
  }
  std::string_view string(size_t first) const;
  /// Its type, and the operands that are or may be ids.
  void append_ids(std::vector<uint32_t>& ids) const;

  /// Of a name, a decoration or an execution mode.
  uint32_t target() const { return (*this)[0]; }
  /// Of an access chain.
  uint32_t base() const { return (*this)[0]; }
  /// Of an integer or float type, in bits.
  uint32_t width() const { return (*this)[0]; }
  /// Of a vector, matrix or array type; of a sampled image type, the image.
  uint32_t element() const { return (*this)[0]; }
  /// Of a vector or matrix type. For an array or a long vector it is the id of a constant.
  uint32_t length() const { return (*this)[1]; }
  /// Of a pointer type or an untyped variable.
  uint32_t pointee() const { return (*this)[1]; }
  /// Of an image type.
  spv::Dim dim() const { return static_cast<spv::Dim>((*this)[1]); }
  bool is_used_without_sampler() const { return (*this)[5] == 2; }
};

struct EntryPointInfo {
  spv::ExecutionModel stage;
  std::span<const uint32_t> interface;
};

/// What a binary declares, and which of that its entry points use. It points into the words.
class Index {
 public:
  static constexpr uint32_t kNoMember = UINT32_MAX;

  /// The words are in the host's byte order.
  explicit Index(std::span<const uint32_t> words);

  /// The types, constants, global variables and functions, in order.
  std::span<const Instruction> declarations() const { return declarations_; }
  /// An OpNop if the id is none of those.
  const Instruction& declaration(uint32_t id) const;
  std::span<const EntryPointInfo> entry_points() const { return entry_points_; }
  std::string_view name(uint32_t id) const;
  /// Its first parameter, or zero if it takes none.
  std::optional<uint32_t> decoration(uint32_t id, spv::Decoration kind,
                                     uint32_t member = kNoMember) const;
  /// The ids that have a decoration of their own.
  std::vector<uint32_t> decorated_with(spv::Decoration kind) const;
  /// What a variable holds, or zero if that is not stated.
  uint32_t data_type(const Instruction& variable) const;

  /// Whether an entry point statically uses the id. Being listed in its interface is no use.
  bool is_used(uint32_t id) const { return used_.contains(id); }
  /// The instructions of all functions that are used.
  std::vector<std::span<const Instruction>> used_bodies() const;
  bool has_unknown_instructions() const { return has_unknown_instructions_; }

 private:
  struct Decorated {
    spv::Decoration kind;
    uint32_t value;
  };

  static uint64_t place(uint32_t id, uint32_t member) { return uint64_t{member} << 32 | id; }
  void take_global(const Instruction& inst);
  void take_decoration(uint32_t id, uint32_t member, spv::Decoration kind, uint32_t value);
  void copy_decorations(uint32_t group, uint32_t id, uint32_t member);
  void find_uses();

  std::vector<Instruction> declarations_;
  FlatMap<uint32_t, size_t> positions_;  ///< In `declarations_`.
  FlatMap<uint32_t, std::vector<Instruction>> bodies_;
  std::vector<EntryPointInfo> entry_points_;
  FlatMap<uint32_t, std::string_view> names_;
  FlatMap<uint64_t, std::vector<Decorated>> decorations_;
  /// Ids that are used, but whose own operands have not been followed yet.
  std::vector<uint32_t> pending_;
  FlatSet<uint32_t> used_;
  bool has_unknown_instructions_ = false;
};

inline bool is_variable(const Instruction& inst) {
  return inst.op == Op::Variable || inst.op == Op::UntypedVariableKHR;
}

inline spv::StorageClass storage_of(const Instruction& variable) {
  return static_cast<spv::StorageClass>(variable[0]);
}

}  // namespace whittle::spirv::reflection
