#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sil/ir/opcode.h"
#include "sil/ir/type.h"

/// Values, instructions, blocks and functions.
///
/// All of them live as long as their function: an erased instruction or block is only unlinked and
/// marked, so a pass may keep pointers in a worklist and test `is_erased`. Their `id`s are dense
/// and index side tables. Every mutation marks the function as changed, and only a changed function
/// is printed anew. New instructions come from a Builder (sil/text/builder.h).
namespace whittle::sil {

class Block;
class ControlFlow;
class Function;
class Instruction;
class Module;
class Value;

enum class Ownership : uint8_t { None, Unowned, Guaranteed, Owned };

std::string_view to_string(Ownership ownership);

/// One operand of one instruction.
struct Use {
  Instruction* user = nullptr;
  uint32_t index = 0;

  Value* value() const;
  bool operator==(const Use&) const = default;
};

/// An instruction's result, a block argument, or `undef`.
class Value {
 public:
  uint32_t id = 0;
  std::string_view name;  ///< As in the input, without `%`; empty for new values.
  Type type;              ///< May be unknown.
  /// Whether `type` is known to be what swiftc would print. Only then may it be written as SIL.
  bool type_is_exact = false;
  /// Spelled for arguments, inferred for results (sil/ownership/inference.h).
  Ownership ownership = Ownership::None;
  /// Set where the text does not reveal whether the type is trivial: `ownership` may be None.
  bool may_be_trivial = false;
  bool is_reborrow = false;  ///< A phi that continues a borrow scope.
  std::string_view flags;    ///< An argument's other attributes, such as `@closureCapture `.

  /// Null for arguments and undef.
  Instruction* definition() const { return definition_; }
  /// The definition if it has this opcode, or else null.
  Instruction* defined_by(Op op) const;
  /// Null for undef.
  Block* block() const;
  bool is_argument() const { return argument_of_ != nullptr; }
  bool is_function_argument() const;
  /// An argument that `br` instructions fill, rather than a call or another terminator.
  bool is_phi() const;
  bool is_undef() const { return !definition_ && !argument_of_; }
  /// The position among the definition's results or the block's arguments.
  uint32_t index() const { return index_; }

  /// In no particular order. Copy it before changing the users.
  const std::vector<Use>& uses() const { return uses_; }
  /// Redirects every use. Keeping lifetimes valid is up to the caller.
  void replace_all_uses_with(Value* replacement);

 private:
  friend class Block;
  friend class Instruction;

  Instruction* definition_ = nullptr;
  Block* argument_of_ = nullptr;
  uint32_t index_ = 0;
  std::vector<Use> uses_;
};

/// The holes in an instruction's `syntax`, each standing for the next item of its kind.
enum Hole : char {
  kOperandHole = 1,
  kTypedOperandHole,  ///< An operand that may be followed by ` : $Type`.
  kTypeHole,
  kSuccessorHole,
};

/// A place in the Swift source.
struct SourceLocation {
  std::string_view file;  ///< With the escapes of a string literal.
  uint32_t line = 0;      ///< Zero where there is none.
  uint32_t column = 0;

  explicit operator bool() const { return line != 0; }
  /// `file:line:column`.
  std::string to_string() const;
};

/// One of some two hundred kinds, all with the same fields. What is not an attribute, operand, type
/// or successor stays text in `syntax`, so `%1 = struct_extract %0, #S.x` has the syntax
/// "\1, #S.x". Only `br` has arguments for its successor; the parser gives `cond_br` none.
class Instruction {
 public:
  Op op = Op::unreachable;
  uint32_t id = 0;
  std::vector<std::string_view> attributes;  ///< The leading `[copy]`, `[lexical]`, unbracketed.
  std::string_view syntax;                   ///< Owned by the module: see Module::save.
  std::vector<Type> types;                   ///< The `$` types, other than those of operands.
  std::optional<Ownership> forwarding;       ///< A spelled `forwarding: @owned`.
  SourceLocation location;
  std::string_view debug_suffix;  ///< `, loc "a.swift":1:2, scope 3`, or empty.
  uint32_t line = 0;              ///< In the SIL text; zero for new instructions.
  uint32_t column = 0;

