#pragma once

#include <array>
#include <initializer_list>
#include <span>
#include <vector>

#include "core/value_table.h"
#include "spirv/grammar/operand_values.h"
#include "spirv/ir/inst.h"
#include "spirv/ir/slots.h"
#include "support/arena.h"
#include "support/compiler.h"
#include "support/small_vector.h"

namespace whittle::spirv {

using IdList = SmallVector<Id, 16>;

/// Operands to copy into a new instruction: a braced list or any contiguous range.
struct Operands : std::span<const Id> {
  using std::span<const Id>::span;
  Operands(std::span<const Id> ids) : std::span<const Id>(ids) {}
  Operands(std::initializer_list<Id> ids) : std::span<const Id>(ids.begin(), ids.size()) {}
  Operands(const IdList& ids) : std::span<const Id>(ids.data(), ids.size()) {}
};

/// The lists outside functions, in the order of a binary. Names and decorations hang on their
/// targets instead.
enum class Section : uint8_t {
  Capabilities,
  Extensions,
  Imports,
  MemoryModel,
  EntryPoints,
  ExecutionModes,
  Sources,
  Processed,
  AliasScopes,  ///< What decorations and memory operands of SPV_INTEL_memory_access_aliasing name.
  Globals,
  Trailer,  ///< What follows the functions.
};
inline constexpr size_t kSectionCount = static_cast<size_t>(Section::Trailer) + 1;

struct Function {
  Id id;  ///< The OpFunction.
  // The heads of three lists. A declaration has an empty body.
  Id parameters;
  Id variables;
  Id body;
  /// Regions cannot express its control flow, which is irreducible or nests too deep. So the body
  /// stays SPIR-V's own labels, phis and branches, and the pipeline does not optimize it.
  bool keeps_blocks = false;
};

inline constexpr uint32_t kVersion10 = 0x10000;
inline constexpr uint32_t kVersion14 = 0x10400;
inline constexpr uint32_t kVersion16 = 0x10600;

/// A module's instructions have outgrown their array. It cannot move while passes hold references
/// into it, so the work starts again from the input; see `with_enough_room`.
struct OutOfRoom {
  uint32_t wanted;
};

/// Calls `work(least_room)` until the modules that it makes with that room have had enough. Usual
/// ones need no second call, and the room grows so fast that all the others cost less than the
/// last.
template <typename Work>
auto with_enough_room(const Work& work, uint32_t least_room = 0) {
  while (true) {
    try {
      return work(least_room);
    } catch (const OutOfRoom& full) {
      least_room = full.wanted;
    }
  }
}

/// What holds for a module as a whole, and so for a copy of any part of it.
struct ModuleTraits {
  uint32_t version = 0;
  uint32_t generator = 0;
  /// It was read without the Shader capability, so its control flow needs no structure; see inst.h.
  bool is_kernel = false;
  // Which pointer types there have been. They spare passes a search through the globals.
  bool has_private_pointers = false;
  bool has_workgroup_pointers = false;
  /// Of the Function or Private class, to anything but plain data.
  bool has_pointers_to_copied_resources = false;
  bool has_spec_operations = false;  ///< It was read with some.
  /// Some declaration is Volatile or Coherent, so an access of unknown origin may be too.
  bool has_volatile_memory = false;
  /// A transform has done otherwise than it would for speed.
  bool has_favoured_size = false;
  /// It was read with ReadOptions::relaxed_types.
  bool has_relaxed_types = false;
  /// The DecorationTraits of all lists so far, whether or not something still has them.
  uint32_t traits_seen = 0;
};

/// Owns all instructions. References to them stay valid for as long as the module lives. Whatever
/// makes an instruction may throw OutOfRoom.
class Module : public ModuleTraits {
 public:
  static constexpr uint32_t kMaxInstructions = 1U << 24;

