#include "sil/text/body_parser.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include "sil/ir/control_flow.h"
#include "sil/ir/module.h"
#include "sil/ir/scan.h"
#include "sil/text/instruction_syntax.h"

namespace whittle::sil {
namespace {

std::string quote(std::string_view name) { return "'" + std::string(name) + "'"; }

/// Whether an instruction would lose its meaning if its lines were printed as one.
bool needs_its_line_ends(std::string_view code) {
  if (code.find('\n') == npos) return false;
  for (size_t at = 0; at < code.size();) {
    const size_t end = is_quote(code[at]) ? skip_quoted(code, at) : at + 1;
    const bool splits_string = is_quote(code[at]) && code.find('\n', at) < end;
    if (splits_string || code.substr(at).starts_with("//")) return true;
    at = end;
  }
  return false;
}

class BodyParser {
 public:
  BodyParser(Lines& lines, Function& function)
      : lines_(lines), function_(function), types_(function.module().types) {}

  void parse() {
    const char* header = lines_.code().data();
    while (true) {
      if (!lines_.advance() || lines_.code().starts_with("sil ")) {
        throw SyntaxError(header, "this function has no closing '}'");
      }
      if (lines_.code().starts_with('}')) break;
      if (!lines_.code().empty() && function_.opaque_reason.empty()) parse_line();
    }
    if (!function_.opaque_reason.empty()) {
      function_.clear_body();
    } else if (block_) {
      require_terminator(lines_.code().data());
      resolve_names();
      remove_unreachable_blocks(function_);
    }
  }

 private:
  struct PendingOperand {
    Use use;
    InstructionSyntax::Operand syntax;
  };
  struct PendingSuccessor {
    Instruction* terminator;
    std::string_view label;
  };

  void parse_line() {
    if (!block_ && lines_.code().starts_with('[')) {
      function_.effects.push_back(lines_.code());
      return;
    }
    const uint32_t line = lines_.number();
    const uint32_t column = lines_.column();
    const bool is_complete = lines_.join_continuations();
    const std::string_view code = lines_.code();
    if (needs_its_line_ends(code)) {
      function_.opaque_reason =
          "line " + std::to_string(line) + " goes on after a comment or inside a string";
      return;
    }
    if (code.ends_with(':') && is_name_char(code.front())) {
      parse_block_header(code);
      block_->line = line;
      return;
    }
    read_instruction(code, types_, syntax_);
    if (!syntax_.op) {
      function_.opaque_reason =
          "line " + std::to_string(line) + " has the unknown instruction " + quote(syntax_.op_name);
      return;
    }
    if (!is_complete) throw SyntaxError(code.data(), "this instruction is not complete");
    // An entry block without arguments needs no label.
    if (!block_ && function_.signature().arguments.empty()) {
      block_ = function_.add_block();
      block_->line = line;
    }
    if (!block_ || (block_->terminator() && block_->terminator()->is_terminator())) {
      throw SyntaxError(code.data(), "expected a block label");
    }
    add_instruction(line, column);
  }

  void require_terminator(const char* where) const {
    if (!block_->terminator() || !block_->terminator()->is_terminator()) {
      throw SyntaxError(
          where, (block_->name.empty() ? "the entry block" : "block " + quote(block_->name)) +
                     " has no terminator");
    }
  }

  void parse_block_header(std::string_view code) {
    if (block_) require_terminator(code.data());
    block_ = function_.add_block();
    block_->name = name_at(code, 0);
    if (!blocks_.emplace(block_->name, block_).second) {
      throw SyntaxError(code.data(), "block " + quote(block_->name) + " is defined twice");
    }
    consume(code, block_->name);
    if (code.starts_with('(')) {
      if (skip_group(code, 0) == npos) throw SyntaxError(code.data(), "expected ')'");
      for (const std::string_view item : split_list(take_group(code))) parse_argument(item);
    }
    if (code != ":") throw SyntaxError(code.data(), "expected ':' after the block label");
    const size_t expected = function_.signature().arguments.size();
    if (block_->is_entry() && block_->arguments().size() != expected) {
      throw SyntaxError(block_->name.data(),
                        "the function's type has " + std::to_string(expected) + " arguments");
    }
  }

  void parse_argument(std::string_view text) {
    const std::string_view name = value_name_at(text);
    if (name.empty()) throw SyntaxError(text.data(), "expected '%name'");
    consume(text, name);
    if (!consume(text, ":")) throw SyntaxError(text.data(), "expected ':' and a type");
    Value* argument = block_->add_argument({}, Ownership::None);
    std::string flags;
    while (text.starts_with('@')) {
      const std::string_view attribute = take_attribute(text);
      if (const auto ownership = find_ownership(attribute)) {
        argument->ownership = *ownership;
      } else if (attribute == "@reborrow") {
        argument->is_reborrow = true;
        argument->ownership = Ownership::Guaranteed;
      } else {
        flags.append(attribute) += ' ';
      }
    }
    if (!flags.empty()) argument->flags = function_.module().save(flags);
    argument->type = read_type(text, types_);
    define(name, argument);
  }

  void define(std::string_view name, Value* value) {
    value->name = name.substr(1);
    if (!values_.emplace(name, value).second) {
      throw SyntaxError(name.data(), "value " + quote(name) + " is defined twice");
    }
  }

