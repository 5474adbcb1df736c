#include "sil/text/instruction_syntax.h"

#include <algorithm>
#include <charconv>

#include "sil/ir/module.h"
#include "sil/ir/scan.h"

namespace whittle::sil {
namespace {

constexpr size_t kMaxTypeDepth = 200;

bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n'; }

bool is_control(char c) { return static_cast<unsigned char>(c) < ' '; }

/// Whether the instruction's type is followed by a list of elements in parentheses.
bool lists_elements(Op op) { return op == Op::struct_ || op == Op::tuple || op == Op::object; }

/// Whether the text after a space goes on with the instruction rather than with a type.
bool follows_type(std::string_view rest, Op op) {
  // A type that a macro declares has a mangled name.
  if (rest.size() > 2 && rest.starts_with("$s") && is_digit(rest[2])) return false;
  if (rest.empty() || std::string_view("%*:[$!").find(rest.front()) != npos) return true;
  if (rest.front() == '(') return lists_elements(op);
  const std::string_view word = name_at(rest, 0);
  if (word == "for") return op == Op::type_value;
  static constexpr std::string_view kWords[] = {"to",
                                                "in",
                                                "on",
                                                "of",
                                                "as",
                                                "from",
                                                "with",
                                                "into",
                                                "depends_on",
                                                "withoutEscaping",
                                                "with_derivative",
                                                "with_transpose"};
  return std::ranges::find(kWords, word) != std::end(kWords);
}

/// The length of the type that the text starts with, or npos if something in it is not closed.
size_t type_size(std::string_view text, Op op, bool is_in_list) {
  const auto ends_at = [&](size_t space) {
    const std::string_view after = trim(text.substr(space));
    const std::string_view before = trim(text.substr(0, space));
    // `@owned [Int]`, as people write it.
    if (after.starts_with('[') && before.find('@', before.find_last_of(" )") + 1) != npos) {
      return false;
    }
    const bool opens_result = before.ends_with("->");
    // Inside the list of a `struct` or a `tuple`, a parenthesis opens a function's parameters.
    const bool opens_parameters = is_in_list && after.starts_with('(');
    return !opens_result && !opens_parameters && follows_type(after, op);
  };
  size_t end = 0;
  while (end < text.size()) {
    const char c = text[end];
    if (c == ',' || c == ';' || is_closer_at(text, end) || (is_space(c) && ends_at(end))) break;
    // Only an attribute such as `@opened(…)` has parentheses of its own there.
    const bool opens_elements = c == '(' && lists_elements(op) && !is_in_list &&
                                trim(text.substr(0, end)) != "$" && !text.starts_with("$@");
    if (opens_elements) break;
    if (c == '`') {
      end = skip_quoted(text, end);
    } else {
      end = is_opener(c) ? skip_group(text, end) : end + 1;
    }
  }
  return end;
}

/// Why the text could not stand as a type in an instruction; empty if it can.
std::string fault_in_type(std::string_view text) {
  constexpr std::string_view kOpeners = "([{<";
  constexpr std::string_view kClosers = ")]}>";
  constexpr const char* kMismatch = "the brackets of this type do not match";
  if (text.empty() || text == "*" || text.starts_with("**") || text.ends_with("->")) {
    return "expected a type";
  }
  std::string closers;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (is_name_char(c)) continue;
    if (is_control(c) && !is_space(c)) return "a control character stands in this type";
    if (is_quote(c)) {
      const size_t end = text.find(c, at + 1);
      const auto is_odd = [](char inner) { return is_control(inner) || inner == '\\'; };
      if (end == npos || (c == '"' && closers.empty()) ||
          std::ranges::any_of(text.substr(at, end - at), is_odd)) {
        return "a stray quote stands in this type";
      }
      at = end;
    } else if (is_opener(c)) {
      closers += kClosers[kOpeners.find(c)];
      if (closers.size() > kMaxTypeDepth) {
        return "a type nests more than " + std::to_string(kMaxTypeDepth) + " deep";
      }
    } else if (is_closer_at(text, at)) {
      if (!closers.ends_with(c)) return kMismatch;
      closers.pop_back();
    }
  }
  if (!closers.empty()) return kMismatch;
  return type_size(text, Op::function_ref, false) == text.size() ? "" : "text follows this type";
}

bool is_wildcard(char c) { return c == '*' || c == '+' || c == '&'; }

bool wildcard_takes(char wildcard, char found) {
  if (found == kSuccessorHole) return wildcard == '&';
  return wildcard != '*' || (found != kOperandHole && found != kTypedOperandHole);
}

/// The length of the integer that the text starts with, in any base.
size_t number_size(std::string_view text) {
  const size_t sign = text.starts_with('-') ? 1 : 0;
  const std::string_view digits = name_at(text, sign);
  return !digits.empty() && is_digit(digits.front()) ? sign + digits.size() : 0;
}

/// Matches a form of opcodes.def.
bool matches(std::string_view form, std::string_view syntax) {
  const auto same = [](char expected, char found) {
    if (expected == '%') return found == kOperandHole || found == kTypedOperandHole;
    if (expected == '$') return found == kTypeHole;
    return expected == '^' ? found == kSuccessorHole : expected == found;
  };
  size_t in_form = 0;
  size_t star = npos;
  size_t resume = 0;
  for (size_t at = 0; at < syntax.size();) {
    if (syntax[at] == ' ') {
      ++at;
    } else if (in_form < form.size() && is_wildcard(form[in_form])) {
      star = ++in_form;
      resume = at;
    } else if (in_form < form.size() && form[in_form] == '0') {
      return number_size(syntax.substr(at)) == syntax.size() - at;
    } else if (in_form < form.size() && same(form[in_form], syntax[at])) {
      ++in_form;
      ++at;
    } else if (star != npos && wildcard_takes(form[star - 1], syntax[resume])) {
      in_form = star;
      at = ++resume;
    } else {
      return false;
    }
  }
  return std::ranges::all_of(form.substr(in_form), is_wildcard);
}

std::string describe_form(const OpInfo& op) {
  std::string text(op.name);
  for (const char c : op.form) {
    const bool continues_word = is_name_char(c) && c != '$' && is_name_char(text.back());
    const bool after_hole = text.ends_with("value") || text.ends_with("Type") || text == op.name;
    if (c != ',' && c != ')' && (!continues_word || after_hole)) text += ' ';
    switch (c) {
      case '%': text += "%value"; break;
      case '$': text += "$Type"; break;
      case '^': text += "label"; break;
      case '0': text += "number"; break;
      case '*':
      case '+':
      case '&': text += "..."; break;
      default: text += c;
    }
  }
  return text;
}

bool is_store_like(Op op) {
  return op == Op::store || op == Op::copy_addr || op == Op::explicit_copy_addr ||
         op == Op::store_weak || op == Op::store_unowned || op == Op::assign;
}

class Reader {
 public:
  Reader(std::string_view text, TypeTable& types, InstructionSyntax& into)
      : rest_(trim(text)), types_(types), out_(into) {}

