#include "sil/opt/simplify.h"

#include <algorithm>
#include <charconv>

#include "sil/ir/module.h"
#include "sil/opt/lifetime_extender.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/memory.h"
#include "sil/ownership/operand_use.h"

namespace whittle::sil {
namespace {

void replace_by_operand(Instruction& instruction) {
  instruction.result()->replace_all_uses_with(instruction.operand());
  instruction.erase();
}

/// The position of the field that a `struct_extract` or `tuple_extract` takes from `aggregate`.
std::optional<size_t> field_index(const Instruction& extract, const Instruction& aggregate) {
  const size_t count = aggregate.operands().size();
  size_t index = count;
  if (extract.is(Op::tuple_extract)) {
    const std::string_view digits = extract.literal();
    std::from_chars(digits.data(), digits.data() + digits.size(), index);
  } else if (count == 1) {
    index = 0;
  } else if (const Declaration* declared =
                 extract.function().module().types.declaration(aggregate.result()->type.name())) {
    const Field* field = declared->field(extract.field());
    if (field && declared->fields.size() == count) index = field - declared->fields.data();
  }
  return index < count ? std::optional(index) : std::nullopt;
}

Instruction* aggregate_of(const Instruction& instruction) {
  const bool is_tuple = instruction.is(Op::tuple_extract) || instruction.is(Op::destructure_tuple);
  return instruction.operand()->defined_by(is_tuple ? Op::tuple : Op::struct_);
}

void simplify_extract(Instruction& extract) {
  const Instruction* aggregate = aggregate_of(extract);
  const std::optional<size_t> index = aggregate ? field_index(extract, *aggregate) : std::nullopt;
  if (!index || aggregate->operand(*index)->may_be_trivial) return;
  extract.result()->replace_all_uses_with(aggregate->operand(*index));
  extract.erase();
}

void simplify_destructure(Instruction& destructure) {
  Instruction* aggregate = aggregate_of(destructure);
  if (!aggregate || aggregate->operands().size() != destructure.results().size()) return;
  const bool is_owned = aggregate->result()->ownership == Ownership::Owned;
  if (is_owned && aggregate->result()->uses().size() > 1) return;
  for (Value* part : destructure.results()) {
    part->replace_all_uses_with(aggregate->operand(part->index()));
  }
  destructure.erase();
  if (is_owned) aggregate->erase();
}

void simplify_borrow(Instruction& borrow) {
  Value* source = borrow.operand();
  if (source->ownership == Ownership::Guaranteed && borrow.has("lexical")) {
    const std::vector<Value*> introducers = borrow_introducers(source);
    if (introducers.empty() || !std::ranges::all_of(introducers, is_lexical)) return;
  } else if (borrow.has("lexical") && !is_lexical(source)) {
    return;
  }
  if (source->ownership == Ownership::Unowned || borrow.has("fixed")) return;
  const Dependents dependents = find_dependents(borrow.result());
  if (dependents.reaches_phi()) return;
  // The end of the scope is all that keeps an owned source alive for what has escaped.
  if (dependents.escape.user && !source->is_function_argument()) return;
  for (const Use use : borrow.result()->uses()) {
    const OperandUse kind = operand_use(use);
    const bool suits_source = kind == OperandUse::EndBorrow || kind == OperandUse::Trivial ||
                              source->ownership != Ownership::Owned ||
                              (accepts(kind, Ownership::Owned) && kind != OperandUse::Unknown);
    if (!suits_source) return;
  }
  erase_ends(borrow.result());
  replace_by_operand(borrow);
}

/// The compiler has checked a static access, so its markers say nothing that the uses do not.
void simplify_access(Instruction& access) {
  if (!access.has("static")) return;
  const Value* base = AccessPath(access.operand()).base;
  if (!is_private_memory(base)) return;
  erase_ends(access.result());
  replace_by_operand(access);
}

}  // namespace

void simplify(Function& function) {
  for (Instruction* instruction : function.instructions()) {
    if (instruction->is_erased()) continue;
    switch (instruction->op) {
      case Op::struct_extract:
      case Op::tuple_extract: simplify_extract(*instruction); break;
      case Op::destructure_struct:
      case Op::destructure_tuple: simplify_destructure(*instruction); break;
      case Op::begin_borrow: simplify_borrow(*instruction); break;
      case Op::begin_access: simplify_access(*instruction); break;
      case Op::move_value:
        if ((!instruction->has("lexical") || is_lexical(instruction->operand())) &&
            !instruction->has("pointer_escape") && !instruction->has("allows_diagnostics")) {
          replace_by_operand(*instruction);
        }
        break;
      default: break;
    }
  }
}

}  // namespace whittle::sil
