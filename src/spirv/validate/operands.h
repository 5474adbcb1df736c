#pragma once

// The checks that nearly every operand goes through. They are inline so that, where the Step is a
// constant, only its own comparisons are left.

#include "spirv/validate/rules.h"
#include "support/compiler.h"

namespace whittle::spirv::validation {

[[noreturn]] void refuse_operand(State& s, uint32_t id, const Step& step);
void check_uncommon_relations(State& s, const Instruction& inst, uint32_t id, const Step& step);
void note_use_in_other_block(State& s, uint32_t id, Definition& definition);
/// Returns where the enumerant's parameters end.
uint32_t check_enumerant(State& s, const Instruction& inst, uint32_t at, OperandKind kind);

WHITTLE_ALWAYS_INLINE inline void note_use(State& s, uint32_t id, Definition& definition) {
  if (definition.block != s.block && definition.block != s.entry_block && definition.block != 0 &&
      definition.last_using_block != s.block) {
    note_use_in_other_block(s, id, definition);
  }
}

/// For a step whose action is kValue or kType.
WHITTLE_ALWAYS_INLINE inline const Type& check_typed_id(State& s, const Instruction& inst,
                                                        uint32_t id, const Step& step) {
  Definition& definition = s[id];
  const bool is_direct = (step.relations & kThroughPointer) == 0;
  const Traits mask = is_direct ? step.mask : kIsValue | kPointer;
  if ((definition.traits & mask) != (is_direct ? step.required : mask)) [[unlikely]] {
    refuse_operand(s, id, step);
  }
  if (step.action == Action::kValue) note_use(s, id, definition);
  const Type& type = *definition.type;
  if (step.relations == 0) return type;
  const Type& other = step.other == 0 ? *inst.type : s.type_of(inst[step.other - 1]);
  // Equal types satisfy most relations.
  constexpr uint8_t kReflexive = kSameType | kSameLanes | kSameWidth | kSameComponent;
  if (type != other || (step.relations & ~kReflexive) != 0) {
    check_uncommon_relations(s, inst, id, step);
  }
  return type;
}

}  // namespace whittle::spirv::validation