  /// Ids below `reserved_ids` exist from the start, for a reader to fill. It has room for the
  /// instructions that a binary of `expected_words` usually needs, and at least for `least_room`.
  explicit Module(uint32_t reserved_ids = 1, size_t expected_words = 0, uint32_t least_room = 0);
  /// A copy that shares nothing, with the same ids.
  Module(const Module& other, uint32_t least_room);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  const Inst& operator[](Id id) const {
    assert(id.index < id_limit_);
    return instructions_[id.index];
  }
  Inst& operator[](Id id) { return const_cast<Inst&>(std::as_const(*this)[id]); }
  Op op(Id id) const { return (*this)[id].op; }
  Id type_of(Id id) const { return (*this)[id].type; }
  Id next(Id id) const { return (*this)[id].next; }
  Id prev(Id id) const { return (*this)[id].prev; }
  uint32_t id_limit() const { return id_limit_; }

  // Making instructions. A new one is in no list.

  WHITTLE_ALWAYS_INLINE Id allocate() {
    const Id id{id_limit()};
    if (id.index >= room_) [[unlikely]] {
      refuse_more_instructions();
    }
    new (instructions_ + id_limit_++) Inst{};
    return id;
  }
  Id* allocate_operands(size_t count) { return arena_.allocate<Id>(count); }
  WHITTLE_ALWAYS_INLINE Id create(Op op, Id type) {
    const Id id = allocate();
    Inst& inst = (*this)[id];
    inst.op = op;
    inst.type = type;
    return id;
  }
  Id create(Op op, Id type, Operands operands, LiteralMask literals = 0);
  /// A copy with operands of its own, and the same annotations and location.
  Id clone(Id original);
  void set_operands(Inst& inst, Operands operands) {
    if (operands.size() > UINT16_MAX) [[unlikely]] {
      refuse_more_operands();
    }
    note_edit();
    Id* out = inst.operands = allocate_operands(operands.size());
    inst.count = static_cast<uint16_t>(operands.size());
    for (Id operand : operands) *out++ = operand;
  }
  /// Writes the operand that a view has named, as in `set(LoopPhi(phi).back_value(), next)`. Views
  /// only read, so that a const module stays as it is.
  void set(const Id& operand, Id value) {
    if (operand == value) return;
    note_edit();
    const_cast<Id&>(operand) = value;
  }
  void set(const uint32_t& word, uint32_t value) {
    note_edit();
    const_cast<uint32_t&>(word) = value;
  }
  void set(Id&& copy, Id value) = delete;
  void set(uint32_t&& copy, uint32_t value) = delete;

  /// The one undecorated instruction with these contents. A new type or constant joins the globals.
  Id intern(Op op, Id type, Operands operands = {}, LiteralMask literals = 0);
  /// What `intern` would give without making anything, or none.
  Id find_interned(Op op, Id type, Operands operands = {}) const;
  /// An earlier instruction that equals `id`, or else `id`, which `intern` finds from now on.
  Id intern_existing(Id id);
  /// The same for a copy of what `intern` has made in another module, whatever its opcode.
  Id adopt_interned(Id id);
  /// Takes a global out of its section, so that `intern` no longer finds it.
  void remove_global(Id id) {
    unlink(id);
    (*this)[id].op = Op::Nop;
  }

  // Lists are circular, through a head. An unlinked instruction keeps its `prev` and `next`, so a
  // loop may remove the instruction that it stands on.

  Id new_list();
  Id section(Section section) const { return sections_[static_cast<size_t>(section)]; }
  bool is_empty(Id head) const { return next(head) == head; }

  WHITTLE_ALWAYS_INLINE Id insert_before(Id position, Id id) {
    note_edit();
    const Id before = std::exchange((*this)[position].prev, id);
    (*this)[id].prev = before;
    (*this)[id].next = position;
    (*this)[before].next = id;
    return id;
  }
  Id insert_after(Id position, Id id) { return insert_before(next(position), id); }
  WHITTLE_ALWAYS_INLINE Id append(Id head, Id id) { return insert_before(head, id); }
  /// Creates an instruction before `position`, at the same source location. It counts as hoisted if
  /// that does, since it is mostly a step towards it.
  Id emit_before(Id position, Op op, Id type, Operands operands = {}, LiteralMask literals = 0);

