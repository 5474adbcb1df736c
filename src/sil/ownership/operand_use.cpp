#include "sil/ownership/operand_use.h"
#include "sil/ir/hidden_types.h"

#include <algorithm>

namespace whittle::sil {
namespace {

OperandUse table_use(const Instruction& instruction, size_t index) {
  return index == 0 ? info(instruction.op).first_use : info(instruction.op).other_uses;
}

OperandUse argument_use(Convention convention, bool lasts_past_call) {
  switch (convention) {
    case Convention::Owned: return OperandUse::Consume;
    case Convention::Guaranteed: return lasts_past_call ? OperandUse::Borrow : OperandUse::Instant;
    case Convention::Unowned: return OperandUse::Inspect;
    default: return OperandUse::Trivial;
  }
}

OperandUse apply_use(const Instruction& apply, size_t index) {
  if (apply.is(Op::partial_apply)) {
    return apply.has("on_stack") ? OperandUse::Borrow : OperandUse::Consume;
  }
  const bool is_coroutine = apply.is(Op::begin_apply);
  if (index > 0) return argument_use(apply.parameter_of(index).convention, is_coroutine);
  const bool consumes_callee = apply.callee_type().has("@callee_owned");
  return argument_use(consumes_callee ? Convention::Owned : Convention::Guaranteed, is_coroutine);
}

OperandUse branch_use(const Instruction& branch, size_t index) {
  const Value* phi = branch.successors().front()->arguments()[index];
  switch (phi->ownership) {
    case Ownership::Owned: return OperandUse::Move;
    case Ownership::Guaranteed:
      return phi->is_reborrow ? OperandUse::Reborrow : OperandUse::Project;
    case Ownership::Unowned: return OperandUse::Inspect;
    case Ownership::None: break;
  }
  return OperandUse::Trivial;
}

/// Builtins that compute a number from numbers. Their names go on with `_` and a type.
bool is_arithmetic_builtin(std::string_view name) {
  static constexpr std::string_view kStems[] = {
      "add",           "sub",           "mul",     "and",      "or",      "xor",
      "shl",           "lshr",          "ashr",    "sadd",     "uadd",    "ssub",
      "usub",          "smul",          "umul",    "sdiv",     "udiv",    "srem",
      "urem",          "cmp",           "fcmp",    "fadd",     "fsub",    "fmul",
      "fdiv",          "fneg",          "trunc",   "zext",     "sext",    "truncOrBitCast",
      "zextOrBitCast", "sextOrBitCast", "fpext",   "fptrunc",  "sitofp",  "uitofp",
      "fptosi",        "fptoui",        "bitcast", "ptrtoint", "inttoptr"};
  return name.starts_with("int_expect_") || name.starts_with("s_to_") ||
         name.starts_with("u_to_") ||
         std::ranges::find(kStems, name.substr(0, name.find('_'))) != std::end(kStems);
}

OperandUse builtin_use(std::string_view name) {
  if (name == "willThrow" || name == "errorInMain" || name == "unexpectedError" ||
      name == "isUnique" || name == "classifyBridgeObject" || is_arithmetic_builtin(name)) {
    return OperandUse::Instant;
  }
  return name == "COWBufferForReading" ? OperandUse::Consume : OperandUse::Unknown;
}

}  // namespace

OperandUse operand_use(Use use) {
  const Instruction& user = *use.user;
  const OperandUse listed = table_use(user, use.index);
  if (listed == OperandUse::Forward) {
    switch (forwarded_ownership(user)) {
      case Ownership::Owned: return OperandUse::Move;
      case Ownership::Guaranteed: return OperandUse::Project;
      case Ownership::Unowned: return OperandUse::Inspect;
      case Ownership::None: return OperandUse::Trivial;
    }
  }
  if (user.is(Op::unchecked_ownership_conversion) &&
      user.syntax.find("@owned to") != std::string_view::npos) {
    return OperandUse::Consume;
  }
  if (listed != OperandUse::Call) return listed;
  switch (user.op) {
    case Op::br: return branch_use(user, use.index);
    case Op::builtin: return builtin_use(user.quoted());
    case Op::yield:
      return argument_use(user.function().signature().yields[use.index].convention, false);
    case Op::copyable_to_moveonlywrapper:
      return user.has("owned") ? OperandUse::Consume : OperandUse::Project;
    default: return apply_use(user, use.index);
  }
}

bool accepts(OperandUse use, Ownership ownership) {
  if (ownership == Ownership::None) return true;
  switch (use) {
    case OperandUse::Trivial: return false;
    case OperandUse::Destroy:
    case OperandUse::Consume:
    case OperandUse::Move: return ownership == Ownership::Owned;
    case OperandUse::Interior:
    case OperandUse::Project:
    case OperandUse::EndBorrow:
    case OperandUse::Reborrow: return ownership == Ownership::Guaranteed;
    default: return true;
  }
}

Ownership forwarded_ownership(const Instruction& instruction) {
  if (instruction.forwarding) return *instruction.forwarding;
  Ownership doubtful = Ownership::None;
  for (size_t index = 0; index < instruction.operands().size(); ++index) {
    if (table_use(instruction, index) != OperandUse::Forward) break;
    const Value* operand = instruction.operand(index);
    if (operand->ownership == Ownership::None) continue;
    if (!operand->may_be_trivial) return operand->ownership;
    doubtful = operand->ownership;
  }
  return doubtful;
}

std::vector<Value*> forwarded_values(Use use) {
  const Instruction& user = *use.user;
  std::vector<Value*> values(user.results().begin(), user.results().end());
  if (user.is(Op::br)) {
    values.push_back(user.successors().front()->arguments()[use.index]);
  } else {
    for (const Block* successor : user.successors()) {
      values.insert(values.end(), successor->arguments().begin(), successor->arguments().end());
    }
  }
  std::erase_if(values, [](const Value* value) { return value->ownership == Ownership::None; });
  return values;
}

Effect effect_of(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::load: return instruction.has("take") ? Effect::Write : Effect::Read;
    case Op::store: return instruction.has("assign") ? Effect::Any : Effect::Write;
    case Op::copy_addr: return instruction.has("init") ? Effect::Write : Effect::Any;
    case Op::builtin:
      return is_arithmetic_builtin(instruction.quoted()) ? Effect::Pure : Effect::Any;
    default: return info(instruction.op).effect;
  }
}

