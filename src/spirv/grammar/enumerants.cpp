#include "spirv/grammar/enumerants.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace whittle::spirv {
namespace enumerant_tables {
namespace {

struct KindEntry {
  uint16_t first;  ///< Its values are a sorted run in `kEnumerants`.
  uint16_t count;
  uint16_t name_offset;
  bool is_mask;
};

#include "spirv/generated/enumerants.inc"

class Search {
 public:
  using enum OperandKind;

  explicit Search(std::span<const uint32_t> words) : words_(words) {}

  /// Each of these returns false if it meets an unknown enumerant, which is then `found`.
  bool take_operands(uint32_t first) {
    for (const OperandKind* step = kSteps + first; *step != kEnd && !words_.empty(); ++step) {
      if (!take_operand(*step)) return false;
    }
    return true;
  }

  bool take_operand(OperandKind step) {
    uint32_t word = take_word();
    if (step == kWord || step == kId) return true;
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
    if (!is_mask(step)) return take_parameters(step, word);
    for (; word != 0; word &= word - 1) {
      if (!take_parameters(step, word & -word)) return false;
    }
    return true;
  }

  std::optional<UnknownEnumerant> found;

 private:
  uint32_t take_word() { return std::exchange(words_, words_.subspan(1)).front(); }

  bool take_parameters(OperandKind kind, uint32_t value) {
    if (const Enumerant* entry = find_enumerant(kind, value))
      return take_operands(entry->first_step);
    found = {name(kind), is_mask(kind), value};
    return false;
  }

  std::span<const uint32_t> words_;
};

}  // namespace
}  // namespace enumerant_tables

std::span<const uint16_t> Requirement::capabilities() const {
  return {enumerant_tables::kRequirementLists + first_capability, capability_count};
}

std::span<const uint16_t> Requirement::extensions() const {
  return {enumerant_tables::kRequirementLists + first_extension, extension_count};
}

const Requirement& requirement(uint32_t index) { return enumerant_tables::kRequirements[index]; }

std::string_view Enumerant::name() const { return enumerant_tables::kEnumerantNames + name_offset; }

const OperandKind* Enumerant::parameters() const { return enumerant_tables::kSteps + first_step; }

const Enumerant* find_enumerant(OperandKind kind, uint32_t value) {
  const auto& entry = enumerant_tables::kKinds[static_cast<uint8_t>(kind)];
  const std::span values(enumerant_tables::kEnumerants + entry.first, entry.count);
  // The values of the core specification count up from zero, with a few gaps.
  for (uint32_t gaps = 0; gaps <= 2; ++gaps) {
    const uint32_t at = value - gaps;
    if (at < values.size() && values[at].value == value) return &values[at];
  }
  const auto found = std::ranges::lower_bound(values, value, {}, &Enumerant::value);
  return found != values.end() && found->value == value ? &*found : nullptr;
}

bool is_mask(OperandKind kind) {
  return enumerant_tables::kKinds[static_cast<uint8_t>(kind)].is_mask;
}

std::string_view name(OperandKind kind) {
  return enumerant_tables::kEnumerantNames +
         enumerant_tables::kKinds[static_cast<uint8_t>(kind)].name_offset;
}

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
  const OperandKind kind = enumerant_tables::kind_of_numbers(set);
  if (!operands.empty()) search.take_operand(kind);
  return search.found;
}

std::optional<Extension> extension_named(std::string_view name) {
  using enumerant_tables::kExtensionNames;
  const auto text = [](uint16_t offset) {
    return std::string_view(enumerant_tables::kEnumerantNames + offset);
  };
  const uint16_t* found = std::ranges::lower_bound(kExtensionNames, name, {}, text);
  if (found == std::end(kExtensionNames) || text(*found) != name) return std::nullopt;
  return static_cast<Extension>(found - kExtensionNames);
}

std::string_view name(Extension extension) {
  return enumerant_tables::kEnumerantNames +
         enumerant_tables::kExtensionNames[static_cast<uint16_t>(extension)];
}

}  // namespace whittle::spirv
