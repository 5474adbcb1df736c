#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <spirv/unified1/spirv.hpp11>

namespace whittle::check {

using Id = uint32_t;
using Words = std::vector<uint32_t>;
/// By SpecId: the integers that take the place of defaults in the lengths of arrays.
using SpecLengths = std::map<uint32_t, uint32_t>;

inline constexpr size_t kHeaderWords = 5;
inline constexpr size_t kIdBoundWord = 3;

/// A view of one instruction. Reading past its end throws Error.
struct Instruction {
  spv::Op op;
  Id type;    ///< Zero where the opcode has none.
  Id result;  ///< Zero where the opcode has none.
  /// The words after the type and the result.
  std::span<const uint32_t> operands;
  /// All of its words.
  std::span<const uint32_t> words;

  uint32_t operand(size_t index) const;
  /// The literal string that starts at this operand.
  std::string text(size_t index) const;
};

struct EntryPoint {
  spv::ExecutionModel model;
  Id function;
  std::string name;
  std::vector<Id> interface;
};

/// A module as a flat list of instructions, with look-up by id. It shares nothing with the
/// optimizer's reader, so that one misreading cannot make both agree.
class Module {
 public:
  static constexpr uint32_t kNoMember = ~uint32_t{0};

  /// Accepts either byte order. Throws Error.
  explicit Module(std::string_view bytes, SpecLengths lengths = {});
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  const Words& words() const { return words_; }
  const std::vector<Instruction>& instructions() const { return instructions_; }
  const std::vector<EntryPoint>& entry_points() const { return entry_points_; }

  const Instruction* find(Id id) const;
  /// Throws Error if nothing defines the id.
  const Instruction& definition(Id id) const;
  /// The type that a variable holds, or that any other pointer value points to.
  const Instruction& pointee(const Instruction& pointer) const;
  /// The decoration's first operand, or zero if it takes none.
  std::optional<uint32_t> decoration(Id id, spv::Decoration kind,
                                     uint32_t member = kNoMember) const;
  /// The value of an integer constant, with specialization constants as given or at their defaults.
  uint32_t constant(Id id, int depth = 0) const;
  /// The instructions of a function and of all that it calls.
  std::vector<const Instruction*> reachable_code(Id function) const;

 private:
  void record(const Instruction& instruction);
  void copy_group_decorations(Id group, Id target, uint32_t member);
  void require_whole() const;

  Words words_;
  SpecLengths lengths_;
  std::vector<Instruction> instructions_;
  std::vector<EntryPoint> entry_points_;
  std::unordered_map<Id, size_t> definitions_;
  /// By target and member.
  std::map<std::pair<Id, uint32_t>, std::map<spv::Decoration, uint32_t>> decorations_;
};

/// An operand to be written: an id, a literal or an enumerant.
struct Word {
  template <typename T>
  Word(T operand) : value(static_cast<uint32_t>(operand)) {}
  uint32_t value;
};

void append_instruction(Words& out, spv::Op op, std::initializer_list<Word> operands,
                        std::span<const uint32_t> more_operands = {});

}  // namespace whittle::check
