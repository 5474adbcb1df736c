#include "spirv/interface/reflection_index.h"

#include "spirv/binary/header.h"
#include "spirv/grammar/enumerants.h"
#include "spirv/ir/inst.h"

namespace whittle::spirv::reflection {
namespace {

Instruction instruction_in(std::span<const uint32_t> words) {
  const uint32_t opcode = words.front() & spv::OpCodeMask;
  const Instruction unknown{.is_known = false, .operands = words.subspan(1)};
  if (!is_assigned_opcode(opcode)) return unknown;
  const OpInfo& form = kOpInfos[opcode];
  return {.op = static_cast<Op>(opcode),
          .type = form.has_type ? unknown[0] : 0,
          .result = form.has_result ? unknown[form.has_type] : 0,
          .operands = unknown.from(form.has_type + form.has_result)};
}

size_t words_of_string(const Instruction& inst, size_t first) {
  return inst.string(first).size() / sizeof(uint32_t) + 1;
}

bool is_initialized_output(const Instruction& inst) {
  const size_t initializer = inst.op == Op::Variable ? 1 : 2;
  return is_variable(inst) && storage_of(inst) == spv::StorageClass::Output &&
         inst[initializer] != 0;
}

}  // namespace

std::string_view Instruction::string(size_t first) const {
  const std::span<const uint32_t> words = from(first);
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return bytes.substr(0, bytes.find('\0'));
}

void Instruction::append_ids(std::vector<uint32_t>& ids) const {
  ids.push_back(type);
  // An unknown enumerant may bring ids where the layout has none.
  const bool has_layout =
      is_known && !(info(op).has_enumerants && find_unknown_enumerant(op, operands));
  size_t at = 0;
  for (const char* kind = has_layout ? operand_layout(op) : ""; *kind != '\0'; ++kind) {
    if (at >= operands.size() || *kind == 'L') return;
    switch (*kind) {
      case 'i': ids.push_back(operands[at++]); break;
      case 'l': ++at; break;
      case 's': at += words_of_string(*this, at); break;
      case 'm': at += has_bit(operands[at], spv::MemoryAccessMask::Aligned) ? 2 : 1; break;
      default: break;
    }
  }
  const std::span<const uint32_t> rest = from(at);
  ids.insert(ids.end(), rest.begin(), rest.end());
}

Index::Index(std::span<const uint32_t> words) {
  std::vector<Instruction>* body = nullptr;
  for (size_t at = kHeaderWords, length = 0; at < words.size(); at += length) {
    length = words[at] >> spv::WordCountShift;
    if (length == 0 || length > words.size() - at) break;
    const Instruction inst = instruction_in(words.subspan(at, length));
    has_unknown_instructions_ |= !inst.is_known;
    if (body != nullptr) {
      body->push_back(inst);
      if (inst.op == Op::FunctionEnd || inst.op == Op::GraphEndARM) body = nullptr;
      continue;
    }
    take_global(inst);
    if (inst.op == Op::Function || inst.op == Op::GraphARM) body = &bodies_[inst.result];
  }
  find_uses();
}

void Index::take_global(const Instruction& inst) {
  const auto kind_at = [&](size_t index) { return static_cast<spv::Decoration>(inst[index]); };
  const auto use = [&](std::span<const uint32_t> ids) {
    pending_.insert(pending_.end(), ids.begin(), ids.end());
  };
  if (inst.result != 0 && positions_.insert(inst.result, declarations_.size())) {
    declarations_.push_back(inst);
  }
  if (is_initialized_output(inst)) pending_.push_back(inst.result);
  // It may be an entry point of a new kind, or an expression that a function uses.
  if (!inst.is_known) use(inst.operands);
  switch (inst.op) {
    case Op::EntryPoint:
    case Op::ConditionalEntryPointINTEL: {
      const size_t stage = inst.op == Op::EntryPoint ? 0 : 1;
      const size_t function = stage + 1;
      const size_t name = function + 1;
      entry_points_.push_back({static_cast<spv::ExecutionModel>(inst[stage]),
                               inst.from(name + words_of_string(inst, name))});
      pending_.push_back(inst[function]);
      if (stage != 0) pending_.push_back(inst[0]);  // Its condition.
      break;
    }
    // A graph's interface holds its arguments, which its body does not name.
    case Op::GraphEntryPointARM: inst.append_ids(pending_); break;
    case Op::ExecutionModeId:
    case Op::DecorateId: use(inst.from(2)); break;
    case Op::MemberDecorateIdEXT: use(inst.from(3)); break;
    case Op::Name: names_.insert(inst.target(), inst.string(1)); break;
    case Op::Decorate: take_decoration(inst.target(), kNoMember, kind_at(1), inst[2]); break;
    case Op::MemberDecorate: take_decoration(inst.target(), inst[1], kind_at(2), inst[3]); break;
    case Op::GroupDecorate:
      for (const uint32_t target : inst.from(1)) copy_decorations(inst[0], target, kNoMember);
      break;
    case Op::GroupMemberDecorate:
      for (size_t i = 1; i < inst.operands.size(); i += 2) {
        copy_decorations(inst[0], inst[i], inst[i + 1]);
      }
      break;
    default: break;
  }
}

void Index::take_decoration(uint32_t id, uint32_t member, spv::Decoration kind, uint32_t value) {
  if (decoration(id, kind, member)) return;
  decorations_[place(id, member)].push_back({kind, value});
  const bool sets_workgroup_size = kind == spv::Decoration::BuiltIn &&
                                   static_cast<spv::BuiltIn>(value) == spv::BuiltIn::WorkgroupSize;
  // Another module's entry points may use what a library exports.
  if (sets_workgroup_size || kind == spv::Decoration::LinkageAttributes) pending_.push_back(id);
}

void Index::copy_decorations(uint32_t group, uint32_t id, uint32_t member) {
  // This is a copy, since adding decorations may move the group's own.
  const std::vector<Decorated> shared = decorations_[place(group, kNoMember)];
  for (const auto [kind, value] : shared) take_decoration(id, member, kind, value);
}

void Index::find_uses() {
  while (!pending_.empty()) {
    const uint32_t id = pending_.back();
    pending_.pop_back();
    const Instruction& declared = declaration(id);
    // An unknown instruction may have declared the id.
    if ((declared.result == 0 && !has_unknown_instructions_) || !used_.insert(id)) continue;
    declared.append_ids(pending_);
    if (const std::vector<Instruction>* body = bodies_.find(id)) {
      for (const Instruction& inst : *body) inst.append_ids(pending_);
    }
  }
}

const Instruction& Index::declaration(uint32_t id) const {
  static constexpr Instruction kNone;
  const size_t* position = positions_.find(id);
  return position != nullptr ? declarations_[*position] : kNone;
}

std::string_view Index::name(uint32_t id) const {
  const std::string_view* name = names_.find(id);
  return name != nullptr ? *name : std::string_view();
}

std::optional<uint32_t> Index::decoration(uint32_t id, spv::Decoration kind,
                                          uint32_t member) const {
  const std::vector<Decorated>* all = decorations_.find(place(id, member));
  if (all == nullptr) return std::nullopt;
  const auto found = std::ranges::find(*all, kind, &Decorated::kind);
  return found != all->end() ? std::optional(found->value) : std::nullopt;
}

std::vector<uint32_t> Index::decorated_with(spv::Decoration kind) const {
  std::vector<uint32_t> ids;
  for (const auto& [key, all] : decorations_) {
    const auto id = static_cast<uint32_t>(key);
    if (key == place(id, kNoMember) && decoration(id, kind)) ids.push_back(id);
  }
  return ids;
}

uint32_t Index::data_type(const Instruction& variable) const {
  if (variable.op == Op::UntypedVariableKHR) return variable.pointee();
  const Instruction& pointer = declaration(variable.type);
  return pointer.op == Op::TypePointer ? pointer.pointee() : 0;
}

std::vector<std::span<const Instruction>> Index::used_bodies() const {
  std::vector<std::span<const Instruction>> used;
  for (const auto& [function, body] : bodies_) {
    if (is_used(function)) used.emplace_back(body);
  }
  return used;
}

}  // namespace whittle::spirv::reflection