  void unlink(Id id) { unlink(id, id); }
  void unlink(Id first, Id last) {
    note_edit();
    (*this)[prev(first)].next = next(last);
    (*this)[next(last)].prev = prev(first);
  }
  /// Moves the run from `first` to `last`, both included.
  void move_before(Id position, Id first, Id last);

  /// Removes `id` and leaves a note for its users, which `resolve` reads. There are no use lists:
  /// a pass that replaces resolves all operands before it returns.
  void replace(Id id, Id replacement) {
    unlink(id);
    (*this)[id].op = Op::Forward;
    (*this)[id].link() = replacement;
  }
  WHITTLE_ALWAYS_INLINE Id resolve(Id id) const {
    while (op(id) == Op::Forward) [[unlikely]] {
      id = (*this)[id].link();
    }
    return id;
  }
  void resolve_operands(Inst& inst) {
    inst.for_each_id([&](Id& operand) {
      if (op(operand) != Op::Forward) return;
      operand = resolve(operand);
      inst.has_known_bits_applied = false;
    });
  }
  void resolve_list(Id head);

  /// Rises with each edit that goes through the module, which tells the pipeline what it may skip.
  /// A transform that makes no such edit, and only writes to an Inst, calls `note_edit`;
  /// `--verify-each` finds one that forgets to.
  uint64_t edit_count() const { return edit_count_; }
  void note_edit() { ++edit_count_; }

  class Range {
   public:
    struct Iterator {
      const Module* module;
      Id id;

      Id operator*() const { return id; }
      void operator++() { id = module->next(id); }
      bool operator!=(const Iterator& other) const { return id != other.id; }
    };

    Range(const Module* module, Id first, Id end) : first_{module, first}, end_{module, end} {}
    Iterator begin() const { return first_; }
    Iterator end() const { return end_; }

   private:
    Iterator first_;
    Iterator end_;
  };
  /// What stands strictly between two instructions of one list.
  Range between(Id before, Id after) const { return {this, next(before), after}; }
  Range list(Id head) const { return between(head, head); }
  Range list(Section of) const { return list(section(of)); }

  /// The place of an OpFunction in `functions`.
  uint32_t function_index(Id id) const { return (*this)[id].get(slot::kFunctionIndex); }
  Function& function(Id id) { return functions[function_index(id)]; }
  const Function& function(Id id) const { return functions[function_index(id)]; }
  Function& add_function(Id id);
  /// Must follow a change in the order of `functions`.
  void reindex_functions();

  /// Whether the module has the capability, spelt out or implied by another.
  bool declares(spv::Capability capability) const;
  InstructionSet instruction_set(Id import) const {
    return static_cast<InstructionSet>((*this)[import].get(slot::kInstructionSet));
  }
  /// Notes which set a new OpExtInstImport names, for `instruction_set`.
  void register_import(Id import);

  /// Arrays of a word for each id, which side tables pass on to each other; see side_table.h. So
  /// even a const module serves one thread at a time, unless it is only copied.
  using Index = std::span<uint32_t>;
  Index borrow_index() const {
    if (spare_indices_.empty()) return {};
    const Index index = spare_indices_.back();
    spare_indices_.pop_back();
    return index;
  }
  void return_index(Index index) const { spare_indices_.push_back(index); }
  /// A copy with room for all ids, to take the place of `index`.
  Index enlarged(Index index) const;

  std::vector<Function> functions;
  /// The numbers that ids are to be written with, by index. Zero or none leaves it to the writer,
  /// which counts on from `first_free_number`.
  std::vector<uint32_t> chosen_numbers;
  uint32_t first_free_number = 1;

 private:
  [[noreturn]] void refuse_more_instructions() const;
  [[noreturn]] static void refuse_more_operands();
  Id& interned(Op op, Id type, Operands operands);
  bool has_contents(Id id, Op op, Id type, Operands operands) const;

  uint64_t edit_count_ = 1;
  uint32_t room_;
  uint32_t id_limit_;
  mutable Arena arena_;
  /// By id. Only the first `id_limit_` have been touched.
  Inst* instructions_;
  std::array<Id, kSectionCount> sections_;
  core::ValueTable<Id> interned_;
  mutable SmallVector<Index, 16> spare_indices_;
};

}  // namespace whittle::spirv
