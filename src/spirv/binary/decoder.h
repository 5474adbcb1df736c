#pragma once

#include <memory>
#include <string_view>

#include "spirv/binary/header.h"
#include "spirv/grammar/enumerants.h"
#include "spirv/ir/module.h"
#include "support/compiler.h"
#include "support/flat_map.h"

namespace whittle::spirv {

/// Cuts a binary into instructions by the grammar, and names the place of any fault.
///
/// The words are copied once, into the module, and become the operands where they lie. Ids keep
/// their numbers unless the bound is far larger than the file.
class Decoder {
 public:
  /// Checks the header and makes the empty module.
  explicit Decoder(std::string_view bytes, uint32_t least_room = 0);

  Module& module() { return *module_; }
  std::unique_ptr<Module> take_module() { return std::move(module_); }

  /// All words, in the host's byte order. Reading overwrites the operands.
  std::span<const uint32_t> input() const { return as_words({begin_, end_}); }

  bool at_end() const { return cursor_ == end_; }
  /// That of the next instruction. It may be any number.
  Op next_opcode() const { return static_cast<Op>(cursor_->index & spv::OpCodeMask); }

  /// The next instruction. Its operands are still the input's words, for `map_id`. An extended
  /// instruction may get an opcode of its own. Sets `result`.
  Inst next(Id& result);

  // A quicker way for most instructions. Where `op` is a constant, the compiler works out all that
  // the grammar says of it.

  /// Whether the next instruction, which has this assigned opcode, is whole, has only known
  /// enumerants, and has the literals that `info` gives. If not, it is for `next` to judge.
  bool next_is_plain(Op op) const;
  /// `next`, for such an instruction.
  Inst take(Op op, Id& result);

  /// The id that a word of the input stands for. It is in range, but perhaps not defined.
  WHITTLE_ALWAYS_INLINE Id map_id(Id raw) {
    if (raw.index - 1 >= dense_limit_) [[unlikely]] {
      return map_sparse_id(raw);
    }
    return raw;
  }

  /// Throws an Error that names the instruction which `next` returned last.
  [[noreturn]] void fail(std::string_view cause) const { fail_at(current_ + 1, cause); }
  /// Likewise for the instruction that these operands belong to.
  [[noreturn]] void fail_at(const Id* operands, std::string_view cause) const;
  /// `fail`, with the id before the cause.
  [[noreturn]] void fail_for(Id id, const char* cause) const;
  [[noreturn]] void fail_at_end(std::string_view cause) const;
  /// "%7", as the input numbers it.
  std::string spell(Id id) const;

 private:
  size_t words_from(const Id* start) const { return end_ - start; }
  Id map_sparse_id(Id raw);
  static std::span<const uint32_t> as_words(std::span<const Id> ids) {
    return {reinterpret_cast<const uint32_t*>(ids.data()), ids.size()};
  }
  static bool has_plain_layout(const OpInfo& op, uint32_t count, const Id* end);
  void refuse(const std::optional<UnknownEnumerant>& unknown) const;
  void decode_extended(Inst& inst);
  LiteralMask literals_by_layout(Op op, std::span<const Id> operands);
  InstructionSet imported_set(Id raw);

  std::unique_ptr<Module> module_;
  Id* begin_ = nullptr;
  Id* current_ = nullptr;
  Id* cursor_ = nullptr;
  Id* end_ = nullptr;
  uint32_t bound_ = 0;
  uint32_t dense_limit_ = 0;  ///< The last id that keeps its number.
  FlatMap<uint32_t, Id> sparse_ids_;
};

WHITTLE_ALWAYS_INLINE inline bool Decoder::has_plain_layout(const OpInfo& op, uint32_t count,
                                                            const Id* end) {
  constexpr uint32_t kLastByte = 0xFF000000;
  return count >= op.fewest_operands && count <= op.most_operands &&
         (!op.ends_in_string || (end[-1].index & kLastByte) == 0);
}

WHITTLE_ALWAYS_INLINE inline bool Decoder::next_is_plain(Op op) const {
  const OpInfo& form = info(op);
  const uint32_t length = cursor_->index >> spv::WordCountShift;
  const uint32_t head = 1 + form.has_type + form.has_result;
  if (length > words_from(cursor_) || !has_plain_layout(form, length - head, cursor_ + length)) {
    return false;
  }
  const auto is_among = [&](uint32_t operand, uint64_t values) {
    const uint32_t value = cursor_[head + operand].index;
    return value < 64 && (values >> value & 1) != 0;
  };
  if (!form.has_enumerants) return true;
  if (op == Op::Decorate) return is_among(1, kPlainDecorationValues);
  if (op == Op::MemberDecorate) return is_among(2, kPlainDecorationValues);
  if (op == Op::TypePointer || op == Op::Variable) return is_among(0, kPlainStorageClassValues);
  // Their plain layout has no memory operands.
  return op == Op::Load || op == Op::Store;
}

WHITTLE_ALWAYS_INLINE inline Inst Decoder::take(Op op, Id& result) {
  const OpInfo& form = info(op);
  Id* word = current_ = cursor_;
  const uint32_t length = word->index >> spv::WordCountShift;
  const uint32_t head = 1 + form.has_type + form.has_result;
  cursor_ = word + length;
  Inst inst{.op = op,
            .count = static_cast<uint16_t>(length - head),
            .literals = form.literals,
            .operands = word + head};
  if (form.has_type) inst.type = map_id(*++word);
  result = form.has_result ? map_id(*++word) : Id{};
  return inst;
}

/// The words that a string takes, its terminator included; zero if it has none.
uint32_t string_words(std::span<const Id> words);

}  // namespace whittle::spirv
