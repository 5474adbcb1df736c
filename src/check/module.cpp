#include "check/module.h"

#include <cstring>

#include "support/error.h"

namespace whittle::check {
namespace {

using spv::Op;

constexpr int kMaxConstantDepth = 16;

Words host_order_words(std::string_view bytes) {
  if (bytes.empty()) throw Error("the file is empty");
  Words words(bytes.size() / sizeof(uint32_t));
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  if (!words.empty() && words[0] == __builtin_bswap32(spv::MagicNumber)) {
    for (uint32_t& word : words) word = __builtin_bswap32(word);
  }
  if (words.empty() || words[0] != spv::MagicNumber) {
    throw Error("not a SPIR-V module; source text has to be compiled or assembled first");
  }
  if (words.size() < kHeaderWords || bytes.size() % sizeof(uint32_t) != 0) {
    throw Error("the module is cut short");
  }
  return words;
}

Instruction decode(std::span<const uint32_t> module, size_t offset) {
  const auto op = static_cast<Op>(module[offset] & spv::OpCodeMask);
  const size_t length = module[offset] >> spv::WordCountShift;
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(op, &has_result, &has_type);
  const size_t first_operand = 1 + size_t{has_result} + size_t{has_type};
  if (length < first_operand || length > module.size() - offset) {
    throw Error("the instruction at word " + std::to_string(offset) + " is cut short");
  }
  const auto words = module.subspan(offset, length);
  return {.op = op,
          .type = has_type ? words[1] : 0,
          .result = has_result ? words[first_operand - 1] : 0,
          .operands = words.subspan(first_operand),
          .words = words};
}

}  // namespace

uint32_t Instruction::operand(size_t index) const {
  if (index >= operands.size()) throw Error(std::string(spv::OpToString(op)) + " lacks an operand");
  return operands[index];
}

std::string Instruction::text(size_t index) const {
  std::string text;
  for (;; ++index) {
    for (int shift = 0; shift < 32; shift += 8) {
      const auto letter = static_cast<char>(operand(index) >> shift);
      if (letter == '\0') return text;
      text += letter;
    }
  }
}

Module::Module(std::string_view bytes, SpecLengths lengths)
    : words_(host_order_words(bytes)), lengths_(std::move(lengths)) {
  for (size_t offset = kHeaderWords; offset < words_.size();) {
    const Instruction instruction = decode(words_, offset);
    if (instruction.result != 0) definitions_[instruction.result] = instructions_.size();
    instructions_.push_back(instruction);
    record(instruction);
    offset += instruction.words.size();
  }
  require_whole();
}

/// A cut between two instructions shows in a function that is open or missing.
void Module::require_whole() const {
  bool has_memory_model = false;
  bool is_open = false;
  bool lacks_function = false;
  for (const Instruction& instruction : instructions_) {
    const Op op = instruction.op;
    has_memory_model |= op == Op::OpMemoryModel;
    if (op == Op::OpFunction || op == Op::OpFunctionEnd) is_open = op == Op::OpFunction;
    if (op == Op::OpFunctionCall) lacks_function |= find(instruction.operand(0)) == nullptr;
  }
  for (const EntryPoint& entry : entry_points_) lacks_function |= find(entry.function) == nullptr;
  if (!has_memory_model || is_open || lacks_function) throw Error("the module is cut short");
}

void Module::record(const Instruction& instruction) {
  const auto decorate = [&](uint32_t member, size_t at) {
    const auto kind = static_cast<spv::Decoration>(instruction.operand(at));
    const bool has_value = at + 1 < instruction.operands.size();
    decorations_[{instruction.operand(0), member}][kind] =
        has_value ? instruction.operand(at + 1) : 0;
  };
  switch (instruction.op) {
    case Op::OpDecorate: decorate(kNoMember, 1); break;
    case Op::OpMemberDecorate: decorate(instruction.operand(1), 2); break;
    case Op::OpGroupDecorate:
      for (size_t at = 1; at < instruction.operands.size(); ++at) {
        copy_group_decorations(instruction.operand(0), instruction.operand(at), kNoMember);
      }
      break;
    case Op::OpGroupMemberDecorate:
      for (size_t at = 1; at < instruction.operands.size(); at += 2) {
        copy_group_decorations(instruction.operand(0), instruction.operand(at),
                               instruction.operand(at + 1));
      }
      break;
    case Op::OpEntryPoint: {
      constexpr size_t kName = 2;
      std::string name = instruction.text(kName);
      const auto interface = instruction.operands.subspan(kName + name.size() / 4 + 1);
      entry_points_.push_back({.model = static_cast<spv::ExecutionModel>(instruction.operand(0)),
                               .function = instruction.operand(1),
                               .name = std::move(name),
                               .interface = {interface.begin(), interface.end()}});
      break;
    }
    default: break;
  }
}

void Module::copy_group_decorations(Id group, Id target, uint32_t member) {
  auto copies = decorations_[{group, kNoMember}];
  decorations_[{target, member}].merge(copies);
}

const Instruction* Module::find(Id id) const {
  const auto found = definitions_.find(id);
  return found == definitions_.end() ? nullptr : &instructions_[found->second];
}

const Instruction& Module::definition(Id id) const {
  const Instruction* found = find(id);
  if (found == nullptr) throw Error("id " + std::to_string(id) + " is used but not defined");
  return *found;
}

const Instruction& Module::pointee(const Instruction& pointer) const {
  constexpr size_t kPointeeType = 1;
  constexpr size_t kDataType = 1;
  if (pointer.op == spv::Op::OpUntypedVariableKHR) return definition(pointer.operand(kDataType));
  return definition(definition(pointer.type).operand(kPointeeType));
}

std::optional<uint32_t> Module::decoration(Id id, spv::Decoration kind, uint32_t member) const {
  const auto all = decorations_.find({id, member});
  if (all == decorations_.end()) return std::nullopt;
  const auto found = all->second.find(kind);
  if (found == all->second.end()) return std::nullopt;
  return found->second;
}

uint32_t Module::constant(Id id, int depth) const {
  const Instruction& value = definition(id);
  const std::optional<uint32_t> spec_id = decoration(id, spv::Decoration::SpecId);
  if (spec_id && lengths_.contains(*spec_id)) return lengths_.at(*spec_id);
  if (value.op == Op::OpConstant || value.op == Op::OpSpecConstant) return value.operand(0);
  constexpr size_t kBinaryOperands = 3;
  if (value.op == Op::OpSpecConstantOp && value.operands.size() == kBinaryOperands &&
      depth < kMaxConstantDepth) {
    const uint32_t left = constant(value.operand(1), depth + 1);
    const uint32_t right = constant(value.operand(2), depth + 1);
    switch (static_cast<Op>(value.operand(0))) {
      case Op::OpIAdd: return left + right;
      case Op::OpISub: return left - right;
      case Op::OpIMul: return left * right;
      case Op::OpUDiv:
      case Op::OpSDiv: return right == 0 ? 0 : left / right;
      case Op::OpShiftLeftLogical: return left << (right % 32);
      case Op::OpShiftRightLogical:
      case Op::OpShiftRightArithmetic: return left >> (right % 32);
      default: break;
    }
  }
  throw Error("cannot work out the array length in id " + std::to_string(id));
}

std::vector<const Instruction*> Module::reachable_code(Id function) const {
  std::vector<const Instruction*> code;
  std::set<Id> seen = {function};
  std::vector<Id> pending = {function};
  const Instruction* const end = instructions_.data() + instructions_.size();
  while (!pending.empty()) {
    const Instruction* at = &definition(pending.back());
    pending.pop_back();
    for (; at != end && at->op != Op::OpFunctionEnd; ++at) {
      code.push_back(at);
      if (at->op == Op::OpFunctionCall && seen.insert(at->operand(0)).second) {
        pending.push_back(at->operand(0));
      }
    }
  }
  return code;
}

void append_instruction(Words& out, spv::Op op, std::initializer_list<Word> operands,
                        std::span<const uint32_t> more_operands) {
  const auto length = static_cast<uint32_t>(1 + operands.size() + more_operands.size());
  out.push_back(length << spv::WordCountShift | static_cast<uint32_t>(op));
  for (const Word operand : operands) out.push_back(operand.value);
  out.insert(out.end(), more_operands.begin(), more_operands.end());
}

}  // namespace whittle::check
