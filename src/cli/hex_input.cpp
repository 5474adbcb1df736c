#include "cli/hex_input.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include "cli/text.h"
#include "support/compiler.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

constexpr uint32_t kMagicNumber = 0x07230203;
constexpr size_t kWordBytes = sizeof(uint32_t);
constexpr size_t kDigitsPerByte = 2;

bool is_hex_digit(unsigned char character) { return std::isxdigit(character) != 0; }

/// The length of the 0x or x that `text` begins with, or zero.
size_t prefix_length(std::string_view text) {
  const size_t x = text.starts_with('0') ? 1 : 0;
  return x < text.size() && (text[x] == 'x' || text[x] == 'X') ? x + 1 : 0;
}

/// The length of the separator or comment that `text` begins with, or zero.
size_t gap_length(std::string_view text) {
  if (text.empty()) return 0;
  if (kBlanks.find(text[0]) != std::string_view::npos || text[0] == ',' || text[0] == '\0')
    return 1;
  if (text.starts_with("//")) return std::min(text.find_first_of("\r\n"), text.size());
  const size_t end = text.starts_with("/*") ? text.find("*/", 2) : std::string_view::npos;
  return end == std::string_view::npos ? 0 : end + 2;
}

class HexReader {
 public:
  HexReader(std::string_view text, const std::string& name) : text_(text), name_(name) {
    skip_gaps();
    skip_declaration();
    has_braces_ = take('{');
  }

  bool starts_with_number() const {
    const size_t prefix = prefix_length(rest());
    return prefix > 0 ? prefix < rest().size() && is_hex_digit(rest()[prefix])
                      : rest().size() > 1 && rest()[0] == '0' && is_hex_digit(rest()[1]);
  }

  std::string read() {
    const size_t start = at_;
    has_prefixes_ = prefix_length(rest()) > 0;
    const size_t number_bytes = digits().size() > kDigitsPerByte && has_prefixes_ ? kWordBytes : 1;
    std::string binary;
    size_t word_start = start;
    while (!rest().empty() && !(has_braces_ && rest()[0] == '}')) {
      if (binary.size() % kWordBytes == 0) word_start = at_;
      const uint32_t number = take_number(number_bytes);
      if (number_bytes == 1) {
        binary.push_back(static_cast<char>(number));
      } else {
        binary.append(reinterpret_cast<const char*>(&number), sizeof number);
      }
      if (binary.size() == kWordBytes && !is_magic_number(binary)) {
        fail(start, "a module in hexadecimal must begin with the magic number 0x07230203");
      }
    }
    if (binary.size() % kWordBytes != 0) fail(word_start, "the last word is cut short");
    if (has_braces_ && !take('}')) fail(at_, "expected '}'");
    take(';');
    if (!rest().empty()) fail(at_, "expected nothing after '}'");
    return binary;
  }

 private:
  std::string_view rest() const { return text_.substr(at_); }

  void skip_gaps() {
    while (const size_t length = gap_length(rest())) at_ += length;
  }

  /// Skips what precedes the braces of a C array that holds a module. GLSL and HLSL may start
  /// alike, so the first number decides.
  void skip_declaration() {
    const bool is_c =
        rest().starts_with('#') || rest().starts_with("const") || rest().starts_with("static");
    if (!is_c) return;
    const size_t equals = rest().find('=');
    if (equals == std::string_view::npos) return;
    const size_t start = std::exchange(at_, at_ + equals);
    take('=');
    const size_t brace = at_;
    at_ = take('{') && rest().starts_with("0x07230203") ? brace : start;
  }

  bool take(char wanted) {
    if (!rest().starts_with(wanted)) return false;
    ++at_;
    skip_gaps();
    return true;
  }

  /// Those of the number that stands next.
  std::string_view digits() const {
    if (!has_prefixes_) {
      const std::string_view pair = rest().substr(0, kDigitsPerByte);
      return {pair.begin(), std::ranges::find_if_not(pair, is_hex_digit)};
    }
    const std::string_view number = rest().substr(prefix_length(rest()));
    return {number.begin(), std::ranges::find_if_not(number, is_hex_digit)};
  }

  uint32_t take_number(size_t bytes) {
    if (rest().starts_with("/*")) fail(at_, "the comment is not closed");
    if (has_prefixes_ && prefix_length(rest()) == 0) fail(at_, "expected a number with 0x");
    const std::string_view number = digits();
    if (number.size() > bytes * kDigitsPerByte) {
      fail(at_,
           std::string("the number has too many digits for a ") + (bytes == 1 ? "byte" : "word"));
    }
    at_ = static_cast<size_t>(number.data() - text_.data()) + number.size();
    const bool is_parted = rest().empty() || gap_length(rest()) > 0 || rest()[0] == '}';
    if (has_prefixes_ ? number.empty() || !is_parted : number.size() < kDigitsPerByte) {
      fail(at_, "expected a hexadecimal digit");
    }
    uint32_t value = 0;
    std::from_chars(number.data(), number.data() + number.size(), value, /*base=*/16);
    skip_gaps();
    return value;
  }

  /// Binaries are read in either byte order, so the bytes may stay in the order of the text.
  static bool is_magic_number(std::string_view bytes) {
    uint32_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    return word == kMagicNumber || byte_swapped(word) == kMagicNumber;
  }

  [[noreturn]] void fail(size_t offset, const std::string& cause) const {
    size_t line = 1;
    size_t line_start = 0;
    for (size_t i = 0; i < offset; ++i) {
      if (text_[i] != '\n' && (text_[i] != '\r' || text_.substr(i).starts_with("\r\n"))) continue;
      ++line;
      line_start = i + 1;
    }
    throw Error(name_ + ":" + std::to_string(line) + ":" + std::to_string(offset - line_start + 1) +
                ": " + cause);
  }

  const std::string_view text_;
  const std::string& name_;
  size_t at_ = 0;
  bool has_braces_ = false;
  bool has_prefixes_ = false;
};

}  // namespace

std::string decode_if_hexadecimal(std::string contents, const std::string& name) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string_view text = contents;
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error(name + " is UTF-16 text; give a binary, or save hexadecimal text as UTF-8");
  }
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  HexReader reader(text, name);
  if (reader.starts_with_number()) return reader.read();
  return contents;
}

}  // namespace whittle::cli
