#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "sil/ir/function.h"

namespace whittle::sil {

/// Malformed text. `where` points into the text that was being read.
class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(const char* where, const std::string& cause)
      : std::runtime_error(cause), where(where) {}
  const char* where;
};

/// One instruction's text, taken apart, with its names not yet resolved.
struct InstructionSyntax {
  struct Operand {
    std::string_view name;  ///< With the `%`, or `undef`.
    Type type;              ///< Unknown unless it was spelled.
  };
  struct Successor {
    std::string_view label;
    size_t operands_before = 0;  ///< Those that follow are its arguments, in `br` and `cond_br`.
  };

  std::string_view op_name;
  std::optional<Op> op;  ///< Empty for an unknown instruction, of which no more is read.
  std::vector<std::string_view> results;
  std::vector<std::string_view> attributes;
  std::string syntax;
  std::vector<Operand> operands;
  std::vector<Type> types;
  std::vector<Successor> successors;
  std::optional<Ownership> forwarding;
  SourceLocation location;
  std::string_view debug_suffix;
};

/// Reads one instruction, which has no comment, reusing the memory of `into`. Throws SyntaxError.
void read_instruction(std::string_view text, TypeTable& types, InstructionSyntax& into);

/// Makes an unplaced instruction from all of `syntax` but its operands, successors and results.
Instruction* new_instruction(const InstructionSyntax& syntax, Function& function);

/// How many results an instruction has, or nothing if that depends on a type.
std::optional<size_t> result_count(const Instruction& instruction);

/// The type that `text` spells after its `$`. Throws SyntaxError.
Type read_type(std::string_view text, TypeTable& types);

/// Whether the type, which may be a part of one that was read, can stand alone in an instruction.
bool can_be_spelled(Type type);

/// The `%name` that `text` starts with, or an empty view.
std::string_view value_name_at(std::string_view text);

/// Whether swiftc reads a source location after the instruction. It prints one after all.
bool takes_location(Op op);

/// Reads `@owned`, `@guaranteed`, `@unowned` or `@none`.
std::optional<Ownership> find_ownership(std::string_view attribute);

}  // namespace whittle::sil
