#include "sil/ir/function.h"

#include <algorithm>

#include "sil/ir/control_flow.h"
#include "sil/ir/module.h"
#include "sil/ir/scan.h"

namespace whittle::sil {
namespace {

/// The gap between the order numbers of neighbours, which leaves room for insertions.
constexpr uint64_t kOrderStride = uint64_t{1} << 20;

/// The declaration reference whose `#` is at `at`.
std::string_view member_at(std::string_view text, size_t at) {
  if (at == npos) return {};
  size_t end = ++at;
  while (end < text.size()) {
    if (is_quote(text[end])) {
      end = skip_quoted(text, end);
    } else if (is_name_char(text[end]) || text[end] == '.' || text[end] == '!') {
      ++end;
    } else {
      break;
    }
  }
  return text.substr(at, end - at);
}

std::string_view last_name(std::string_view member) {
  // A raw identifier may hold any punctuation.
  if (const size_t close = member.rfind('`');
      close != npos && close > 0 && member.find('.', close) == npos) {
    const size_t start = member.rfind('`', close - 1) + 1;
    return member.substr(start, close - start);
  }
  member = member.substr(0, member.find('!'));
  member = member.substr(member.rfind('.') + 1);
  const bool is_quoted = member.size() > 1 && member.front() == '"';
  return is_quoted ? member.substr(1, member.size() - 2) : member;
}

void remove_one(std::vector<Block*>& blocks, Block* block) {
  blocks.erase(std::find(blocks.rbegin(), blocks.rend(), block).base() - 1);
}

}  // namespace

std::string_view to_string(Ownership ownership) {
  switch (ownership) {
    case Ownership::Unowned: return "unowned";
    case Ownership::Guaranteed: return "guaranteed";
    case Ownership::Owned: return "owned";
    case Ownership::None: break;
  }
  return "none";
}

std::string SourceLocation::to_string() const {
  return std::string(file) + ":" + std::to_string(line) + ":" + std::to_string(column);
}

Instruction* Value::defined_by(Op op) const {
  return definition_ && definition_->is(op) ? definition_ : nullptr;
}

Block* Value::block() const { return definition_ ? definition_->block() : argument_of_; }

bool Value::is_function_argument() const { return argument_of_ && argument_of_->is_entry(); }

bool Value::is_phi() const {
  if (!argument_of_ || argument_of_->predecessors().empty()) return false;
  return argument_of_->predecessors().front()->terminator()->is(Op::br);
}

void Value::replace_all_uses_with(Value* replacement) {
  if (replacement == this) return;
  if (type_is_exact && !replacement->type_is_exact) {
    replacement->type = type;
    replacement->type_is_exact = true;
  }
  while (!uses_.empty()) uses_.back().user->set_operand(uses_.back().index, replacement);
}

bool Instruction::comes_before(const Instruction* other) const {
  if (!block_->is_ordered_) {
    uint64_t order = 0;
    for (const Instruction* instruction : *block_) instruction->order_ = order += kOrderStride;
    block_->is_ordered_ = true;
  }
  return order_ < other->order_;
}

bool Instruction::has(std::string_view attribute) const {
  return std::ranges::find(attributes, attribute) != attributes.end();
}

std::string_view Instruction::symbol() const {
  const size_t at = syntax.find('@');
  return at == npos ? std::string_view() : name_at(syntax, at + 1);
}

std::string_view Instruction::member() const { return member_at(syntax, syntax.find('#')); }

std::string_view Instruction::field() const { return last_name(member()); }

std::string_view Instruction::literal() const { return trim(syntax.substr(syntax.rfind(',') + 1)); }

std::string_view Instruction::quoted() const {
  const size_t at = syntax.find('"');
  if (at == npos) return {};
  return syntax.substr(at + 1, skip_quoted(syntax, at) - at - 2);
}

std::vector<std::string_view> Instruction::case_names() const {
  std::vector<std::string_view> names;
  for (const std::string_view item : split_list(syntax)) {
    if (item.find(kSuccessorHole) == npos) continue;
    names.push_back(last_name(member_at(item, item.find('#'))));
  }
  return names;
}

bool Instruction::is_apply() const {
  return is(Op::apply) || is(Op::try_apply) || is(Op::begin_apply) || is(Op::partial_apply);
}

std::vector<Type> Instruction::substitutions() const {
  std::vector<Type> arguments;
  const size_t start = is(Op::builtin) ? quoted().size() + 2 : 1;
  std::string_view text = trim(syntax.substr(std::min(start, syntax.size())));
  if (!text.starts_with('<')) return arguments;
  for (const std::string_view item : split_list(take_group(text))) {
    arguments.push_back(function_->module().types.get(item));
  }
  return arguments;
}

const Parameter& Instruction::parameter_of(size_t operand_index) const {
  // Counting from the end suits `partial_apply` too, which binds the last parameters.
  const std::vector<Parameter>& parameters = callee_type().arguments;
  return parameters[parameters.size() - (operands_.size() - operand_index)];
}

Function* Instruction::direct_callee() const {
  const Instruction* reference = callee()->defined_by(Op::function_ref);
  return reference ? function_->module().find_function(reference->symbol()) : nullptr;
}

void Instruction::link_use(size_t index) {
  std::vector<Use>& uses = operands_[index]->uses_;
  use_positions_[index] = static_cast<uint32_t>(uses.size());
  uses.push_back({this, static_cast<uint32_t>(index)});
}

void Instruction::unlink_use(size_t index) {
  std::vector<Use>& uses = operands_[index]->uses_;
  const uint32_t position = use_positions_[index];
  const Use last = uses.back();
  uses[position] = last;
  last.user->use_positions_[last.index] = position;
  uses.pop_back();
}

void Instruction::set_operand(size_t index, Value* value) {
  unlink_use(index);
  operands_[index] = value;
  link_use(index);
  function_->touch();
}

void Instruction::add_operand(Value* value) {
  operands_.push_back(value);
  use_positions_.push_back(0);
  link_use(operands_.size() - 1);
  function_->touch();
}

void Instruction::remove_operand(size_t index) {
  for (; index + 1 < operands_.size(); ++index) set_operand(index, operands_[index + 1]);
  unlink_use(index);
  operands_.pop_back();
  use_positions_.pop_back();
  function_->touch();
}

Value* Instruction::add_result() {
  Value* value = function_->new_value();
  value->definition_ = this;
  value->index_ = static_cast<uint32_t>(results_.size());
  results_.push_back(value);
  return value;
}

void Instruction::add_successor(Block* block) {
  successors_.push_back(block);
  if (block_) block->predecessors_.push_back(block_);
  function_->touch_edges();
}

void Instruction::add_attribute(std::string_view attribute) {
  if (!has(attribute)) attributes.push_back(function_->module().save(attribute));
  function_->touch();
}

void Instruction::remove_attribute(std::string_view attribute) {
  if (std::erase(attributes, attribute) > 0) function_->touch();
}

void Instruction::unlink() {
  if (!block_) return;
  for (Block* successor : successors_) remove_one(successor->predecessors_, block_);
  (previous_ ? previous_->next_ : block_->first_) = next_;
  (next_ ? next_->previous_ : block_->last_) = previous_;
  block_ = nullptr;
  is_terminator() ? function_->touch_edges() : function_->touch();
}

void Instruction::move_to(Block* block, Instruction* position) {
  if (position == this) return;
  unlink();
  block_ = block;
  next_ = position;
  previous_ = position ? position->previous_ : block->last_;
  (previous_ ? previous_->next_ : block->first_) = this;
  (next_ ? next_->previous_ : block->last_) = this;
  for (Block* successor : successors_) successor->predecessors_.push_back(block);

  const uint64_t low = previous_ ? previous_->order_ : 0;
  order_ = next_ ? low + (next_->order_ - low) / 2 : low + kOrderStride;
  if (order_ == low) block->is_ordered_ = false;
  is_terminator() ? function_->touch_edges() : function_->touch();
}

void Instruction::erase() {
  unlink();
  while (!operands_.empty()) remove_operand(operands_.size() - 1);
  successors_.clear();
}

std::span<Block* const> Block::successors() const {
  return last_ ? last_->successors() : std::span<Block* const>();
}

Block* Block::single_predecessor() const {
  return predecessors_.size() == 1 ? predecessors_.front() : nullptr;
}

Value* Block::add_argument(Type type, Ownership ownership) {
  Value* value = function_->new_value();
  value->argument_of_ = this;
  value->index_ = static_cast<uint32_t>(arguments_.size());
  value->type = type;
  value->type_is_exact = true;
  value->ownership = ownership;
  arguments_.push_back(value);
  return value;
}

void Block::remove_argument(size_t index) {
  for (const Block* predecessor : predecessors_) {
    if (predecessor->last_->is(Op::br)) predecessor->last_->remove_operand(index);
  }
  arguments_.erase(arguments_.begin() + static_cast<ptrdiff_t>(index));
  for (; index < arguments_.size(); ++index) --arguments_[index]->index_;
  function_->touch();
}

Block* Block::split_before(Instruction* position) {
  Block* rest = function_->add_block();
  for (Iterator moved(position); moved != end(); ++moved) (*moved)->move_to(rest, nullptr);
  return rest;
}

void Block::erase() {
  for (Instruction* instruction : *this) instruction->erase();
  is_erased_ = true;
  function_->touch_edges();
}

Function::Function(Module& module, std::string_view name, Type type)
    : name(name), type(type), module_(module) {}

Function::~Function() = default;

bool Function::has(std::string_view attribute) const {
  return std::ranges::find(attributes, attribute) != attributes.end();
}

std::vector<Block*> Function::blocks() {
  std::vector<Block*> live;
  for (Block& block : blocks_) {
    if (!block.is_erased()) live.push_back(&block);
  }
  return live;
}

std::vector<Instruction*> Function::instructions() {
  std::vector<Instruction*> all;
  if (!has_body()) return all;
  for (const Block* block : control_flow().reverse_postorder()) {
    for (Instruction* instruction : *block) all.push_back(instruction);
  }
  return all;
}

std::vector<Value*> Function::values() {
  std::vector<Value*> all;
  if (!has_body()) return all;
  for (const Block* block : control_flow().reverse_postorder()) {
    all.insert(all.end(), block->arguments().begin(), block->arguments().end());
    for (const Instruction* instruction : *block) {
      all.insert(all.end(), instruction->results().begin(), instruction->results().end());
    }
  }
  return all;
}

const ControlFlow& Function::control_flow() {
  if (control_flows_.empty() || control_flows_.back()->is_stale()) {
    if (!control_flows_.empty()) control_flows_.back()->release();
    control_flows_.push_back(std::make_unique<ControlFlow>(*this));
  }
  return *control_flows_.back();
}

Block* Function::add_block() {
  Block& block = blocks_.emplace_back();
  block.id = static_cast<uint32_t>(blocks_.size() - 1);
  block.function_ = this;
  touch_edges();
  return &block;
}

Instruction* Function::new_instruction(Op op) {
  Instruction& instruction = instructions_.emplace_back();
  instruction.op = op;
  instruction.id = static_cast<uint32_t>(instructions_.size() - 1);
  instruction.function_ = this;
  return &instruction;
}

Value* Function::undef(Type undef_type) {
  Value* value = new_value();
  value->type = undef_type;
  value->type_is_exact = static_cast<bool>(undef_type);
  return value;
}

void Function::clear_body() {
  blocks_.clear();
  instructions_.clear();
  values_.clear();
  effects.clear();
  touch_edges();
}

Value* Function::new_value() {
  Value& value = values_.emplace_back();
  value.id = static_cast<uint32_t>(values_.size() - 1);
  touch();
  return &value;
}

void Function::touch_edges() {
  ++edge_revision_;
  touch();
}

}  // namespace whittle::sil