  void read() {
    // It would be taken for a hole in the instruction's syntax.
    const auto is_hole = [](char c) { return c >= kOperandHole && c <= kSuccessorHole; };
    if (const auto hole = std::ranges::find_if(rest_, is_hole); hole != rest_.end()) {
      throw SyntaxError(&*hole, "a control character stands in this instruction");
    }
    read_results();
    out_.op_name = name_at(rest_, 0);
    if (out_.op_name.empty() || is_digit(rest_.front())) fail("expected an instruction");
    out_.op = find_op(out_.op_name);
    if (!out_.op) return;
    op_ = *out_.op;
    consume(rest_, out_.op_name);
    while (read_attribute()) {
    }
    while (!rest_.empty()) read_piece();
    if (depth_ != 0) fail("a bracket is not closed");
    while (out_.syntax.ends_with(' ')) out_.syntax.pop_back();
    if (!matches(info(op_).form, out_.syntax)) {
      throw SyntaxError(out_.op_name.data(), "expected '" + describe_form(info(op_)) + "'");
    }
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { throw SyntaxError(rest_.data(), cause); }

  std::string_view take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_value_name() {
    const std::string_view name = value_name_at(rest_);
    if (name.empty()) fail("expected a value name");
    return take(name.size());
  }

  void read_results() {
    const bool is_list = consume(rest_, "(");
    if (!is_list && !rest_.starts_with('%')) return;
    if (!is_list || !rest_.starts_with(')')) {
      do {
        out_.results.push_back(take_value_name());
        rest_ = trim(rest_);
      } while (is_list && consume(rest_, ","));
    }
    if (is_list && !consume(rest_, ")")) fail("expected ')' after the results");
    if (!consume(rest_, "=")) fail("expected '=' after the result");
  }

  bool read_attribute() {
    if (!rest_.starts_with('[')) return false;
    const size_t end = skip_group(rest_, 0);
    if (end == npos) fail("expected ']'");
    // Tail allocations hold types and operands, and so belong to the syntax.
    if (rest_.substr(0, end).find_first_of("%$") != npos) return false;
    out_.attributes.push_back(trim(take_group(rest_)));
    return true;
  }

  void read_piece() {
    const char c = rest_.front();
    if (is_space(c)) {
      take(1);
      if (!out_.syntax.empty() && !out_.syntax.ends_with(' ')) out_.syntax += ' ';
    } else if (c == '%' && !rest_.starts_with("%$")) {
      read_operand(take_value_name());
    } else if (c == '$') {
      out_.types.push_back(take_type());
      out_.syntax.push_back(kTypeHole);
    } else if (is_quote(c)) {
      const size_t end = skip_quoted(rest_, 0);
      if (end == npos) fail(c == '"' ? "a string is not closed" : "a backtick is not closed");
      out_.syntax += take(end);
    } else if (c == '@' || c == '#' || c == '.' || c == '%') {
      out_.syntax += take(1 + name_at(rest_, 1).size());
    } else if (is_name_char(c)) {
      read_word();
    } else if (c == ',' && depth_ == 0) {
      read_comma();
    } else if (c != '[' || !is_store_like(op_) || !read_attribute()) {
      read_punctuation();
    }
  }

  void read_punctuation() {
    if (is_control(rest_.front())) fail("unexpected control character");
    if (is_opener(rest_.front())) ++depth_;
    if (is_closer_at(rest_, 0) && --depth_ < 0) fail("unexpected closing bracket");
    out_.syntax += take(rest_.starts_with("->") ? 2 : 1);
  }

  void read_word() {
    const std::string_view word = take(name_at(rest_, 0).size());
    if (word == "undef" && !is_tuple_label_here()) {
      read_operand(word);
    } else if (is_label_here()) {
      out_.successors.push_back({word, out_.operands.size()});
      out_.syntax.push_back(kSuccessorHole);
    } else {
      out_.syntax += word;
    }
  }

  /// Whether the word just taken labels an element, as in `apply %0<(undef: Int, Int)>`.
  bool is_tuple_label_here() const {
    std::string_view after = trim(rest_);
    return depth_ > 0 && consume(after, ":") && !after.starts_with('$');
  }

  /// Whether the word just taken is a successor: the last word of a terminator's later items.
  bool is_label_here() const {
    if (!is_terminator(op_) || depth_ != 0) return false;
    if (op_ == Op::br || op_ == Op::cond_br) return !out_.syntax.ends_with('!');
    const std::string_view after = trim(rest_);
    return seen_comma_ && !out_.syntax.ends_with('!') &&
           (after.empty() || after.front() == ',' || rest_.starts_with(" !"));
  }

  void read_comma() {
    const std::string_view from_comma = rest_;
    std::string_view after = trim(rest_.substr(1));
    const std::string_view word = name_at(after, 0);
    if (word == "forwarding") {
      consume(after, word);
      consume(after, ":");
      out_.forwarding = find_ownership(take_attribute(after));
      if (!out_.forwarding) fail("expected an ownership after 'forwarding:'");
      rest_ = after;
    } else if ((word == "loc" && !is_variable_location(after)) || word == "scope") {
      out_.debug_suffix = from_comma;
      if (word == "loc") read_location(after);
      take(rest_.size());
    } else {
      seen_comma_ = true;
      out_.syntax += take(1);
    }
  }

  /// A variable's own `loc` comes before its `type` or `expr`, and is only text to us.
  static bool is_variable_location(std::string_view text) {
    return find_outside(text, ", type ") != npos || find_outside(text, ", expr ") != npos;
  }

  void read_location(std::string_view text) {
    const size_t open = text.find('"');
    const size_t end = open == npos ? npos : skip_quoted(text, open);
    if (end == npos) fail("expected a file name after 'loc'");
    out_.location.file = text.substr(open + 1, end - open - 2);
    text.remove_prefix(end);
    for (uint32_t* number : {&out_.location.line, &out_.location.column}) {
      if (!consume(text, ":")) fail("expected ':line:column' after the file name");
      const auto [next, error] = std::from_chars(text.data(), text.data() + text.size(), *number);
      if (error != std::errc()) fail("expected ':line:column' after the file name");
      text.remove_prefix(next - text.data());
    }
  }

  void read_operand(std::string_view name) {
    out_.operands.push_back({name, {}});
    std::string_view after = trim(rest_);
    if (!consume(after, ":") || !after.starts_with('$') || colon_gives_result_type(name)) {
      out_.syntax.push_back(kOperandHole);
      return;
    }
    rest_ = after;
    out_.operands.back().type = take_type();
    if (!requires_operand_types()) {
      out_.syntax.push_back(kTypedOperandHole);
      return;
    }
    out_.syntax.append({kOperandHole, ' ', ':', ' ', kTypeHole});
    out_.types.push_back(out_.operands.back().type);
  }

  bool colon_gives_result_type(std::string_view name) const {
    const bool is_select = op_ == Op::select_enum || op_ == Op::select_enum_addr;
    if (is_select) return out_.operands.size() > 1;
    // Without operand types, `init_existential_ref %0 : $C, $P` spells only the formal type.
    if (op_ != Op::init_existential_ref || name == "undef") return false;
    return find_outside(rest_, ": $", rest_.find('$')) == npos;
  }

  bool requires_operand_types() const {
    return op_ == Op::witness_method || op_ == Op::pack_element_get ||
           op_ == Op::pack_element_set || op_ == Op::tuple_pack_element_addr ||
           op_ == Op::tuple_pack_extract;
  }

  Type take_type() {
    const size_t size = type_size(rest_, op_, depth_ > 0);
    if (size == npos) fail("a bracket or backtick in this type is not closed");
    return read_type(take(size), types_);
  }

  std::string_view rest_;
  TypeTable& types_;
  InstructionSyntax& out_;
  Op op_ = Op::unreachable;
  int depth_ = 0;
  bool seen_comma_ = false;
};

}  // namespace

void read_instruction(std::string_view text, TypeTable& types, InstructionSyntax& into) {
  into.results.clear();
  into.attributes.clear();
  into.syntax.clear();
  into.operands.clear();
  into.types.clear();
  into.successors.clear();
  into.forwarding.reset();
  into.location = {};
  into.debug_suffix = {};
  Reader(text, types, into).read();
}

Instruction* new_instruction(const InstructionSyntax& syntax, Function& function) {
  Instruction* instruction = function.new_instruction(*syntax.op);
  instruction->attributes = syntax.attributes;
  instruction->syntax = function.module().save(syntax.syntax);
  instruction->types = syntax.types;
  instruction->forwarding = syntax.forwarding;
  instruction->location = syntax.location;
  instruction->debug_suffix = syntax.debug_suffix;
  if (instruction->is_apply()) {
    if (!syntax.types.back().function()) {
      throw SyntaxError(syntax.op_name.data(), "the callee's type is not a function type");
    }
    const size_t passed = syntax.operands.size() - 1;
    const size_t expected = instruction->callee_type().arguments.size();
    if (instruction->is(Op::partial_apply) ? passed > expected : passed != expected) {
      throw SyntaxError(syntax.op_name.data(), "the callee takes " + std::to_string(expected) +
                                                   " arguments, not " + std::to_string(passed));
    }
  }
  return instruction;
}

std::optional<size_t> result_count(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::destructure_struct:
    case Op::destructure_tuple: return std::nullopt;
    case Op::begin_cow_mutation: return 2;
    case Op::begin_apply: {
      const FunctionType& callee = instruction.callee_type();
      return callee.yields.size() + (callee.has("@yield_once_2") ? 2 : 1);
    }
    default: return info(instruction.op).type == TypeRule::Nothing ? 0 : 1;
  }
}