  bool is(Op other) const { return op == other; }
  bool is_terminator() const { return sil::is_terminator(op); }
  bool is_erased() const { return block_ == nullptr; }
  Block* block() const { return block_; }
  Function& function() const { return *function_; }
  Instruction* next() const { return next_; }
  Instruction* previous() const { return previous_; }
  /// For two instructions of one block, in amortized constant time.
  bool comes_before(const Instruction* other) const;

  std::span<Value* const> operands() const { return operands_; }
  Value* operand(size_t index = 0) const { return operands_[index]; }
  std::span<Value* const> results() const { return results_; }
  /// The first result, or null.
  Value* result() const { return results_.empty() ? nullptr : results_.front(); }
  std::span<Block* const> successors() const { return successors_; }

  bool has(std::string_view attribute) const;
  /// The first `@name`, without the `@`.
  std::string_view symbol() const;
  /// The first `#Type.member!kind`, without the `#`.
  std::string_view member() const;
  /// The last name of `member`: `x` for `#S.x`, `some` for `#Optional.some!enumelt`.
  std::string_view field() const;
  /// What follows the last comma: the digits of a literal or of a tuple index.
  std::string_view literal() const;
  /// The first string literal, without quotes: a builtin's name.
  std::string_view quoted() const;
  /// For `switch_enum` and `switch_enum_addr`, each successor's case name; empty for the default.
  std::vector<std::string_view> case_names() const;

  /// `store`, `store_borrow`, `assign` and `copy_addr` go from a source to a destination.
  Value* source() const { return operands_[0]; }
  Value* destination() const { return operands_[1]; }

  /// `apply`, `try_apply`, `begin_apply` and `partial_apply`.
  bool is_apply() const;
  Value* callee() const { return operands_.front(); }
  std::span<Value* const> arguments() const { return operands().subspan(1); }
  /// Before substitution.
  const FunctionType& callee_type() const { return *types.back().function(); }
  /// The generic arguments of an apply or a builtin.
  std::vector<Type> substitutions() const;
  /// The parameter that an apply's operand is passed to. The callee is operand 0 and has none.
  const Parameter& parameter_of(size_t operand_index) const;
  /// The module's function that an apply calls directly, or null.
  Function* direct_callee() const;

  void set_operand(size_t index, Value* value);
  /// Appends an operand, for which `syntax` needs a hole, except in a `br`.
  void add_operand(Value* value);
  void remove_operand(size_t index);
  Value* add_result();
  void add_successor(Block* block);
  void add_attribute(std::string_view attribute);
  void remove_attribute(std::string_view attribute);

  /// Links this instruction, new or not, before `position`, or last if that is null.
  void move_to(Block* block, Instruction* position);
  void move_before(Instruction* position) { move_to(position->block(), position); }
  /// Unlinks this instruction and drops its operands. Its results must end up unused.
  void erase();

 private:
  friend class Block;
  friend class Function;

  void unlink();
  void link_use(size_t index);
  void unlink_use(size_t index);

  Function* function_ = nullptr;
  Block* block_ = nullptr;
  Instruction* next_ = nullptr;
  Instruction* previous_ = nullptr;
  mutable uint64_t order_ = 0;
  std::vector<Value*> operands_;
  std::vector<uint32_t> use_positions_;  ///< Where each operand is in its value's uses.
  std::vector<Value*> results_;
  std::vector<Block*> successors_;
};

class Block {
 public:
  /// Reads ahead, so a loop may erase the instruction that it is at, but not the following one.
  class Iterator {
   public:
    explicit Iterator(Instruction* at) : at_(at), next_(at ? at->next() : nullptr) {}
    Instruction* operator*() const { return at_; }
    Iterator& operator++() { return *this = Iterator(next_); }
    bool operator==(const Iterator& other) const { return at_ == other.at_; }

   private:
    Instruction* at_;
    Instruction* next_;
  };

  uint32_t id = 0;
  std::string_view name;  ///< As in the input; empty for new blocks.
  uint32_t line = 0;

