#include "api/assembly_map.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <set>

#include "spirv/binary/header.h"
#include "spirv/grammar/grammar.h"
#include "spirv/grammar/operand_values.h"
#include "spirv/validate/messages.h"

namespace whittle::api {
namespace {

/// More than a message shows. It bounds the time where all the text is on one line.
constexpr size_t kLongestLine = 256;

struct Token {
  std::string_view text;
  uint32_t line;

  bool is_opcode() const {
    return text.size() > 2 && text.starts_with("Op") && text[2] >= 'A' && text[2] <= 'Z';
  }
};

size_t token_length(std::string_view text) {
  bool is_quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted &&
               (text[at] == ';' || std::isspace(static_cast<unsigned char>(text[at])) != 0)) {
      return at;
    }
  }
  return text.size();
}

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  for (uint32_t line = 1; !text.empty();) {
    const size_t length = token_length(text);
    if (length != 0) tokens.push_back({text.substr(0, length), line});
    const std::string_view taken =
        text.substr(0, text[0] == ';' ? text.find('\n') : std::max<size_t>(length, 1));
    line += std::ranges::count(taken, '\n');
    text.remove_prefix(taken.size());
  }
  return tokens;
}

/// Takes the digits that `text` begins with. Zero if there are none.
uint32_t take_number(std::string_view& text) {
  uint32_t number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr -
                     text.data());
  return number;
}

}  // namespace

AssemblyMap::AssemblyMap(std::string_view text, std::string_view binary) {
  if (text.empty()) return;
  const std::vector<uint32_t> words = spirv::host_words(binary);
  const std::vector<Token> tokens = tokens_of(text);
  // The assembler numbers the names in the order in which it writes them into the binary.
  std::set<std::string_view> seen;
  const auto number = [&](const Token& token) {
    if (token.text.starts_with('%') && seen.insert(token.text).second) names_.push_back(token.text);
  };
  size_t word = spirv::kHeaderWords;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const bool is_result = at + 1 < tokens.size() && tokens[at + 1].text == "=";
    if (!is_result) number(tokens[at]);
    if (!tokens[at].is_opcode() || word >= words.size()) continue;
    const bool has_result = at >= 2 && tokens[at - 1].text == "=";
    const std::string_view from =
        text.substr(tokens[has_result ? at - 2 : at].text.data() - text.data(), kLongestLine);
    place_of_word_[word] = {tokens[at].line, from.substr(0, from.find('\n'))};
    if (has_result) {
      const uint32_t opcode = words[word] & spv::OpCodeMask;
      if (at + 1 < tokens.size() && spirv::is_assigned_opcode(opcode) &&
          info(static_cast<spirv::Op>(opcode)).has_type)
        number(tokens[at + 1]);
      number(tokens[at - 2]);
    }
    word += words[word] >> spv::WordCountShift;
  }
  if (word == words.size() && names_.size() + 1 == words[spirv::Header::kBoundWord]) return;
  names_.clear();
  place_of_word_.clear();
}

std::string AssemblyMap::with_names(std::string_view message) const {
  std::string named;
  for (size_t sign = 0; (sign = message.find('%')) != message.npos;) {
    std::string_view rest = message.substr(sign + 1);
    const uint32_t index = take_number(rest) - 1;
    named += message.substr(0, sign);
    named += index < names_.size() ? names_[index]
                                   : message.substr(sign, message.size() - rest.size() - sign);
    message = rest;
  }
  return named.append(message);
}

std::string AssemblyMap::explain(std::string_view message) const {
  constexpr std::string_view kPlace = "word ";
  if (!message.starts_with(kPlace)) return std::string(message);
  std::string_view rest = message.substr(kPlace.size());
  const auto after = place_of_word_.upper_bound(take_number(rest));
  if (after == place_of_word_.begin()) return std::string(message);
  const Place& place = std::prev(after)->second;
  const size_t cause_end = rest.find('\n');
  std::string text = "line " + std::to_string(place.line) + with_names(rest.substr(0, cause_end));
  if (cause_end == rest.npos) return text;
  const size_t instruction_end = std::min(rest.find('\n', cause_end + 1), rest.size());
  return text.append("\n  ")
      .append(spirv::validation::printable(place.text))
      .append(rest.substr(instruction_end));
}

}  // namespace whittle::api