Type read_type(std::string_view text, TypeTable& types) {
  text = trim(text);
  const char* start = text.data();
  if (!consume(text, "$")) throw SyntaxError(start, "expected a type");
  if (const std::string fault = fault_in_type(text); !fault.empty())
    throw SyntaxError(start, fault);
  const bool has_odd_spacing =
      text.find('\t') != npos || text.find('\n') != npos || text.find("  ") != npos;
  if (!has_odd_spacing) return types.get(text);
  std::string plain;
  for (const char c : text) {
    if (!is_space(c) || !plain.ends_with(' ')) plain += is_space(c) ? ' ' : c;
  }
  return types.get(plain);
}

bool can_be_spelled(Type type) { return fault_in_type(type.text()).empty(); }

bool takes_location(Op op) {
  return op != Op::borrowed && op != Op::type_value && op != Op::float_literal &&
         info(op).name.find("pack") == npos;
}

std::string_view value_name_at(std::string_view text) {
  const std::string_view name = name_at(text, 1);
  const bool is_value = text.starts_with('%') && !name.empty() && !name.starts_with('$');
  return text.substr(0, is_value ? 1 + name.size() : 0);
}

std::optional<Ownership> find_ownership(std::string_view attribute) {
  if (!consume(attribute, "@")) return std::nullopt;
  for (const Ownership ownership :
       {Ownership::None, Ownership::Unowned, Ownership::Guaranteed, Ownership::Owned}) {
    if (attribute == to_string(ownership)) return ownership;
  }
  return std::nullopt;
}

}  // namespace whittle::sil
