#include "sil/ir/symbols.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "sil/ir/scan.h"

namespace whittle::sil {
namespace {

/// The standard structs and enums that are mangled as `S` and these letters.
constexpr std::pair<std::string_view, std::string_view> kAbbreviatedTypes[] = {
    {"a", "Array"},
    {"b", "Bool"},
    {"D", "Dictionary"},
    {"d", "Double"},
    {"f", "Float"},
    {"h", "Set"},
    {"I", "DefaultIndices"},
    {"i", "Int"},
    {"J", "Character"},
    {"N", "ClosedRange"},
    {"n", "Range"},
    {"O", "ObjectIdentifier"},
    {"P", "UnsafePointer"},
    {"p", "UnsafeMutablePointer"},
    {"q", "Optional"},
    {"R", "UnsafeBufferPointer"},
    {"r", "UnsafeMutableBufferPointer"},
    {"S", "String"},
    {"s", "Substring"},
    {"u", "UInt"},
    {"V", "UnsafeRawPointer"},
    {"v", "UnsafeMutableRawPointer"},
    {"W", "UnsafeRawBufferPointer"},
    {"w", "UnsafeMutableRawBufferPointer"},
    {"cC", "CheckedContinuation"},
    {"cc", "UnsafeContinuation"},
    {"cE", "CancellationError"},
    {"ce", "UnownedSerialExecutor"},
    {"cG", "TaskGroup"},
    {"cg", "ThrowingTaskGroup"},
    {"cJ", "UnownedJob"},
    {"cM", "MainActor"},
    {"cP", "TaskPriority"},
    {"cS", "AsyncStream"},
    {"cs", "AsyncThrowingStream"},
    {"cT", "Task"},
    {"ct", "UnsafeCurrentTask"},
};

constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_small_letter(char c) { return c >= 'a' && c <= 'z'; }

/// Manglings are postfix: `3Lib4NodeC` is a module, a name, and the operator that makes a class.
struct Piece {
  enum class Kind : uint8_t { Identifier, Abbreviation, BackReference, Operator };

  Kind kind;
  std::string text;  ///< Of a back reference, the letter of what it refers to last.

  bool is_operator(std::string_view letters) const {
    return kind == Kind::Operator && letters.find(text) != npos;
  }
  bool is_clang_module() const { return kind == Kind::Abbreviation && text == "o"; }
};

class SymbolSplitter {
 public:
  explicit SymbolSplitter(std::string_view symbol) : rest_(symbol) {}

