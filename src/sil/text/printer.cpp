#include "sil/text/printer.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "sil/ir/control_flow.h"
#include "sil/ir/scan.h"
#include "sil/text/instruction_syntax.h"

namespace whittle::sil {
namespace {

/// Numbers for the nameless, which start past those that the input used.
class FreshNumbers {
 public:
  void avoid(std::string_view digits) {
    uint32_t number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    next_ = std::max<uint64_t>(next_, uint64_t{number} + 1);
  }

  uint64_t of(uint32_t id) {
    if (id >= numbers_.size()) numbers_.resize(id + 1, kUnassigned);
    if (numbers_[id] == kUnassigned) numbers_[id] = next_++;
    return numbers_[id];
  }

 private:
  static constexpr uint64_t kUnassigned = ~uint64_t{0};
  uint64_t next_ = 0;
  std::vector<uint64_t> numbers_;
};

/// Whether an attribute stands before the destination: `store %0 to [init] %1`.
bool qualifies_destination(const Instruction& instruction, std::string_view attribute) {
  return info(instruction.op).form == "%to%" && attribute != "take";
}

class Printer {
 public:
  Printer(std::string& out, bool is_diagnostic) : out_(out), is_diagnostic_(is_diagnostic) {}

  void print(Function& function) {
    out_ += "sil ";
    if (!function.linkage.empty()) out_.append(function.linkage) += ' ';
    for (const std::string_view attribute : function.attributes) print_attribute(attribute);
    out_.append("@").append(function.name).append(" : $").append(function.type.text());
    if (!function.has_body()) return;

    out_ += " {\n";
    for (const std::string_view effect : function.effects) out_.append(effect) += '\n';
    const auto blocks = function.control_flow().reverse_postorder();
    for (const Value* value : function.values()) {
      if (!value->name.empty()) values_.avoid(value->name);
    }
    for (const Block* block : blocks) {
      if (block->name.starts_with("bb")) blocks_.avoid(block->name.substr(2));
    }
    for (const Block* block : blocks) print(*block);
    out_.append("} // end sil function '").append(function.name) += '\'';
  }

  void print(const Instruction& instruction) {
    print_results(instruction);
    out_.append(info(instruction.op).name) += ' ';
    for (const std::string_view attribute : instruction.attributes) {
      if (!qualifies_destination(instruction, attribute)) print_attribute(attribute);
    }
    if (instruction.is(Op::br)) {
      print_branch(instruction);
    } else {
      print_syntax(instruction);
    }
    if (out_.ends_with(' ')) out_.pop_back();
    if (instruction.forwarding && instruction.function().is_ossa()) {
      out_.append(", forwarding: @").append(to_string(*instruction.forwarding));
    }
    if (!is_diagnostic_ && takes_location(instruction.op)) out_ += instruction.debug_suffix;
  }

  void print_name(const Value& value) {
    if (value.is_undef()) {
      out_ += "undef";
    } else if (!value.name.empty()) {
      out_.append("%").append(value.name);
    } else {
      out_ += is_diagnostic_ ? "%_" + std::to_string(value.id)
                             : "%" + std::to_string(values_.of(value.id));
    }
  }

 private:
  void print_attribute(std::string_view attribute) { out_.append("[").append(attribute) += "] "; }

  void print_name(const Block& block) {
    if (block.name.empty()) {
      out_ += "bb" + std::to_string(blocks_.of(block.id));
    } else {
      out_ += block.name;
    }
  }

  void print(const Block& block) {
    if (!block.is_entry()) out_ += '\n';
    print_name(block);
    for (const Value* argument : block.arguments()) {
      out_ += argument->index() == 0 ? "(" : ", ";
      print_name(*argument);
      out_.append(" : ").append(argument->flags);
      if (argument->ownership != Ownership::None && block.function().is_ossa()) {
        out_.append("@").append(argument->is_reborrow ? "reborrow"
                                                      : to_string(argument->ownership));
        out_ += ' ';
      }
      out_.append("$").append(argument->type.text());
    }
    out_ += block.arguments().empty() ? ":\n" : "):\n";
    for (const Instruction* instruction : block) {
      out_ += "  ";
      print(*instruction);
      out_ += '\n';
    }
  }

  void print_results(const Instruction& instruction) {
    const auto results = instruction.results();
    if (results.empty()) return;
    if (results.size() > 1) out_ += '(';
    for (const Value* result : results) {
      if (result->index() > 0) out_ += ", ";
      print_name(*result);
    }
    out_ += results.size() > 1 ? ") = " : " = ";
  }

  void print_operand(const Value& value, bool with_type) {
    print_name(value);
    if (with_type && value.type_is_exact) out_.append(" : $").append(value.type.text());
  }

  void print_branch(const Instruction& branch) {
    print_name(*branch.successors().front());
    const bool with_types = branch.syntax.find(kTypedOperandHole) != npos;
    const char* separator = "(";
    for (const Value* operand : branch.operands()) {
      out_ += std::exchange(separator, ", ");
      print_operand(*operand, with_types || operand->is_undef());
    }
    if (!branch.operands().empty()) out_ += ')';
  }

  void print_syntax(const Instruction& instruction) {
    size_t operand = 0;
    size_t type = 0;
    size_t successor = 0;
    for (const char c : instruction.syntax) {
      if (c == kOperandHole || c == kTypedOperandHole) {
        if (operand == 1) print_destination_attributes(instruction);
        const Value& value = *instruction.operand(operand);
        const bool needs_type = value.is_undef() && !instruction.is_apply() &&
                                info(instruction.op).form != "%to%" && operand == 0;
        print_operand(value, c == kTypedOperandHole || needs_type);
        ++operand;
      } else if (c == kTypeHole) {
        out_.append("$").append(instruction.types[type++].text());
      } else if (c == kSuccessorHole) {
        print_name(*instruction.successors()[successor++]);
      } else {
        out_ += c;
      }
    }
  }

  void print_destination_attributes(const Instruction& instruction) {
    for (const std::string_view attribute : instruction.attributes) {
      if (qualifies_destination(instruction, attribute)) print_attribute(attribute);
    }
  }

  std::string& out_;
  bool is_diagnostic_;
  FreshNumbers values_;
  FreshNumbers blocks_;
};

}  // namespace

std::string print(const Module& module) {
  std::string out;
  for (const Module::Item& item : module.items) {
    Function* function = item.function.get();
    if (!function) {
      out += item.text;
    } else if (function->revision() == 0 || !function->opaque_reason.empty()) {
      out += function->text;
    } else {
      if (!out.empty() && !out.ends_with('\n')) out += "\n\n";
      Printer(out, false).print(*function);
    }
  }
  if (!module.items.empty() && module.items.back().function) out += '\n';
  return out;
}

std::string print(Function& function) {
  std::string out;
  Printer(out, false).print(function);
  return out;
}

std::string_view readable_name(const Function& function) {
  return function.display_name.empty() ? function.name : function.display_name;
}

std::string to_string(const Instruction& instruction) {
  std::string out;
  Printer(out, true).print(instruction);
  return out;
}

std::string to_string(const Value& value) {
  std::string out;
  Printer(out, true).print_name(value);
  return out;
}

}  // namespace whittle::sil
