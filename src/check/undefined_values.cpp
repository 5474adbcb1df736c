#include "check/undefined_values.h"

#include <algorithm>

#include "check/block.h"

namespace whittle::check {
namespace {

using spv::Op;
using spv::StorageClass;

constexpr uint32_t kMaxFilledElements = 1024;

class Filler {
 public:
  Filler(const Module& module, bool with_ones)
      : module_(module),
        with_ones_(with_ones),
        out_(module.words().begin(), module.words().begin() + kHeaderWords) {}

  Words run() {
    for (const Instruction& instruction : module_.instructions()) {
      is_in_functions_ |= instruction.op == Op::OpFunction;
      if (fill(instruction)) continue;
      out_.insert(out_.end(), instruction.words.begin(), instruction.words.end());
      if (std::optional<Constant> constant = constant_of(instruction)) {
        constant->id = out_[kIdBoundWord]++;
        append_instruction(out_, constant->op, {instruction.result, constant->id},
                           constant->operands);
        constants_.emplace(instruction.result, *std::move(constant));
      }
    }
    return std::move(out_);
  }

 private:
  struct Constant {
    Op op;
    Words operands;
    Id id = 0;
  };

  /// Writes a filled version of the instruction, if it has one.
  bool fill(const Instruction& instruction) {
    const bool is_undef = instruction.op == Op::OpUndef;
    if (!is_undef && !starts_undefined(instruction)) return false;
    const auto found =
        constants_.find(is_undef ? instruction.type : module_.pointee(instruction).result);
    if (found == constants_.end()) return false;
    const Constant& constant = found->second;
    const auto write = [&](Op op, const Words& operands) {
      append_instruction(out_, op, {instruction.type, instruction.result}, operands);
    };
    if (!is_undef) {
      write(Op::OpVariable, {instruction.operand(0), constant.id});
    } else if (is_in_functions_) {
      write(Op::OpCopyObject, {constant.id});
    } else {
      write(constant.op, constant.operands);
    }
    return true;
  }

  /// Where invocations share their outputs, one's initializer could undo another's stores.
  static bool shares_outputs(const EntryPoint& entry) {
    return entry.model == spv::ExecutionModel::TessellationControl ||
           entry.model == spv::ExecutionModel::MeshEXT;
  }

  bool starts_undefined(const Instruction& instruction) const {
    if (instruction.op != Op::OpVariable || instruction.operands.size() != 1) return false;
    const auto storage = static_cast<StorageClass>(instruction.operand(0));
    return storage == StorageClass::Function || storage == StorageClass::Private ||
           (storage == StorageClass::Output &&
            std::ranges::none_of(module_.entry_points(), shares_outputs));
  }

  std::optional<Constant> constant_of(const Instruction& type) const {
    switch (type.op) {
      case Op::OpTypeBool: return Constant{with_ones_ ? Op::OpConstantTrue : Op::OpConstantFalse};
      case Op::OpTypeInt:
      case Op::OpTypeFloat: return number(type);
      case Op::OpTypeVector:
      case Op::OpTypeMatrix: return repeated(type.operand(0), type.operand(1));
      case Op::OpTypeArray:
        if (module_.definition(type.operand(1)).op != Op::OpConstant) return std::nullopt;
        return repeated(type.operand(0), module_.constant(type.operand(1)));
      case Op::OpTypeStruct: return composite({type.operands.begin(), type.operands.end()});
      default: return std::nullopt;
    }
  }

  std::optional<Constant> number(const Instruction& type) const {
    const uint32_t width = type.operand(0);
    if (width != 32 && width != 64) return std::nullopt;
    const uint64_t value = with_ones_ ? 1 : 0;
    const uint64_t bits =
        type.op == Op::OpTypeInt ? value : float_bits(static_cast<double>(value), width / 8);
    Words words = {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
    words.resize(width / 32);
    return Constant{Op::OpConstant, words};
  }

  std::optional<Constant> repeated(Id element, uint32_t count) const {
    return count <= kMaxFilledElements ? composite(Words(count, element)) : std::nullopt;
  }

  std::optional<Constant> composite(const Words& member_types) const {
    Constant whole = {Op::OpConstantComposite};
    for (const Id type : member_types) {
      const auto found = constants_.find(type);
      if (found == constants_.end()) return std::nullopt;
      whole.operands.push_back(found->second.id);
    }
    return whole;
  }

  const Module& module_;
  bool with_ones_;
  bool is_in_functions_ = false;
  Words out_;
  /// By type.
  std::map<Id, Constant> constants_;
};

}  // namespace

Words with_undefined_values_filled(const Module& module, bool with_ones) {
  return Filler(module, with_ones).run();
}

}  // namespace whittle::check
