#include "cli/json_reader.h"

#include <algorithm>
#include <charconv>

#include "support/utf8.h"

namespace whittle::cli {

JsonReader::Kind JsonReader::next_kind() {
  skip_blanks();
  if (rest_.starts_with('{')) return Kind::kObject;
  if (rest_.starts_with('[')) return Kind::kArray;
  if (rest_.starts_with('"')) return Kind::kString;
  if (rest_.substr(0, 1).find_first_of("-0123456789") == 0) return Kind::kNumber;
  if (rest_.starts_with("true") || rest_.starts_with("false")) return Kind::kBoolean;
  if (rest_.starts_with("null")) return Kind::kNull;
  fail("expected a value");
}

void JsonReader::take_object(const std::function<void(const std::string&)>& take_value) {
  require("{", "an object");
  if (take_after_blanks("}")) return;
  do {
    const std::string key = take_string();
    require(":", "':'");
    take_value(key);
  } while (take_after_blanks(","));
  require("}", "',' or '}'");
}

void JsonReader::take_array(const std::function<void()>& take_element) {
  require("[", "a list");
  if (take_after_blanks("]")) return;
  do {
    take_element();
  } while (take_after_blanks(","));
  require("]", "',' or ']'");
}

std::string JsonReader::take_string() {
  require("\"", "a string in double quotes");
  std::string text;
  while (!take("\"")) {
    if (rest_.empty() || rest_.starts_with('\n')) fail("the string is not closed");
    if (static_cast<uint8_t>(rest_.front()) < ' ') fail("a control character must be escaped");
    const std::optional<uint32_t> code = take("\\") ? take_escaped() : take_character(rest_);
    if (!code) fail("this is not UTF-8; save the file as that");
    append_character(text, *code);
  }
  return text;
}

std::string_view JsonReader::take_number() {
  skip_blanks();
  const std::string_view start = rest_;
  take("-");
  if (!take("0")) take_digits();
  if (take(".")) take_digits();
  if (take("e") || take("E")) {
    if (!take("+")) take("-");
    take_digits();
  }
  return start.substr(0, start.size() - rest_.size());
}

bool JsonReader::take_boolean() {
  if (take_after_blanks("true")) return true;
  require("false", "true or false");
  return false;
}

void JsonReader::require_end() {
  skip_blanks();
  if (!rest_.empty()) fail("expected the end of the file");
}

size_t JsonReader::line() const {
  return std::ranges::count(text_.substr(0, text_.size() - rest_.size()), '\n') + 1;
}

void JsonReader::skip_blanks() {
  while (true) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (take("//")) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (rest_.starts_with("/*")) {
      const size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) fail("the comment is not closed");
      rest_.remove_prefix(end + 2);
    } else {
      return;
    }
  }
}

bool JsonReader::take(std::string_view token) {
  if (!rest_.starts_with(token)) return false;
  rest_.remove_prefix(token.size());
  return true;
}

bool JsonReader::take_after_blanks(std::string_view token) {
  skip_blanks();
  return take(token);
}

void JsonReader::require(std::string_view token, std::string_view wanted) {
  if (!take_after_blanks(token)) fail("expected " + std::string(wanted));
}

void JsonReader::take_digits() {
  const size_t count = std::min(rest_.find_first_not_of("0123456789"), rest_.size());
  if (count == 0) fail("expected a digit");
  rest_.remove_prefix(count);
}

uint32_t JsonReader::take_escaped() {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  for (size_t i = 0; i < kLetters.size(); ++i) {
    if (take(kLetters.substr(i, 1))) return kMeanings[i];
  }
  if (!take("u")) fail("a backslash must be doubled");
  const uint32_t first = take_code_unit();
  if (!is_surrogate(first)) return first;
  constexpr uint32_t kHigh = 0xD800;
  constexpr uint32_t kLow = 0xDC00;
  const uint32_t second = first < kLow && take("\\u") ? take_code_unit() : 0;
  if (!is_surrogate(second) || second < kLow) fail("half of a surrogate pair is missing");
  return 0x10000 + ((first - kHigh) << 10) + (second - kLow);
}

uint32_t JsonReader::take_code_unit() {
  constexpr size_t kDigits = 4;
  uint32_t unit = 0;
  if (rest_.size() < kDigits ||
      std::from_chars(rest_.data(), rest_.data() + kDigits, unit, 16).ptr !=
          rest_.data() + kDigits) {
    fail("expected four hexadecimal digits");
  }
  rest_.remove_prefix(kDigits);
  return unit;
}

void JsonReader::fail(std::string_view cause) const {
  const std::string_view before = text_.substr(0, text_.size() - rest_.size());
  const size_t column = before.size() - (before.rfind('\n') + 1) + 1;
  throw JsonError("line " + std::to_string(line()) + ", column " + std::to_string(column) + ": " +
                  std::string(cause));
}

}  // namespace whittle::cli
