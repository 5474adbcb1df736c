#include "spirv/grammar/enumerants.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace whittle::spirv {
namespace enumerant_tables {
namespace {

/// A run in `kSteps` describes a list of operands. A step is an index into `kKinds`, or one of
/// these.
enum : uint8_t {
  kEnd = 252,
  kWord,  ///< An id or a number.
  kString,
  kOperation,  ///< The opcode in an OpSpecConstantOp, and that opcode's operands.
};

struct Kind {
  uint16_t first;  ///< Its values are a sorted run in `kEnumerants`.
  uint16_t count;
  bool is_mask;
  char name[43];
};

struct Enumerant {
  uint32_t value;
  uint16_t first_step;  ///< Of its parameters.
};

#include "generated/enumerants.inc"

class Search {
 public:
  explicit Search(std::span<const uint32_t> words) : words_(words) {}

  /// Each of these returns false if it meets an unknown enumerant, which is then `found`.
  bool take_operands(uint32_t first) {
    for (const uint8_t* step = kSteps + first; *step != kEnd && !words_.empty(); ++step) {
      if (!take_operand(*step)) return false;
    }
    return true;
  }

  bool take_operand(uint8_t step) {
    uint32_t word = take_word();
    if (step == kWord) return true;
    if (step == kString) {
      while (word >> 24 != 0 && !words_.empty()) word = take_word();
      return true;
    }
    if (step == kOperation) {
      if (!is_assigned_opcode(word)) found = {"opcode", false, word};
      // An operation that names another is refused for its layout; following it could go deep.
      return !found &&
             (word == static_cast<uint32_t>(Op::SpecConstantOp) || take_operands(first_step(word)));
    }
    const Kind& kind = kKinds[step];
    if (!kind.is_mask) return take_parameters(kind, word);
    for (; word != 0; word &= word - 1) {
      if (!take_parameters(kind, word & -word)) return false;
    }
    return true;
  }

  std::optional<UnknownEnumerant> found;

 private:
  uint32_t take_word() { return std::exchange(words_, words_.subspan(1)).front(); }

  bool take_parameters(const Kind& kind, uint32_t value) {
    const std::span values(kEnumerants + kind.first, kind.count);
    // The values of the core specification mostly count up from zero.
    const auto entry = value < values.size() && values[value].value == value
                           ? values.begin() + value
                           : std::ranges::lower_bound(values, value, {}, &Enumerant::value);
    if (entry != values.end() && entry->value == value) return take_operands(entry->first_step);
    found = {kind.name, kind.is_mask, value};
    return false;
  }

  std::span<const uint32_t> words_;
};

}  // namespace
}  // namespace enumerant_tables

std::string describe(const UnknownEnumerant& enumerant) {
  const auto [kind, is_mask, value] = enumerant;
  return std::string(kind) + (is_mask ? " bit " + std::to_string(std::countr_zero(value))
                                      : " " + std::to_string(value));
}

std::optional<UnknownEnumerant> find_unknown_enumerant(Op op, std::span<const uint32_t> operands) {
  enumerant_tables::Search search(operands);
  search.take_operands(enumerant_tables::first_step(static_cast<uint32_t>(op)));
  return search.found;
}

std::optional<UnknownEnumerant> find_unknown_enumerant(InstructionSet set,
                                                       std::span<const uint32_t> operands) {
  // The enumerants of debug information are only copied, and LLVM writes some that no grammar has.
  enumerant_tables::Search search(is_debug_set(set) && !operands.empty() ? operands.first(1)
                                                                         : operands);
  const uint8_t kind = enumerant_tables::kind_of_numbers(set);
  if (!operands.empty()) search.take_operand(kind);
  return search.found;
}

bool is_known_extension(std::string_view name) {
  return name.find(' ') == std::string_view::npos &&
         enumerant_tables::kExtensions.find(" " + std::string(name) + " ") !=
             std::string_view::npos;
}

}  // namespace whittle::spirv
