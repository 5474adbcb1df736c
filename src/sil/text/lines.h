#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace whittle::sil {

/// Walks through SIL text by lines.
class Lines {
 public:
  explicit Lines(std::string_view text) : text_(text) {}

  /// Moves to the next line; false at the end of the text.
  bool advance();
  /// Takes the following lines into this one while a parenthesis is open, or the line break stands
  /// at punctuation that cannot end or start an instruction. False if the text stops before that
  /// ends.
  bool join_continuations();

  /// The line without its comment and its outer spaces.
  std::string_view code() const { return code_; }
  /// The whole line, without its newline.
  std::string_view raw() const { return text_.substr(start_, end_ - start_); }
  /// How many more parentheses the line opens than it closes.
  int open_parentheses() const { return open_parentheses_; }
  bool is_in_block_comment() const { return in_block_comment_; }
  uint32_t number() const { return number_; }
  uint32_t column() const { return static_cast<uint32_t>(code_.data() - raw().data()) + 1; }

 private:
  bool breaks_at_punctuation() const;

  std::string_view text_;
  std::string_view code_;
  size_t start_ = 0;
  size_t end_ = 0;
  uint32_t number_ = 0;
  int open_parentheses_ = 0;
  bool in_block_comment_ = false;
};

/// The text with spaces in place of its `/* … */` comments, so that all else keeps its place.
/// One that is not closed stays.
std::string without_block_comments(std::string_view text);

}  // namespace whittle::sil
