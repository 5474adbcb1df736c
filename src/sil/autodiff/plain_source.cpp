#include "sil/autodiff/plain_source.h"

#include <algorithm>
#include <vector>

#include "sil/ir/scan.h"

namespace whittle::sil::autodiff {
namespace {

/// Finds the code among a file's comments and string literals, and edits it in place.
class SourceEditor {
 public:
  explicit SourceEditor(std::string_view source) : text_(source) {}

  PlainSource run() {
    while (at_ < text_.size()) {
      if (!literals_.empty() && literals_.back().open_parentheses == 0) {
        read_literal();
      } else {
        read_code();
      }
    }
    return {std::move(text_), std::move(imports_)};
  }

 private:
  struct Literal {
    std::string end;              ///< Such as `"` or `"""#`.
    std::string escape;           ///< Such as `\` or `\#`.
    size_t open_parentheses = 0;  ///< Above zero in an interpolation.
  };

  std::string_view rest() const { return std::string_view(text_).substr(at_); }

  bool accept(std::string_view token) {
    if (!rest().starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  void read_literal() {
    Literal& literal = literals_.back();
    // A quote in a regular expression opens no string, and spoils only its own line.
    const bool is_cut_off = text_[at_] == '\n' && !literal.end.starts_with(R"(""")");
    if (is_cut_off || accept(literal.end)) {
      literals_.pop_back();
    } else if (accept(literal.escape) && accept("(")) {
      literal.open_parentheses = 1;
    } else {
      ++at_;
    }
  }

  bool accept_literal_start() {
    const size_t quote = rest().find_first_not_of('#');
    if (quote == npos || rest()[quote] != '"') return false;
    const std::string hashes(quote, '#');
    at_ += quote;
    const bool has_lines = rest().starts_with("\"\"\"\n") || rest().starts_with("\"\"\"\r");
    const std::string quotes(has_lines ? 3 : 1, '"');
    at_ += quotes.size();
    literals_.push_back({.end = quotes + hashes, .escape = '\\' + hashes});
    return true;
  }

  bool accept_comment() {
    if (accept("//")) {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      return true;
    }
    if (!accept("/*")) return false;
    for (size_t depth = 1; depth > 0 && at_ < text_.size();) {
      if (accept("/*")) {
        ++depth;
      } else if (accept("*/")) {
        --depth;
      } else {
        ++at_;
      }
    }
    return true;
  }

  void read_code() {
    if (accept_comment()) return;
    if (accept_literal_start()) {
      previous_ = "\"";
      return;
    }
    const size_t start = at_;
    accept("@");
    at_ = std::max(at_ + name_at(text_, at_).size(), start + 1);
    const std::string token = text_.substr(start, at_ - start);
    if (token == "@differentiable") {
      at_ += arguments_size();
      blank_from(start);
    } else if (token == "@noDerivative" && is_in_parameter_list()) {
      blank_from(start);
    } else if (token == "differentiableMap" || token == "differentiableReduce") {
      text_[start] = 'D';
    } else if (token == "(" && !literals_.empty()) {
      ++literals_.back().open_parentheses;
    } else if (token == ")" && !literals_.empty()) {
      --literals_.back().open_parentheses;
    }
    if (token.find_first_not_of(" \t\r\n") == npos) return;
    // A byte order mark counts as part of the first name.
    if (previous_ == "import" || previous_ == "\xEF\xBB\xBFimport") imports_.insert(token);
    previous_ = token;
  }

  /// No declaration follows one of these.
  bool is_in_parameter_list() const {
    return previous_ == "(" || previous_ == "," || previous_ == ":" || previous_ == "inout";
  }

  /// Of `(reverse, wrt: x)`. The parentheses after a bare attribute may be a function type's.
  size_t arguments_size() const {
    const size_t open = rest().find_first_not_of(' ');
    if (open == npos || rest()[open] != '(') return 0;
    const std::string_view first = name_at(trim(rest().substr(open + 1)), 0);
    if (first != "reverse" && first != "wrt" && first != "where" && first != "_forward" &&
        first != "_linear")
      return 0;
    const size_t end = skip_group(rest(), open);
    return end == npos ? 0 : end;
  }

  void blank_from(size_t start) {
    for (size_t index = start; index < at_; ++index) {
      if (text_[index] != '\n' && text_[index] != '\r') text_[index] = ' ';
    }
  }

  std::string text_;
  std::set<std::string> imports_;
  size_t at_ = 0;
  std::string previous_;           ///< The last token of code.
  std::vector<Literal> literals_;  ///< Those that enclose the place, outermost first.
};

}  // namespace

PlainSource plain_source(std::string_view source) { return SourceEditor(source).run(); }

}  // namespace whittle::sil::autodiff
