#include "sil/text/builder.h"

#include <stdexcept>

#include <fmt/core.h>

#include "sil/ir/module.h"
#include "sil/ir/scan.h"
#include "sil/ownership/inference.h"
#include "sil/text/instruction_syntax.h"

namespace whittle::sil {
namespace {

/// The number in `%3` or `bb3`.
size_t number_in(std::string_view name) {
  return std::stoul(std::string(name.substr(name.find_first_of("0123456789"))));
}

}  // namespace

Builder Builder::before(Instruction* position) {
  return Builder(position->block(), position).locate_at(position);
}

Builder Builder::after(Instruction* position) {
  return Builder(position->block(), position->next()).locate_at(position);
}

Builder Builder::at_start(Block* block) {
  // swiftc wants the `borrowed … from` of a phi to stay at the top of its block.
  Instruction* position = block->first();
  while (position && position->is(Op::borrowed)) position = position->next();
  return position ? before(position) : at_end(block);
}

Builder Builder::at_end(Block* block) {
  Builder builder(block, nullptr);
  return block->terminator() ? builder.locate_at(block->terminator()) : builder;
}

Builder& Builder::locate_at(const Instruction* model) {
  location_ = model->location;
  debug_suffix_ = model->debug_suffix;
  return *this;
}

void Builder::place(Instruction* instruction) {
  if (instruction->debug_suffix.empty()) {
    instruction->location = location_;
    instruction->debug_suffix = debug_suffix_;
  }
  instruction->move_to(block_, position_);
}

Instruction* Builder::emit(std::string_view text, const Values& operands,
                           const std::vector<Block*>& successors) {
  Function& function = block_->function();
  Module& module = function.module();
  InstructionSyntax syntax;
  Instruction* instruction = nullptr;
  try {
    read_instruction(module.save(text), module.types, syntax);
    if (!syntax.op) throw SyntaxError(nullptr, "unknown instruction");
    instruction = new_instruction(syntax, function);
  } catch (const SyntaxError& error) {
    throw std::logic_error(fmt::format("cannot build '{}': {}", text, error.what()));
  }
  for (const auto& [name, type] : syntax.operands) {
    instruction->add_operand(name == "undef" ? function.undef(type) : operands.at(number_in(name)));
  }
  for (const auto& successor : syntax.successors) {
    instruction->add_successor(successors.at(number_in(successor.label)));
  }
  size_t count = result_count(*instruction).value_or(syntax.results.size());
  if (count == 0 && !result_count(*instruction)) {
    count = module.types.field_types(instruction->operand()->type).size();
  }
  while (instruction->results().size() < count) instruction->add_result();
  place(instruction);
  infer_results(*instruction);
  return instruction;
}

Instruction* Builder::clone(const Instruction& original, const Values& operands,
                            const std::vector<Block*>& successors) {
  Instruction* copy = block_->function().new_instruction(original.op);
  copy->attributes = original.attributes;
  copy->syntax = original.syntax;
  copy->types = original.types;
  copy->forwarding = original.forwarding;
  copy->location = original.location;
  // A scope belongs to one function.
  const bool stays_home = &original.function() == &block_->function();
  const std::string_view suffix = original.debug_suffix;
  copy->debug_suffix = stays_home ? suffix : suffix.substr(0, find_outside(suffix, ", scope "));
  for (Value* operand : operands) copy->add_operand(operand);
  for (Block* successor : successors) copy->add_successor(successor);
  for (const Value* model : original.results()) {
    Value* result = copy->add_result();
    result->type = model->type;
    result->type_is_exact = model->type_is_exact;
    result->ownership = model->ownership;
    result->may_be_trivial = model->may_be_trivial;
  }
  if (!copy->location) copy->location = location_;
  copy->move_to(block_, position_);
  return copy;
}

Value* Builder::integer_literal(Type type, int64_t number) {
  return value(fmt::format("integer_literal ${}, {}", type.text(), number));
}

Value* Builder::function_ref(const Function& function) {
  // A reference spells generic parameters as a definition does; swiftc accepts either naming.
  return value(fmt::format("function_ref @{} : ${}", function.name, function.type.text()));
}

Value* Builder::apply(Value* callee, const Values& arguments, std::string_view substitutions) {
  Values operands = {callee};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return value(fmt::format("apply %0{}({}) : ${}", substitutions, operand_list(arguments.size(), 1),
                           callee->type.text()),
               operands);
}

Value* Builder::tuple(const Values& elements) {
  return value(fmt::format("tuple ({})", operand_list(elements.size())), elements);
}

Value* Builder::structure(Type type, const Values& fields) {
  return value(fmt::format("struct ${} ({})", type.text(), operand_list(fields.size())), fields);
}

Instruction* Builder::br(Block* target, const Values& arguments) {
  Instruction* branch = block_->function().new_instruction(Op::br);
  for (Value* argument : arguments) branch->add_operand(argument);
  branch->add_successor(target);
  place(branch);
  return branch;
}

std::string Builder::operand_list(size_t count, size_t first) {
  std::string list;
  for (size_t index = 0; index < count; ++index) {
    list += fmt::format("{}%{}", index == 0 ? "" : ", ", first + index);
  }
  return list;
}

}  // namespace whittle::sil
