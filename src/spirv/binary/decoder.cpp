#include "spirv/binary/decoder.h"

#include <bit>
#include <cstring>
#include <string>

#include "support/compiler.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

static_assert(std::endian::native == std::endian::little, "strings are read where they lie");

uint32_t opcode_of(Id first_word) { return first_word.index & spv::OpCodeMask; }
uint32_t length_of(Id first_word) { return first_word.index >> spv::WordCountShift; }

uint32_t memory_operand_ids(uint32_t mask) {
  using enum spv::MemoryAccessMask;
  constexpr auto kWithId =
      MakePointerAvailable | MakePointerVisible | AliasScopeINTELMask | NoAliasINTELMask;
  return std::popcount(mask & static_cast<uint32_t>(kWithId));
}

}  // namespace

uint32_t string_words(std::span<const Id> words) {
  const size_t length = strnlen(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return length == words.size_bytes() ? 0 : static_cast<uint32_t>(length / sizeof(Id) + 1);
}

Decoder::Decoder(std::string_view bytes, uint32_t least_room) {
  const Header header = read_header(bytes);
  const size_t size = bytes.size() / sizeof(Id);
  bound_ = header.bound;

  // An instruction takes two words at least, so a larger bound has gaps that we need not pay for.
  dense_limit_ = bound_ <= size / 2 ? bound_ - 1 : 0;
  module_ = std::make_unique<Module>(dense_limit_ + 1, size, least_room);
  module_->version = header.version;
  module_->generator = header.generator;
  begin_ = module_->allocate_operands(size);
  end_ = begin_ + size;
  current_ = cursor_ = begin_ + kHeaderWords;
  std::memcpy(static_cast<void*>(begin_), bytes.data(), bytes.size());
  if (header.is_swapped) {
    for (Id& word : std::span(begin_, end_)) word.index = byte_swapped(word.index);
  }
}

Id Decoder::map_sparse_id(Id raw) {
  if (!raw || raw.index >= bound_) {
    fail("id %" + std::to_string(raw.index) + " is not between 1 and the module's id bound");
  }
  Id& mapped = sparse_ids_[raw.index];
  if (!mapped) mapped = module_->allocate();
  return mapped;
}

Inst Decoder::next(Id& result) {
  current_ = cursor_;
  const uint32_t length = length_of(*cursor_);
  if (!is_assigned_opcode(opcode_of(*cursor_))) fail("the opcode is unknown");
  if (length > words_from(cursor_)) fail("the file is cut short inside this instruction");
  const OpInfo& form = info(next_opcode());
  if (length < 1U + form.has_type + form.has_result) fail("the word count is too small");

  Inst inst = take(next_opcode(), result);
  if (form.has_enumerants) refuse(find_unknown_enumerant(inst.op, as_words(inst.args())));
  if (inst.op == Op::ExtInst) {
    decode_extended(inst);
  } else if (!has_plain_layout(form, inst.count, cursor_)) {
    inst.literals = literals_by_layout(inst.op, inst.args());
  }
  return inst;
}

void Decoder::refuse(const std::optional<UnknownEnumerant>& unknown) const {
  if (unknown) fail(describe(*unknown) + " is unknown");
}

InstructionSet Decoder::imported_set(Id raw) {
  const Id import = map_id(raw);
  if (module_->op(import) != Op::ExtInstImport) fail("the instruction set is not imported");
  const InstructionSet set = module_->instruction_set(import);
  if (set == InstructionSet::Unknown) fail("the instruction set is unknown");
  return set;
}

void Decoder::decode_extended(Inst& inst) {
  constexpr uint32_t kSetAndNumber = 2;
  if (inst.count < kSetAndNumber) fail("operands are missing");
  const InstructionSet set = imported_set(inst[0]);
  const Op own = extended_opcode(set, inst.word(1));
  if (own == Op::ExtInst) {
    inst.literals = literals_by_layout(inst.op, inst.args());
    if (is_debug_set(set)) inst.op = Op::DebugInst;
    return;
  }
  inst.op = own;
  inst.operands += kSetAndNumber;
  inst.count -= kSetAndNumber;
  inst.literals = has_plain_layout(info(own), inst.count, cursor_)
                      ? info(own).literals
                      : literals_by_layout(own, inst.args());
}

LiteralMask Decoder::literals_by_layout(Op op, std::span<const Id> operands) {
  const auto count = static_cast<uint32_t>(operands.size());
  uint32_t at = 0;
  uint32_t literals = 0;
  const auto take_id = [&] {
    if (at == count) fail("operands are missing");
    if (at >= kLastMaskBit && literals >> kLastMaskBit != 0 && !has_interface(op)) {
      fail("there are too many operands");
    }
    ++at;
  };
  const auto take_literals = [&](uint32_t words) {
    if (words > count - at) fail("operands are missing");
    if (words == 0) return;
    literals |= literals_from(at) & ((2U << std::min(at + words - 1, kLastMaskBit)) - 1);
    at += words;
  };

  bool is_optional = false;
  for (const char* layout = operand_layout(op); *layout != '\0';) {
    const char kind = *layout++;
    if (at == count && is_optional) break;
    switch (kind) {
      case 'i': take_id(); break;
      case 'l': take_literals(1); break;
      case '|': is_optional = true; break;
      case 'L': take_literals(count - at); break;
      case 'x': {
        const InstructionSet set = imported_set(operands[0]);
        refuse(find_unknown_enumerant(set, as_words(operands.subspan(1))));
        layout = extended_layout(set, operands[1].index);
        break;
      }
      case 'I':
        while (at < count) take_id();
        break;
      case 's': {
        const uint32_t words = string_words(operands.subspan(at));
        if (words == 0) fail("a string has no end");
        take_literals(words);
        break;
      }
      case 'm': {
        take_literals(1);
        const uint32_t mask = operands[at - 1].index;
        if (has_bit(mask, spv::MemoryAccessMask::Aligned)) take_literals(1);
        for (uint32_t ids = memory_operand_ids(mask); ids > 0; --ids) take_id();
        break;
      }
      default: {
        take_literals(1);
        layout = operand_layout(static_cast<Op>(operands[0].index));
        if (std::strpbrk(layout, "xo") != nullptr) fail("the operation cannot make a constant");
      }
    }
  }
  if (at != count) fail("there are too many operands");
  return static_cast<LiteralMask>(literals);
}

void Decoder::fail_at(const Id* operands, std::string_view cause) const {
  const Id* start = begin_ + kHeaderWords;
  while (start != current_ && start + length_of(*start) < operands) start += length_of(*start);

  const uint32_t opcode = opcode_of(*start);
  std::string message = "word " + std::to_string(start - begin_) + ": ";
  if (is_assigned_opcode(opcode)) {
    const OpInfo& op = kOpInfos[opcode];
    const uint32_t result = 1 + op.has_type;
    if (op.has_result && result < length_of(*start) && result < words_from(start)) {
      message += "%" + std::to_string(start[result].index) + " = ";
    }
    message += "Op";
    message += name(static_cast<Op>(opcode));
  } else {
    message += "opcode " + std::to_string(opcode);
  }
  throw Error(message + ": " + std::string(cause));
}

void Decoder::fail_for(Id id, const char* cause) const { fail(spell(id) + " " + cause); }

void Decoder::fail_at_end(std::string_view cause) const {
  throw Error("word " + std::to_string(end_ - begin_) + ": " + std::string(cause));
}

std::string Decoder::spell(Id id) const {
  uint32_t number = id.index;
  for (const auto& [raw, mapped] : sparse_ids_) {
    if (mapped == id) number = raw;
  }
  return "%" + std::to_string(number);
}

}  // namespace whittle::spirv