  void check_cases() const {
    const std::string holes = {kOperandHole, kTypedOperandHole, kTypeHole, kSuccessorHole};
    const std::vector<std::string_view> items = split_list(syntax_.syntax);
    for (size_t index = 0; index < items.size(); ++index) {
      const std::string_view item = items[index];
      const bool has_only_label =
          item.ends_with(kSuccessorHole) && item.find_first_of(holes) == item.size() - 1;
      const bool is_case = has_only_label && item.starts_with("case #") &&
                           trim(item.substr(0, item.size() - 1)).ends_with(':');
      const bool is_default =
          index + 1 == items.size() && item == std::string("default ") + char{kSuccessorHole};
      if (index == 0 ? item.size() != 1 : !is_case && !is_default) {
        throw SyntaxError(syntax_.op_name.data(),
                          "expected 'case #Enum.name!enumelt: label' or 'default label'");
      }
    }
  }

  void add_instruction(uint32_t line, uint32_t column) {
    if (syntax_.op == Op::switch_enum || syntax_.op == Op::switch_enum_addr) check_cases();
    Instruction* instruction = new_instruction(syntax_, function_);
    instruction->line = line;
    instruction->column = column;
    instruction->move_to(block_, nullptr);

    const size_t count = result_count(*instruction).value_or(syntax_.results.size());
    if (!syntax_.results.empty() && syntax_.results.size() != count) {
      throw SyntaxError(syntax_.results.front().data(),
                        quote(syntax_.op_name) + " has " + std::to_string(count) + " results here");
    }
    for (size_t index = 0; index < count; ++index) {
      Value* result = instruction->add_result();
      if (!syntax_.results.empty()) define(syntax_.results[index], result);
    }
    if (instruction->is(Op::cond_br) && syntax_.operands.size() > 1) {
      add_branches_for_arguments(instruction);
      return;
    }
    for (const auto& operand : syntax_.operands) add_operand(instruction, operand);
    for (const auto& successor : syntax_.successors) {
      successors_.push_back({instruction, successor.label});
    }
  }

  /// Gives each edge of a `cond_br` a block with a `br`, so that only `br` fills phis.
  void add_branches_for_arguments(Instruction* branch) {
    branch->syntax = function_.module().save(
        std::string{kOperandHole, ',', ' ', kSuccessorHole, ',', ' ', kSuccessorHole});
    add_operand(branch, syntax_.operands.front());
    const size_t middle = syntax_.successors.back().operands_before;
    for (const bool is_true_edge : {true, false}) {
      Block* edge = function_.add_block();
      branch->add_successor(edge);
      Instruction* jump = function_.new_instruction(Op::br);
      jump->line = edge->line = branch->line;
      jump->column = branch->column;
      jump->move_to(edge, nullptr);
      const size_t end = is_true_edge ? middle : syntax_.operands.size();
      for (size_t index = is_true_edge ? 1 : middle; index < end; ++index) {
        add_operand(jump, syntax_.operands[index]);
      }
      successors_.push_back({jump, syntax_.successors[is_true_edge ? 0 : 1].label});
    }
  }

  static void spell_type(Value* value, Type type) {
    if (!type || value->type_is_exact) return;
    value->type = type;
    value->type_is_exact = true;
  }

  void add_operand(Instruction* instruction, const InstructionSyntax::Operand& operand) {
    if (const auto found = values_.find(operand.name); found != values_.end()) {
      spell_type(found->second, operand.type);
      instruction->add_operand(found->second);
      return;
    }
    if (operand.name != "undef") {
      const auto index = static_cast<uint32_t>(instruction->operands().size());
      forward_references_.push_back({{instruction, index}, operand});
    }
    instruction->add_operand(function_.undef(operand.type));
  }

  void resolve_names() {
    for (const auto& [use, operand] : forward_references_) {
      const auto found = values_.find(operand.name);
      if (found == values_.end()) {
        throw SyntaxError(operand.name.data(), "value " + quote(operand.name) + " is not defined");
      }
      spell_type(found->second, operand.type);
      use.user->set_operand(use.index, found->second);
    }
    for (const auto& [terminator, label] : successors_) {
      const auto found = blocks_.find(label);
      if (found == blocks_.end()) {
        throw SyntaxError(label.data(), "block " + quote(label) + " is not defined");
      }
      check_edge(*terminator, *found->second, label);
      terminator->add_successor(found->second);
    }
  }

  void check_edge(const Instruction& terminator, const Block& target,
                  std::string_view label) const {
    if (target.is_entry()) throw SyntaxError(label.data(), "a branch to the entry block");
    const size_t count = target.arguments().size();
    bool fits = count == 0;
    switch (terminator.op) {
      case Op::br: fits = count == terminator.operands().size(); break;
      case Op::try_apply:
      case Op::switch_enum:
      case Op::checked_cast_br:
      case Op::dynamic_method_br:
      case Op::await_async_continuation: fits = count <= 1; break;
      default: break;
    }
    if (!fits) {
      throw SyntaxError(label.data(),
                        "block " + quote(label) + " takes " + std::to_string(count) + " arguments");
    }
    if (terminator.is(Op::yield) &&
        terminator.operands().size() != function_.signature().yields.size()) {
      throw SyntaxError(label.data(), "the function's type yields another number of values");
    }
    if (count > 0 && !target.predecessors().empty() &&
        target.arguments().front()->is_phi() != terminator.is(Op::br)) {
      throw SyntaxError(label.data(), "block " + quote(label) + " mixes phis and results");
    }
  }

  Lines& lines_;
  Function& function_;
  TypeTable& types_;
  Block* block_ = nullptr;
  InstructionSyntax syntax_;
  boost::unordered_flat_map<std::string_view, Value*> values_;
  boost::unordered_flat_map<std::string_view, Block*> blocks_;
  std::vector<PendingOperand> forward_references_;
  std::vector<PendingSuccessor> successors_;
};

}  // namespace

void parse_body(Lines& lines, Function& function) { BodyParser(lines, function).parse(); }

}  // namespace whittle::sil
