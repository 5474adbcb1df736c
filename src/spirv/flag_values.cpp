#include "spirv/flag_values.h"

namespace whittle::spirv {

std::optional<FlagValue> read_count(std::string_view text) { return parse_count(text); }

std::optional<FlagValue> read_positive_count(std::string_view text) {
  return parse_count(text) == 0U ? std::nullopt : read_count(text);
}

std::optional<FlagValue> read_share(std::string_view text) {
  const std::optional<double> share = parse_real(text);
  return share >= 0.0 ? share : std::nullopt;
}

std::optional<FlagValue> read_pairs(std::string_view text) { return parse_pairs(text); }

std::optional<FlagValue> read_one_pair(std::string_view text) {
  return split_at_blanks(text).size() == 1 ? read_pairs(text) : std::nullopt;
}

std::optional<FlagValue> read_spec_values(std::string_view text) {
  SpecValues values;
  for (std::string_view word : split_at_blanks(text)) {
    const auto halves = split_at(word, ':');
    const std::optional<uint32_t> id = halves ? parse_word(halves->first) : std::nullopt;
    if (!id || !values.emplace(*id, std::string(halves->second)).second) return std::nullopt;
  }
  return values;
}

std::optional<FlagValue> read_live_inputs(std::string_view text) {
  LiveInputs live;
  for (std::string_view word : split_at_blanks(text)) {
    const std::optional<uint32_t> number = parse_count(word.substr(1));
    if (!number || (word[0] != 'L' && word[0] != 'B')) return std::nullopt;
    (word[0] == 'L' ? live.locations : live.built_ins).insert(*number);
  }
  return live;
}

std::optional<FlagValue> read_text_pair(std::string_view text, char separator) {
  const auto halves = split_at(text, separator);
  if (!halves) return std::nullopt;
  return TextPair(*halves);
}

std::optional<FlagValue> read_keyword(std::string_view text, std::string_view yes,
                                      std::string_view no) {
  if (text != yes && text != no) return std::nullopt;
  return text == yes;
}

}  // namespace whittle::spirv