  Function& function() const { return *function_; }
  bool is_entry() const { return id == 0; }
  bool is_erased() const { return is_erased_; }
  Iterator begin() const { return Iterator(first_); }
  static Iterator end() { return Iterator(nullptr); }
  Instruction* first() const { return first_; }
  /// The last instruction, which in a finished block is its terminator.
  Instruction* terminator() const { return last_; }

  std::span<Value* const> arguments() const { return arguments_; }
  std::span<Block* const> successors() const;
  /// One entry an edge.
  std::span<Block* const> predecessors() const { return predecessors_; }
  Block* single_predecessor() const;

  /// `type` must be exact. The caller adds an operand to each incoming `br`.
  Value* add_argument(Type type, Ownership ownership);
  /// Removes an unused argument, and the matching operand of each incoming `br`.
  void remove_argument(size_t index);
  /// Moves `position` and all after it to a new block, and leaves this one without a terminator.
  Block* split_before(Instruction* position);
  /// Erases the block with its instructions.
  void erase();

 private:
  friend class Function;
  friend class Instruction;

  Function* function_ = nullptr;
  Instruction* first_ = nullptr;
  Instruction* last_ = nullptr;
  bool is_erased_ = false;
  bool is_ordered_ = true;
  std::vector<Value*> arguments_;
  std::vector<Block*> predecessors_;
};

class Function {
 public:
  Function(Module& module, std::string_view name, Type type);
  ~Function();

  std::string_view name;                     ///< Without the `@`.
  std::string_view display_name;             ///< The demangled name from swiftc's comment, if any.
  Type type;                                 ///< Always a function type.
  std::string_view linkage;                  ///< `hidden`, `private`, …; empty for public.
  std::vector<std::string_view> attributes;  ///< `ossa`, `_semantics "x"`, …, unbracketed.
  std::vector<std::string_view> effects;     ///< The `[%0: noescape]` lines that open the body.
  std::string_view text;                     ///< The input, from `sil` to the end of the last line.
  uint32_t line = 0;
  /// Why the body was not understood. Such a function has no blocks and is printed as it came.
  std::string opaque_reason;

  Module& module() const { return module_; }
  const FunctionType& signature() const { return *type.function(); }
  bool has(std::string_view attribute) const;
  bool is_ossa() const { return has("ossa"); }
  bool has_body() const { return !blocks_.empty(); }
  Block* entry() { return &blocks_.front(); }
  const Block* entry() const { return &blocks_.front(); }

  /// The blocks that are not erased, in order of creation: a snapshot.
  std::vector<Block*> blocks();
  /// The instructions of the reachable blocks, definitions before uses: a snapshot.
  std::vector<Instruction*> instructions();
  /// The arguments and results of the reachable blocks, in the same order.
  std::vector<Value*> values();
  Block* block(uint32_t id) { return &blocks_[id]; }
  size_t block_id_limit() const { return blocks_.size(); }
  size_t value_id_limit() const { return values_.size(); }
  size_t instruction_id_limit() const { return instructions_.size(); }

  /// The analyses of the present control flow, computed on demand.
  const ControlFlow& control_flow();

  Block* add_block();
  /// An instruction that is in no block yet. Prefer a Builder.
  Instruction* new_instruction(Op op);
  Value* undef(Type undef_type);
  /// Leaves a declaration, to which `add_block` can give a new body. Invalidates all pointers.
  void clear_body();

  /// Mutating methods call this. Call it after writing a public field.
  void touch() { ++revision_; }
  /// Grows with every change, and is zero for a function as it was read.
  uint64_t revision() const { return revision_; }
  uint64_t edge_revision() const { return edge_revision_; }
  void mark_as_read() { revision_ = 0; }

 private:
  friend class Block;
  friend class Instruction;

  Value* new_value();
  void touch_edges();

  Module& module_;
  std::deque<Block> blocks_;
  std::deque<Instruction> instructions_;
  std::deque<Value> values_;
  uint64_t revision_ = 1;
  uint64_t edge_revision_ = 0;
  /// The last is the present one. Earlier ones stay, emptied, to report their own stale use.
  std::vector<std::unique_ptr<ControlFlow>> control_flows_;
};

inline Value* Use::value() const { return user->operand(index); }

}  // namespace whittle::sil
