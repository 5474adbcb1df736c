#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace whittle::sil {

/// Enumerators are spelled as in SIL: `Op::copy_value`, `Op::struct_`.
enum class Op : uint8_t {
#define SIL_OPCODE(name, ...) name,
#include "sil/ir/opcodes.def"
#undef SIL_OPCODE
};

/// What an instruction does with an operand. A value without ownership suits every use.
enum class OperandUse : uint8_t {
  Trivial,      ///< Takes only values without ownership.
  NonUse,       ///< Names the value, which need not be alive.
  Instant,      ///< Needs an owned or guaranteed value for the moment.
  Inspect,      ///< The same, and takes unowned values too.
  Bits,         ///< Takes the value's bits, with no claim on its lifetime.
  Escape,       ///< Makes something that depends on the value in a way that is not tracked.
  Borrow,       ///< Needs the value until the scope that the instruction opens has ended.
  Enclose,      ///< Declares that a guaranteed phi lives inside the value.
  Interior,     ///< Yields an address inside a guaranteed value.
  AnyInterior,  ///< Yields an address inside an owned or guaranteed value.
  Project,      ///< Passes a guaranteed value, or a part of it, on to the results.
  EndBorrow,    ///< Ends a borrow scope.
  Reborrow,     ///< Ends a borrow scope, which goes on as a phi.
  Destroy,      ///< Ends an owned value.
  Consume,      ///< Takes over an owned value, and could not do with a guaranteed one.
  Move,         ///< Takes over an owned value, and would as well forward a guaranteed one.
  Unknown,      ///< Nothing is known, so the value is left alone.
  // The table only. `operand_use` resolves these for one operand.
  Forward,  ///< Move or Project, by the ownership that the instruction forwards.
  Call,     ///< Given by a convention, a block argument or a builtin's name.
};

/// The ownership of an instruction's results, where their types are not trivial.
enum class ResultRule : uint8_t {
  None,
  Owned,
  Guaranteed,
  Unowned,
  Forward,  ///< That of the operands.
  Part,     ///< That of the operand, of which the result is a part that may be trivial.
  Special,
};

/// Where the type of an instruction's result comes from.
enum class TypeRule : uint8_t {
  Nothing,  ///< There is no result.
  First,    ///< The first type that the instruction spells.
  Last,
  FirstAddress,
  LastAddress,
  Operand,  ///< That of the first operand.
  Loaded,   ///< What the first operand points to.
  Field,    ///< That of a field, element or payload of the first operand.
  Special,
  Unknown,
};

enum class Effect : uint8_t {
  Pure,    ///< A function of its operands.
  Read,    ///< Reads memory, and can go if its result is unused.
  Marker,  ///< Changes no initialized memory, but has a meaning in its place.
  Write,   ///< Writes only through its operands or to fresh memory, and runs no other code.
  Any,     ///< May run any code, as a call or a deinit does.
};

struct OpInfo {
  std::string_view name;
  OperandUse first_use;
  OperandUse other_uses;
  ResultRule result;
  TypeRule type;
  Effect effect;
  std::string_view form;
};

const OpInfo& info(Op op);
std::optional<Op> find_op(std::string_view name);

constexpr bool is_terminator(Op op) { return op >= Op::unreachable; }

}  // namespace whittle::sil
