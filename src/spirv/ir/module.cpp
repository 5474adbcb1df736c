#include "spirv/ir/module.h"

#include <cstring>
#include <string>

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/types.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

// A usual module and all that -O makes of it fit the arena's first block.
constexpr size_t kOperandBytesPerInputWord = 12;
constexpr size_t kSpareBytes = 8192;
constexpr uint32_t kRoomGrowth = 8;

uint32_t room_for(size_t input_words, uint32_t least) {
  // -O needs up to 0.62 instructions for each word of a large shader, and a few hundred for a small
  // one.
  const size_t usual = input_words * 3 / 4 + 512;
  return static_cast<uint32_t>(
      std::min<size_t>(std::max<size_t>(usual, least), Module::kMaxInstructions));
}

bool is_internable(const Inst& inst) {
  switch (inst.op) {
    case Op::TypeVoid:
    case Op::TypeBool:
    case Op::TypeInt:
    case Op::TypeFloat:
    case Op::TypeVector:
    case Op::TypeMatrix:
    case Op::TypePointer:
    case Op::TypeUntypedPointerKHR:
    case Op::TypeFunction:
    // These name constants. When equal constants become one, so must the types, which are unique.
    case Op::TypeCooperativeMatrixKHR:
    case Op::TypeCooperativeMatrixNV:
    case Op::TypeVectorIdEXT:
    case Op::TypeTensorARM:
    case Op::TypeTensorLayoutNV:
    case Op::TypeTensorViewNV:
    case Op::TypeGraphARM:
    case Op::ConstantTrue:
    case Op::ConstantFalse:
    case Op::Constant:
    case Op::ConstantComposite:
    case Op::ConstantNull:
    case Op::SpecConstantComposite:
    case Op::SpecConstantOp:
    case Op::Undef: return !inst.decorations;
    default: return false;
  }
}

WHITTLE_ALWAYS_INLINE inline uint32_t hash_contents(Op op, Id type, Operands operands) {
  uint32_t hash = core::hash_word(static_cast<uint32_t>(op), type.index);
  for (Id operand : operands) hash = core::hash_word(hash, operand.index);
  return hash;
}

}  // namespace

Module::Module(uint32_t reserved_ids, size_t expected_words, uint32_t least_room)
    : room_(room_for(expected_words, std::max(reserved_ids, least_room))),
      id_limit_(reserved_ids),
      arena_(room_ * sizeof(Inst) + expected_words * kOperandBytesPerInputWord + kSpareBytes),
      instructions_(arena_.allocate<Inst>(room_)) {
  if (reserved_ids > room_) refuse_more_instructions();
  // All zero is a Nop.
  std::memset(static_cast<void*>(instructions_), 0, reserved_ids * sizeof(Inst));
  for (Id& head : sections_) head = new_list();
  interned_.reset(std::min<size_t>(expected_words / 10, 1024));
}

Module::Module(const Module& other, uint32_t least_room)
    : ModuleTraits(other),
      functions(other.functions),
      chosen_numbers(other.chosen_numbers),
      first_free_number(other.first_free_number),
      room_(std::max(other.room_, least_room)),
      id_limit_(0),
      arena_((size_t{room_} + other.id_limit_) * sizeof(Inst)),
      instructions_(arena_.allocate<Inst>(room_)),
      sections_(other.sections_),
      interned_(other.interned_) {
  for (const Inst& original : std::span(other.instructions_, other.id_limit_)) {
    Inst& inst = (*this)[allocate()] = original;
    set_operands(inst, Operands(inst.args()));
  }
}

void Module::refuse_more_instructions() const {
  if (room_ < kMaxInstructions) throw OutOfRoom{std::min(room_ * kRoomGrowth, kMaxInstructions)};
  throw Error("the module needs more than " + std::to_string(kMaxInstructions) + " instructions");
}

void Module::refuse_more_operands() {
  throw Error("an instruction would have more operands than SPIR-V can encode");
}

Id Module::create(Op op, Id type, Operands operands, LiteralMask literals) {
  const Id id = create(op, type);
  Inst& inst = (*this)[id];
  inst.literals = literals;
  set_operands(inst, operands);
  return id;
}

