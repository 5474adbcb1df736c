// Distinct types that are alike. Each answer is remembered, since a type may hold another many
// times over.

#include <map>

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {

struct MatchingTypes {
  std::map<std::tuple<uint32_t, uint32_t, bool>, bool> answers;
};

namespace {

bool types_match(State& s, const Type& a, const Type& b, bool compares_offsets);

bool parts_match(State& s, const Type& a, const Type& b, bool compares_offsets) {
  if (a.op == Op::TypeArray) {
    const bool has_same_length =
        a.operands[1] == b.operands[1] || (a.count == b.count && a.count != 0);
    return has_same_length && types_match(s, *a.element, *b.element, compares_offsets);
  }
  if (!a.is_struct() || a.count != b.count) return false;
  for (uint32_t i = 0; i < a.count; ++i) {
    const Decorations& x = a.of_member(i);
    const Decorations& y = b.of_member(i);
    const bool both_have_offsets = x.has<Decoration::Offset>() && y.has<Decoration::Offset>();
    if (compares_offsets && both_have_offsets && x.offset != y.offset) return false;
    if (!types_match(s, *a.members[i], *b.members[i], compares_offsets)) return false;
  }
  return true;
}

bool types_match(State& s, const Type& a, const Type& b, bool compares_offsets) {
  if (a == b) return true;
  if (a.op != b.op) return false;
  if (!s.matching_types) s.matching_types = std::make_shared<MatchingTypes>();
  const auto [known, is_new] =
      s.matching_types->answers.try_emplace({a.id, b.id, compares_offsets});
  if (is_new) known->second = parts_match(s, a, b, compares_offsets);
  return known->second;
}

}  // namespace

bool logically_match(State& s, const Type& a, const Type& b) { return types_match(s, a, b, false); }

bool have_same_layout(State& s, const Type& a, const Type& b) {
  return a.is_struct() && types_match(s, a, b, true);
}

}  // namespace whittle::spirv::validation
