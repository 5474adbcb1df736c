#include "sil/opt/cse.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/dominators.h"
#include "core/value_table.h"
#include "sil/ir/control_flow.h"
#include "sil/ir/hidden_types.h"
#include "sil/ir/scan.h"
#include "sil/opt/expression.h"
#include "sil/opt/lifetime_extender.h"
#include "sil/opt/release_timing.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/operand_use.h"
#include "sil/text/builder.h"

namespace whittle::sil {
namespace {

/// The `ref_element_addr` of the storage behind a call of a class's lazy getter, or null.
const Instruction* lazy_storage(const Instruction& call) {
  Function* getter = call.is(Op::apply) ? call.direct_callee() : nullptr;
  if (!getter || !getter->has("lazy_getter")) return nullptr;
  // A function or a generic value is stored in another form than it is returned in.
  const FunctionType& type = getter->signature();
  if (type.arguments.size() != 1 || type.arguments.front().convention != Convention::Guaranteed ||
      type.results.size() != 1 || !type.generic_names.empty() ||
      type.results.front().type.text().find("->") != npos ||
      type.results.front().type.text().find(".Type") != npos) {
    return nullptr;
  }
  for (const Instruction* instruction : getter->instructions()) {
    if (instruction->is(Op::ref_element_addr)) {
      return instruction->operand()->is_function_argument() ? instruction : nullptr;
    }
  }
  return nullptr;
}

/// The first call has filled the storage, and a setter can only fill it again.
void replace_by_load(Instruction& call, const Instruction& storage) {
  Builder builder = Builder::before(&call);
  const bool is_trivial = call.result()->ownership == Ownership::None;
  Value* object = builder.begin_borrow(call.arguments().front());
  Value* address =
      builder.value(fmt::format("ref_element_addr %0, #{}", storage.member()), {object});
  Value* access = builder.value("begin_access [read] [dynamic] %0", {address});
  Value* optional = builder.value(is_trivial ? "load [trivial] %0" : "load [copy] %0", {access});
  builder.emit("end_access %0", {access});
  builder.end_borrow(object);
  call.result()->replace_all_uses_with(
      builder.value("unchecked_enum_data %0, #Optional.some!enumelt", {optional}));
  call.erase();
}

bool is_candidate(const Instruction& instruction) {
  if (instruction.results().size() != 1) return false;
  if (instruction.is(Op::apply)) return lazy_storage(instruction) != nullptr;
  if (effect_of(instruction) != Effect::Pure || instruction.forwarding) return false;
  // One that is made of trivial parts may still be noncopyable, and so have an owner of its own.
  const Value* result = instruction.result();
  const bool is_aggregate = instruction.is(Op::struct_) || instruction.is(Op::enum_);
  if (is_aggregate && result->ownership != Ownership::Guaranteed &&
      !is_trivial_in(instruction.function(), result->type))
    return false;
  const bool consumes = std::ranges::any_of(instruction.operands(), [&](const Value* operand) {
    return operand->ownership == Ownership::Owned &&
           info(instruction.op).first_use == OperandUse::Forward;
  });
  return !consumes && result->ownership != Ownership::Unowned;
}

Value* compared_operand(Instruction& instruction, uint32_t index) {
  const OperandUse use = operand_use({&instruction, index});
  const bool escapes =
      use == OperandUse::Escape || use == OperandUse::Bits || use == OperandUse::Unknown;
  return escapes ? instruction.operand(index) : underlying_value(instruction.operand(index));
}

class Eliminator {
 public:
  explicit Eliminator(Function& function) : function_(function), extender_(function) {}

  void run() {
    const ControlFlow& flow = function_.control_flow();
    table_.reset(function_.instruction_id_limit());
    for (const core::Node node : flow.dominators().preorder()) {
      std::vector<Instruction*> instructions;
      for (Instruction* instruction : *function_.block(node)) instructions.push_back(instruction);
      for (Instruction* instruction : instructions) {
        if (instruction->is_erased() || !is_candidate(*instruction)) continue;
        Instruction*& leader = find_leader(*instruction);
        const bool is_available = leader && flow.dominates(leader->block(), instruction->block());
        if (!is_available || !replace(*instruction, *leader)) leader = instruction;
      }
    }
  }

 private:
  Instruction*& find_leader(Instruction& instruction) {
    const std::string label = operation_label(instruction);
    const auto count = static_cast<uint32_t>(instruction.operands().size());
    auto hash = static_cast<uint32_t>(std::hash<std::string>()(label));
    for (uint32_t index = 0; index < count; ++index) {
      hash = core::hash_word(hash, compared_operand(instruction, index)->id);
    }
    return table_.leader(hash, [&](Instruction* other) {
      if (other->operands().size() != count || operation_label(*other) != label) return false;
      for (uint32_t index = 0; index < count; ++index) {
        if (compared_operand(*other, index) != compared_operand(instruction, index)) return false;
      }
      return true;
    });
  }

  bool replace(Instruction& duplicate, const Instruction& leader) {
    if (duplicate.is(Op::apply)) {
      replace_by_load(duplicate, *lazy_storage(duplicate));
      return true;
    }
    Value* result = duplicate.result();
    const OperandUse use = info(duplicate.op).first_use;
    const bool is_interior = use == OperandUse::Interior || use == OperandUse::AnyInterior;
    const bool changes_scope = (is_interior || result->ownership != Ownership::None) &&
                               !std::ranges::equal(duplicate.operands(), leader.operands());
    if (changes_scope) {
      const Dependents dependents = find_dependents(result);
      if (dependents.escape.user || dependents.reaches_phi() ||
          extender_.can_cover(leader.result(), users_of(dependents.uses))) {
        return false;
      }
    }
    result->replace_all_uses_with(leader.result());
    duplicate.erase();
    if (changes_scope) extender_.repair(leader.result());
    return true;
  }

  Function& function_;
  LifetimeExtender extender_;
  core::ValueTable<Instruction*> table_;
};

}  // namespace

void eliminate_common_subexpressions(Function& function) { Eliminator(function).run(); }

}  // namespace whittle::sil