Id Module::clone(Id original) {
  const Id id = allocate();
  Inst& copy = (*this)[id] = (*this)[original];
  copy.has_known_bits_applied = false;
  set_operands(copy, Operands(copy.args()));
  return id;
}

WHITTLE_ALWAYS_INLINE inline bool Module::has_contents(Id id, Op op, Id type,
                                                       Operands operands) const {
  const Inst& inst = (*this)[id];
  return inst.op == op && inst.type == type && std::ranges::equal(inst.args(), operands);
}

WHITTLE_ALWAYS_INLINE inline Id& Module::interned(Op op, Id type, Operands operands) {
  return interned_.leader(hash_contents(op, type, operands),
                          [&](Id id) { return has_contents(id, op, type, operands); });
}

Id Module::find_interned(Op op, Id type, Operands operands) const {
  return interned_.find(hash_contents(op, type, operands),
                        [&](Id id) { return has_contents(id, op, type, operands); });
}

Id Module::intern(Op op, Id type, Operands operands, LiteralMask literals) {
  Id& leader = interned(op, type, operands);
  if (leader) return leader;
  const Id id = leader = create(op, type, operands, literals);
  Inst& inst = (*this)[id];
  const Category category = info(op).category;
  if (category == Category::Type) derive_shape(*this, id);
  if (category == Category::Constant) inst.is_constant = has_known_value(*this, inst);
  if (category == Category::Annotation) {
    derive_decoration_traits(*this, inst);
    traits_seen |= inst.get(slot::kDecorationTraits);
  }
  if (category == Category::Type || category == Category::Constant || op == Op::Undef) {
    inst.is_global = true;
    append(section(Section::Globals), id);
  }
  return id;
}

Id Module::intern_existing(Id id) { return is_internable((*this)[id]) ? adopt_interned(id) : id; }

Id Module::adopt_interned(Id id) {
  const Inst& inst = (*this)[id];
  Id& leader = interned(inst.op, inst.type, Operands(inst.args()));
  if (!leader) leader = id;
  return leader;
}

Id Module::new_list() {
  const Id head = create(Op::ListHead, {});
  (*this)[head].prev = (*this)[head].next = head;
  return head;
}

Id Module::emit_before(Id position, Op op, Id type, Operands operands, LiteralMask literals) {
  const Id id = create(op, type, operands, literals);
  (*this)[id].location = (*this)[position].location;
  (*this)[id].is_hoisted = (*this)[position].is_hoisted;
  (*this)[id].has_left_loop = (*this)[position].has_left_loop;
  return insert_before(position, id);
}

void Module::move_before(Id position, Id first, Id last) {
  unlink(first, last);
  const Id before = prev(position);
  (*this)[before].next = first;
  (*this)[first].prev = before;
  (*this)[last].next = position;
  (*this)[position].prev = last;
}

void Module::resolve_list(Id head) {
  for (Id id : list(head)) resolve_operands((*this)[id]);
}

Function& Module::add_function(Id id) {
  (*this)[id].set(slot::kFunctionIndex, static_cast<uint32_t>(functions.size()));
  (*this)[id].is_global = true;
  return functions.emplace_back(Function{id, new_list(), new_list(), new_list()});
}

void Module::reindex_functions() {
  for (uint32_t index = 0; index < functions.size(); ++index) {
    (*this)[functions[index].id].set(slot::kFunctionIndex, index);
  }
}

void Module::register_import(Id import) {
  const InstructionSet set = instruction_set_named((*this)[import].string(0));
  (*this)[import].set(slot::kInstructionSet, static_cast<uint32_t>(set));
}

Module::Index Module::enlarged(Index index) const {
  const size_t size = 2 * size_t{id_limit()};
  uint32_t* words = arena_.allocate<uint32_t>(size);
  std::fill(std::ranges::copy(index, words).out, words + size, 0);
  return {words, size};
}

bool Module::declares(spv::Capability capability) const {
  const auto wanted = static_cast<uint32_t>(capability);
  const std::span<const Implication> implications = implications_of(wanted);
  for (Id id : list(Section::Capabilities)) {
    const Inst& inst = (*this)[id];
    const uint32_t declared = inst.word(inst.count - 1);
    if (declared == wanted) return true;
    for (const Implication& implication : implications) {
      if (implication.by == declared) return true;
    }
  }
  return false;
}

}  // namespace whittle::spirv