  std::vector<Piece> split() {
    if (!consume(rest_, "$s")) return {};
    while (!rest_.empty()) {
      if (is_digit(rest_.front())) {
        read_identifier();
      } else if (consume(rest_, "S")) {
        take_number();
        add(Piece::Kind::Abbreviation, take(rest_.starts_with('c') ? 2 : 1));
      } else if (consume(rest_, "A")) {
        take(rest_.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_"));
        add(Piece::Kind::BackReference, take(1));
      } else {
        read_operator();
      }
    }
    return std::move(pieces_);
  }

 private:
  void add(Piece::Kind kind, std::string_view text) {
    pieces_.push_back({kind, std::string(text)});
  }

  std::string_view take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  size_t take_number() {
    size_t number = 0;
    take(std::from_chars(rest_.data(), rest_.data() + rest_.size(), number).ptr - rest_.data());
    return number;
  }

  /// Some operators take an index such as `0_`, whose digits are not the length of a name.
  void read_operator() {
    add(Piece::Kind::Operator, take(rest_.starts_with("fA") ? 2 : 1));
    const size_t end = rest_.find_first_not_of("0123456789");
    const bool has_index = end != npos && end > 0 && rest_[end] == '_';
    if (has_index && pieces_.back().is_operator("fAqdrLUui")) take(end + 1);
  }

  /// After a leading zero, letters stand for words that the symbol has already spelled.
  void read_identifier() {
    std::string name;
    bool has_words = consume(rest_, "0");
    if (has_words && consume(rest_, "0")) has_words = false;  // Punycode, which stays encoded.
    do {
      while (has_words && !rest_.empty() &&
             (is_capital(rest_.front()) || is_small_letter(rest_.front()))) {
        const char letter = take(1).front();
        has_words = is_small_letter(letter);
        const size_t index = letter - (has_words ? 'a' : 'A');
        if (index < words_.size()) name += words_[index];
      }
      if (consume(rest_, "0")) break;
      const std::string_view spelled = take(take_number());
      if (spelled.empty()) break;
      note_words(spelled);
      name += spelled;
    } while (has_words);
    add(Piece::Kind::Identifier, name);
  }

  void note_words(std::string_view name) {
    for (size_t at = 0; at < name.size();) {
      const bool starts_word = !is_digit(name[at]) && name[at] != '_';
      const size_t end = starts_word ? end_of_word(name, at) : at + 1;
      if (end - at > 1) words_.push_back(name.substr(at, end - at));
      at = end;
    }
  }

  std::string_view rest_;
  std::vector<std::string_view> words_;
  std::vector<Piece> pieces_;
};

/// The module that the piece names, or nothing.
std::string module_named_by(const Piece& piece) {
  if (piece.is_operator("s")) return std::string(kStandardModule);
  if (piece.is_clang_module()) return std::string(kClangModule);
  return piece.kind == Piece::Kind::Identifier ? piece.text : std::string();
}

}  // namespace

bool names_local_type(std::string_view symbol) {
  for (size_t mark = symbol.find('L'); mark != npos; mark = symbol.find('L', mark + 1)) {
    const std::string_view kind =
        symbol.substr(std::min(symbol.find_first_not_of("0123456789", mark + 1), symbol.size()), 2);
    if (kind == "_V" || kind == "_O" || kind == "_C" || kind == "_P") return true;
  }
  return false;
}

size_t end_of_word(std::string_view name, size_t start) {
  size_t end = start + 1;
  while (end < name.size() && name[end] != '_' &&
         (!is_capital(name[end]) || is_capital(name[end - 1]))) {
    ++end;
  }
  return end;
}

std::vector<QualifiedName> types_in_symbol(std::string_view symbol) {
  const std::vector<Piece> pieces = SymbolSplitter(symbol).split();
  std::vector<QualifiedName> types;
  std::string later_module;
  for (size_t at = 0; at < pieces.size(); ++at) {
    const Piece& piece = pieces[at];
    for (const auto& [letters, name] : kAbbreviatedTypes) {
      if (piece.kind == Piece::Kind::Abbreviation && piece.text == letters)
        types.push_back({std::string(kStandardModule), std::string(name)});
    }
    if (at == 0 || at + 1 == pieces.size() || piece.kind != Piece::Kind::Identifier) continue;
    const Piece& context = pieces[at - 1];
    // A struct that C knows by a typedef is mangled as an alias.
    if (!pieces[at + 1].is_operator(context.is_clang_module() ? "VOCa" : "VOC")) continue;
    std::string module = module_named_by(context);
    if (context.kind == Piece::Kind::BackReference) {
      // Only the first reference is certain. Another may be to any module that came after it.
      const bool is_first = context.text == "A" && pieces.front().kind == Piece::Kind::Identifier;
      module = is_first ? pieces.front().text : later_module;
    } else if (context.kind == Piece::Kind::Identifier && at > 1) {
      later_module = module;
    }
    if (!module.empty()) types.push_back({std::move(module), piece.text});
  }
  return types;
}

std::string defining_module(std::string_view symbol) {
  const std::vector<Piece> pieces = SymbolSplitter(symbol).split();
  if (pieces.empty()) return {};
  std::string module = module_named_by(pieces.front());
  if (module.empty()) module = kStandardModule;
  for (auto next = pieces.begin() + 1;;) {
    while (pieces.end() - next > 1 && next->kind == Piece::Kind::Identifier &&
           next[1].is_operator("VOCPa")) {
      next += 2;
    }
    // An extension follows its type as a module and `E`, with any generic signature between them.
    const auto mark =
        std::find_if(next, pieces.end(), [](const Piece& piece) { return piece.is_operator("E"); });
    if (mark == pieces.end() || (mark != next + 1 && !mark[-1].is_operator("l"))) return module;
    if (std::string named = module_named_by(*next); !named.empty()) {
      module = std::move(named);
    } else if (next->kind == Piece::Kind::BackReference && module == kStandardModule) {
      // The standard library has a letter of its own. This module has the name of an earlier piece.
      const auto first = std::ranges::find(pieces, Piece::Kind::Identifier, &Piece::kind);
      module = next->text == "A" && first != pieces.end() ? first->text : "";
    }
    next = mark + 1;
  }
}

}  // namespace whittle::sil
