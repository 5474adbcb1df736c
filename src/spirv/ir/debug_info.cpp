#include "spirv/ir/debug_info.h"

#include "spirv/ir/declarations.h"

namespace whittle::spirv {
namespace {

Id optional_operand(const Inst& inst, uint32_t index) {
  return index < inst.count ? inst[index] : Id{};
}

Id inlined_at_of(const Module& module, const Inst& inst) {
  return optional_operand(module[scope_of(module, inst.location)], debug_operand::kScopeInlinedAt);
}

/// Whether it is a DebugValue whose value could be an OpUndef.
bool describes_data(const Module& module, const Inst& inst) {
  return is_debug(inst, DebugOp::Value) && inst.count > debug_operand::kValue &&
         shape_of(module, module.resolve(inst[debug_operand::kValue])).is_data;
}

/// Whether one of the first few debug instructions at `position` gives a value to the same part of
/// the same variable as `earlier` does.
bool is_described_at(const Module& module, Id position, const Inst& earlier) {
  using namespace debug_operand;
  constexpr uint32_t kMaxSearched = 32;
  for (uint32_t i = 0; i < kMaxSearched && module.op(position) == Op::DebugInst; ++i) {
    const Inst& inst = module[std::exchange(position, module.next(position))];
    if (inst.count == earlier.count &&
        std::ranges::equal(inst.args().first(kValue), earlier.args().first(kValue)) &&
        std::ranges::equal(inst.args(kValue + 1), earlier.args(kValue + 1)) &&
        inlined_at_of(module, inst) == inlined_at_of(module, earlier)) {
      return true;
    }
  }
  return false;
}

/// The OpString, or none.
Id file_of(const Module& module, Id location) {
  const Inst& line = module[line_of(module, location)];
  const Id source = optional_operand(line, debug_operand::kSource);
  const Id file = line.op == Op::Line ? line[0]
                  : module.op(source) == Op::DebugInst
                      ? optional_operand(module[source], debug_operand::kSource)
                      : Id{};
  return module.op(file) == Op::String ? file : Id{};
}

}  // namespace

Id make_location(Module& module, Id line, Id scope) {
  if (!line && !scope) return {};
  return module.intern(Op::Location, {}, {line, scope}, literals_from(0));
}

uint32_t line_number(const Module& module, Id location) {
  const Id line = line_of(module, location);
  if (!line) return 0;
  if (module.op(line) == Op::Line) return module[line].word(1);
  const Id start = optional_operand(module[line], debug_operand::kLineStart);
  return static_cast<uint32_t>(integer_value(module, start).value_or(0));
}

std::string_view file_name(const Module& module, Id location) {
  const Id file = file_of(module, location);
  return file ? StringDecl(module[file]).text() : std::string_view();
}

Id as_plain_line(Module& module, Id location) {
  const Id file = location ? file_of(module, location) : Id{};
  if (!file) return {};
  if (const Id line = line_of(module, location); module.op(line) == Op::Line)
    return make_location(module, line, {});
  const Id line = module.intern(
      Op::Line, {}, {file, literal(line_number(module, location)), literal(0)}, literals_from(1));
  return make_location(module, line, {});
}

bool describes_source(const Module& module, const Inst& inst) {
  return inst.op == Op::DebugInst || (inst.op == Op::ExtInstWithForwardRefsKHR &&
                                      is_debug_set(module.instruction_set(Extended(inst).set())));
}

bool imports_debug_info(const Module& module) {
  for (Id id : module.list(Section::Imports)) {
    if (is_debug_set(module.instruction_set(id))) return true;
  }
  return false;
}

void forget_described_value(Module& module, Id id) {
  Inst& inst = module[id];
  if (!describes_data(module, inst)) return module.unlink(id);
  Id& value = inst.operand(debug_operand::kValue);
  value = make_undef(module, module.type_of(module.resolve(value)));
  if (inst.any_id([&](Id operand) { return !module[operand].is_global; })) module.unlink(id);
}

void forget_described_values(Module& module, Id before, Id after, Id position) {
  IdList values;
  for (Id id : module.between(before, after)) {
    if (describes_data(module, module[id])) values.push_back(id);
  }
  for (Id id : values) {
    if (is_described_at(module, position, module[id])) continue;
    module.move_before(position, id, id);
    forget_described_value(module, id);
    if (module.prev(position) == id) position = id;
  }
}

void describe_argument(Module& module, Id id) {
  Inst& inst = module[id];
  if (!is_debug(inst, DebugOp::Declare) || inst.count <= debug_operand::kValue) return;
  const Inst& described = module[inst[debug_operand::kValue]];
  if (!is_pointer(module, described.type)) {
    inst.operand(debug_operand::kNumber) = literal(DebugOp::Value);
  } else if (described.is_global ||
             (described.op != Op::Variable && described.op != Op::FunctionParameter)) {
    module.unlink(id);
  }
}

uint64_t debug_size(const Module& module, const Function& function) {
  SparseSet inlinings(module);
  uint64_t size = 0;
  for (Id id : module.list(function.body)) {
    size += module.op(id) == Op::DebugInst;
    Id link = inlined_at_of(module, module[id]);
    while (is_debug(module[link], DebugOp::InlinedAt) && inlinings.insert(link)) {
      link = optional_operand(module[link], debug_operand::kInlinedAtOuter);
    }
  }
  return size + inlinings.size();
}

void forget_removed_globals(Module& module) {
  Id none;
  for (Id id : module.list(Section::Globals)) {
    Inst& inst = module[id];
    if (!describes_source(module, inst)) continue;
    inst.for_each_id([&](Id& operand) {
      if (module[operand].is_global && module.op(operand) != Op::Nop) return;
      const Id set = inst[debug_operand::kSet];
      if (!none || module[none][debug_operand::kSet] != set) {
        none = module.create(Op::DebugInst, inst.type, {set, literal(DebugOp::InfoNone)},
                             kDebugLiterals);
        module[module.insert_before(id, none)].is_global = true;
      }
      operand = none;
    });
  }
}

Id InlinedLocations::operator()(Id location) {
  using namespace debug_operand;
  const Id scope = scope_of(module_, location);
  if (!scope || !scope_of(module_, call_)) return location;
  const Inst& old = module_[scope];
  const Id chain = inlined_at(optional_operand(old, kScopeInlinedAt));
  const Id inlined = module_.intern(Op::DebugInst, old.type,
                                    {old[kSet], old[kNumber], old[kScope], chain}, kDebugLiterals);
  return make_location(module_, line_of(module_, location), inlined);
}

// The callee's own chain of inlinings, innermost first, is copied so that it ends in the call.
Id InlinedLocations::inlined_at(Id callee_inlined_at) {
  using namespace debug_operand;
  if (chains_.empty()) {
    const Inst& call_scope = module_[scope_of(module_, call_)];
    const uint32_t line = line_number(module_, call_);
    const bool line_is_id =
        module_.instruction_set(call_scope[kSet]) == InstructionSet::ShaderDebug;
    const Id line_operand = line_is_id ? make_uint(module_, line) : literal(line);
    IdList operands{call_scope[kSet], literal(DebugOp::InlinedAt), line_operand,
                    call_scope[kScope]};
    if (call_scope.count > kScopeInlinedAt) operands.push_back(call_scope[kScopeInlinedAt]);
    const LiteralMask literals = line_is_id ? kDebugLiterals : 0b110;
    chains_[Id{}] =
        declare(module_, Section::Globals, Op::DebugInst, call_scope.type, operands, literals);
  }

  IdList uncopied;
  Id link = callee_inlined_at;
  while (!chains_.contains(link)) {
    if (is_debug(module_[link], DebugOp::InlinedAt) && module_[link].count >= kInlinedAtOuter) {
      uncopied.push_back(link);
      link = optional_operand(module_[link], kInlinedAtOuter);
    } else {
      link = {};
    }
  }
  Id outer = chains_[link];
  for (size_t i = uncopied.size(); i-- > 0;) {
    const Inst& old = module_[uncopied[i]];
    IdList operands(old.operands, old.operands + kInlinedAtOuter);
    operands.push_back(outer);
    outer = declare(module_, Section::Globals, old.op, old.type, operands, old.literals);
    chains_[uncopied[i]] = outer;
  }
  return outer;
}

}  // namespace whittle::spirv
