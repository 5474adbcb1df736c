#include "api/arguments.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>
#include <vector>

#include "support/error.h"

namespace whittle::api {
namespace {

/// The least number of letters to add, drop or change.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t changed = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({changed, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view Arguments::next() {
  word_ = words_.front();
  words_ = words_.subspan(1);
  return word_;
}

std::string_view Arguments::attached_value() const {
  return word_.substr(std::min(flag().size() + 1, word_.size()));
}

std::string_view Arguments::value() {
  const std::string_view name = flag();
  const std::string_view text = name == word_ && !at_end() ? next() : attached_value();
  if (text.empty()) throw Error(std::string(name) + " needs a value");
  return text;
}

std::string suggestion(std::string_view typed, std::span<const std::string_view> names) {
  constexpr size_t kLongestName = 64;
  constexpr size_t kShortestAbbreviation = 6;
  if (typed.size() > kLongestName) return {};
  std::string_view best;
  // Any short flag is one letter from any other.
  size_t least = typed.size() <= 2 ? 1 : typed.size() / 4 + 2;
  for (const std::string_view name : names) {
    size_t distance = edit_distance(typed, name);
    if (typed.size() >= kShortestAbbreviation && name.starts_with(typed)) {
      distance = std::min<size_t>(distance, 2);
    }
    if (distance >= least) continue;
    least = distance;
    best = name;
  }
  return best.empty() ? "" : "; did you mean '" + std::string(best) + "'?";
}

void refuse_option(std::string_view argument, std::span<const Option> options) {
  std::vector<std::string_view> names;
  for (const Option& option : options) names.push_back(option.flag);
  const std::string_view flag = argument.substr(0, argument.find('='));
  if (std::ranges::count(names, flag) > 0) throw Error(std::string(flag) + " takes no value");
  throw Error("unknown flag '" + std::string(argument) + "'" + suggestion(flag, names));
}

uint32_t parse_count(std::string_view flag, std::string_view text, uint32_t least, uint32_t most) {
  const bool is_hex = text.starts_with("0x");
  const char* end = text.data() + text.size();
  uint32_t count = 0;
  const auto parsed = std::from_chars(text.data() + (is_hex ? 2 : 0), end, count, is_hex ? 16 : 10);
  if (parsed.ec == std::errc{} && parsed.ptr == end && count >= least && count <= most) {
    return count;
  }
  throw Error(std::string(flag) + " takes a number from " + std::to_string(least) + " to " +
              std::to_string(most) + ", not '" + std::string(text) + "'");
}

}  // namespace whittle::api
