#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <string_view>

#include "spirv/ir/module.h"

namespace whittle::spirv {

inline constexpr size_t kHeaderWords = 5;

/// Cuts a binary into instructions by the grammar, and names the place of any fault.
///
/// The words are copied once, into the module, and become the operands where they lie. Ids keep
/// their numbers unless the bound is far larger than the file.
class Decoder {
 public:
  /// Checks the header and makes the empty module.
  explicit Decoder(std::string_view bytes);

  Module& module() { return *module_; }
  std::unique_ptr<Module> take_module() { return std::move(module_); }

  bool at_end() const { return cursor_ == end_; }

  /// The next instruction. Its operands are still the input's words, for `map_id`. An extended
  /// instruction may get an opcode of its own. Sets `result`.
  Inst next(Id& result);
  /// The id that a word of the input stands for. It is in range, but perhaps not defined.
  Id map_id(Id raw) {
    if (raw.index - 1 >= dense_limit_) [[unlikely]] {
      return map_sparse_id(raw);
    }
    return raw;
  }

  /// Throws an Error that names the instruction which `next` returned last.
  [[noreturn]] void fail(std::string_view cause) const { fail_at(current_ + 1, cause); }
  /// Likewise for the instruction that these operands belong to.
  [[noreturn]] void fail_at(const Id* operands, std::string_view cause) const;
  [[noreturn]] void fail_at_end(std::string_view cause) const;
  /// "%7", as the input numbers it.
  std::string spell(Id id) const;

 private:
  Id map_sparse_id(Id raw);
  [[noreturn]] void fail_first_word() const;
  void classify_extended(Inst& inst);
  LiteralMask literals_by_layout(Op op, std::span<const Id> operands);
  const char* extended_operands(std::span<const Id> operands);

  std::unique_ptr<Module> module_;
  Id* begin_ = nullptr;
  Id* current_ = nullptr;
  Id* cursor_ = nullptr;
  Id* end_ = nullptr;
  uint32_t bound_ = 0;
  uint32_t dense_limit_ = 0;  ///< The last id that keeps its number.
  boost::unordered_flat_map<uint32_t, Id> sparse_ids_;
};

[[gnu::always_inline]] inline Inst Decoder::next(Id& result) {
  Id* word = current_ = cursor_;
  const uint32_t opcode = word->index & spv::OpCodeMask;
  const uint32_t length = word->index >> spv::WordCountShift;
  if (opcode >= kOpcodeLimit) fail_first_word();
  const OpInfo& op = kOpInfos[opcode];
  const uint32_t count = length - 1 - op.has_type - op.has_result;
  if (!op.is_in_binaries || count > length || length > end_ - word) fail_first_word();
  cursor_ = word + length;

  Inst inst{.op = static_cast<Op>(opcode),
            .count = static_cast<uint16_t>(count),
            .literals = op.literals,
            .operands = cursor_ - count};
  if (op.has_type) inst.type = map_id(*++word);
  result = op.has_result ? map_id(*++word) : Id{};
  constexpr uint32_t kLastByte = 0xFF000000;
  if (count < op.fewest_operands || count > op.most_operands ||
      (op.ends_in_string && (cursor_[-1].index & kLastByte) != 0)) {
    inst.literals = literals_by_layout(inst.op, inst.args());
    if (inst.op == Op::ExtInst) classify_extended(inst);
  }
  return inst;
}

inline void Decoder::classify_extended(Inst& inst) {
  const InstructionSet set = module_->instruction_set(map_id(inst[0]));
  inst.op = is_debug_set(set) ? Op::DebugInst : extended_opcode(set, inst.word(1));
  if (inst.op == Op::DebugInst || inst.op == Op::ExtInst) return;
  inst.operands += 2;
  inst.count -= 2;
  inst.literals = info(inst.op).literals;
}

/// The words that a string takes, its terminator included; zero if it has none.
uint32_t string_words(std::span<const Id> words);

}  // namespace whittle::spirv
