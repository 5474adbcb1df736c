#pragma once

// Lines and scopes are not instructions in the IR: each instruction has a `location`, an interned
// pair of the OpLine or DebugLine and the DebugScope that were in force. The rest of the three
// debug instruction sets become DebugInst, whose uses keep nothing alive.

#include "spirv/ir/side_table.h"

namespace whittle::spirv {

/// Numbers that the debug instruction sets share.
enum class DebugOp : uint32_t {
  InfoNone = 0,
  Scope = 23,
  NoScope = 24,
  InlinedAt = 25,
  Declare = 28,
  Value = 29,
  FunctionDefinition = 101,
  Line = 103,
  NoLine = 104,
};

/// Operand positions in a DebugInst.
namespace debug_operand {
inline constexpr uint32_t kSet = 0;
inline constexpr uint32_t kNumber = 1;
inline constexpr uint32_t kScope = 2;           ///< Of DebugScope.
inline constexpr uint32_t kScopeInlinedAt = 3;  ///< Of DebugScope.
inline constexpr uint32_t kValue = 3;           ///< Of DebugDeclare and DebugValue.
inline constexpr uint32_t kInlinedAtOuter = 4;  ///< Of DebugInlinedAt.
inline constexpr uint32_t kSource = 2;          ///< Of DebugLine; and of DebugSource, its file.
inline constexpr uint32_t kLineStart = 3;       ///< Of DebugLine.
}  // namespace debug_operand

inline constexpr LiteralMask kDebugLiterals = 1U << debug_operand::kNumber;

inline bool is_debug(const Inst& inst, DebugOp op) {
  return inst.op == Op::DebugInst && inst.enumerant<DebugOp>(debug_operand::kNumber) == op;
}

/// None if both parts are.
Id make_location(Module& module, Id line, Id scope);
inline Id line_of(const Module& module, Id location) {
  return location ? module[location][0] : Id{};
}
inline Id scope_of(const Module& module, Id location) {
  return location ? module[location][1] : Id{};
}
/// Zero where the location has no line.
uint32_t line_number(const Module& module, Id location);
std::string_view file_name(const Module& module, Id location);
/// The same file and line as an OpLine, without a scope.
Id as_plain_line(Module& module, Id location);

/// Whether a global instruction belongs to a debug instruction set.
bool describes_source(const Module& module, const Inst& inst);

bool imports_debug_info(const Module& module);

/// For a debug instruction that names something which is about to go. A DebugValue stays, and says
/// that the value is unknown: without it a debugger would show the variable's previous value.
void forget_described_value(Module& module, Id id);

/// The same for the DebugValues strictly between `before` and `after`, in code that is about to go
/// or to lose its branch. They move before `position`, unless the variable is described there.
void forget_described_values(Module& module, Id before, Id after, Id position);

/// For a debug instruction in which an argument may have taken the place of a parameter. A
/// DebugDeclare takes only a local variable or a parameter, so it becomes a DebugValue, or goes.
void describe_argument(Module& module, Id id);

/// What each copy of the function adds in debug instructions, DebugInlinedAt among them.
uint64_t debug_size(const Module& module, const Function& function);

/// Makes global debug information say DebugInfoNone for functions and variables that were removed
/// or are no longer global.
void forget_removed_globals(Module& module);

/// Gives the locations of one inlined copy of a function the call as their place of inlining.
class InlinedLocations {
 public:
  InlinedLocations(Module& module, Id call_location)
      : module_(module), call_(call_location), chains_(module) {}

  Id operator()(Id location);

 private:
  Id inlined_at(Id callee_inlined_at);

  Module& module_;
  Id call_;
  /// The copy of each DebugInlinedAt of the callee. For no id, it holds that of the call itself.
  SideTable<Id> chains_;
};

}  // namespace whittle::spirv