bool is_copy(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::copy_value:
    case Op::explicit_copy_value: return true;
    case Op::load: return instruction.has("copy");
    case Op::copy_addr:
    case Op::explicit_copy_addr:
      return !instruction.has("take") &&
             !is_trivial_in(instruction.function(), instruction.destination()->type.object());
    default: return false;
  }
}

bool allocates_stack(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::alloc_stack:
    case Op::alloc_pack:
    case Op::alloc_pack_metadata: return true;
    case Op::alloc_ref:
    case Op::alloc_ref_dynamic: return instruction.has("stack");
    case Op::partial_apply: return instruction.has("on_stack") && !instruction.function().is_ossa();
    case Op::begin_apply: return instruction.callee_type().has("@yield_once_2");
    case Op::builtin:
      return instruction.quoted() == "stackAlloc" ||
             instruction.quoted() == "unprotectedStackAlloc";
    default: return false;
  }
}

bool deallocates_stack(const Instruction& instruction) {
  return instruction.is(Op::dealloc_stack) || instruction.is(Op::dealloc_stack_ref) ||
         instruction.is(Op::dealloc_pack) || instruction.is(Op::dealloc_pack_metadata) ||
         (instruction.is(Op::builtin) && instruction.quoted() == "stackDealloc" &&
          !instruction.operands().empty());
}

}  // namespace whittle::sil
