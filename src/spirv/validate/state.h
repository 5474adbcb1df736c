#pragma once

#include <array>
#include <bit>
#include <bitset>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "spirv/validate/control_flow.h"
#include "spirv/validate/forms.h"
#include "spirv/validate/ids.h"
#include "spirv/validate/messages.h"
#include "spirv/validate/validate.h"
#include "support/arena.h"
#include "support/compiler.h"

namespace whittle::spirv::validation {

using RuleFunction = void(State& s, const Instruction& inst);

/// How far a function has come.
enum class Phase : uint8_t {
  kOutside,
  kParameters,
  kVariables,
  kPhis,
  kCode,
  kAfterMerge,
  kBetweenBlocks,
  kGraph,
};

/// A decoration of a member, which waits for its struct to be declared.
struct MemberDecoration {
  uint32_t member;
  Decoration decoration;  ///< Max where `value` is a decoration group.
  uint32_t value;
  uint32_t word;
  uint32_t previous;  ///< Of the same struct.
};

/// An instruction that only some entry points may reach.
struct StageLimit {
  uint32_t function;
  uint32_t word;
  Stages allowed;
  const char* subject;  ///< What is limited, if not the instruction as such.
  const char* vuid;
};

struct FunctionFacts {
  uint32_t id;
  uint32_t first_call;  ///< In State::calls. The next function's ends the run.
  uint32_t first_use;   ///< Likewise in State::variable_uses.
  Stages allowed = kAnyStage;
  bool is_called = false;
  uint32_t first_mode = 0;  ///< Begins a chain in State::modes; zero for none.
  Stages entry_models = kNoStage;
};

struct Mention {
  uint32_t id;
  uint32_t word;
};

struct ModeFacts {
  uint32_t word;
  uint32_t next = 0;  ///< Of the same function.
};

/// The module, and all that has been learnt of it so far. Rules take it as `s`.
struct State {
  State(std::span<const uint32_t> module, const Environment& target,
        const ValidationOptions& chosen);

  // Failing.

  template <typename... Parts>
  [[noreturn]] WHITTLE_NOINLINE WHITTLE_COLD void fail(const char* message, Parts... parts) {
    report(*this, message, {part_of(parts)...});
  }
  template <typename... Parts>
  WHITTLE_ALWAYS_INLINE void require(bool holds, const char* message, const Parts&... parts) {
    if (!holds) [[unlikely]] {
      refuse(message, parts...);
    }
  }
  template <typename... Parts>
  [[noreturn]] WHITTLE_ALWAYS_INLINE void refuse(const char* message, const Parts&... parts) {
    fail(message, by_value(parts)...);
  }

  // Ids.

  WHITTLE_ALWAYS_INLINE Definition& operator[](uint32_t id) {
    return id - 1 < dense_ids ? definitions[id] : sparse_definition(id);
  }
  /// Null for an id that is not defined by now. It cannot fail.
  const Definition* find(uint32_t id) const;
  /// For an operand that has been checked to be a value or a type.
  const Type& type_of(uint32_t id) { return *(*this)[id].type; }
  Op op_of(uint32_t id) {
    const Definition& definition = (*this)[id];
    return definition.is(kIsDefined) ? opcode_at(definition.word) : Op::Nop;
  }
  Op opcode_at(uint32_t word) const { return static_cast<Op>(words[word] & spv::OpCodeMask); }
  uint32_t word_after(uint32_t word) const { return word + (words[word] >> spv::WordCountShift); }
  /// That of the instruction after the current one, which is not checked yet. Nop at the end.
  Op next_opcode() const {
    return word_after(at) < words.size() ? opcode_at(word_after(at)) : Op::Nop;
  }
  /// For an instruction that the walk has passed.
  Instruction instruction_at(uint32_t word);
  Instruction definition_of(uint32_t id) { return instruction_at((*this)[id].word); }
  /// Also makes it the place of any failure that follows.
  Instruction look_at(uint32_t word) { return instruction_at(at = word); }
  const Decorations& decorations_of(uint32_t id) { return decorated[(*this)[id].decorations]; }
  /// The value of an integer OpConstant or OpConstantNull, of which at most 64 bits count.
  std::optional<uint64_t> integer(uint32_t id);
  /// Notes a use of an id whose definition may still come.
  void await(uint32_t id) {
    Definition& definition = (*this)[id];
    if (definition.is(kIsDefined | kIsAwaited)) return;
    definition.traits = kIsAwaited;
    definition.word = at;
    ++awaited_count;
  }

  // The module as a whole.

  bool has(Capability capability) const { return capabilities[static_cast<uint32_t>(capability)]; }
  bool has(Extension extension) const { return extensions[static_cast<uint32_t>(extension)]; }
  template <typename... Each>
  bool has_any(Each... each) const {
    return (has(each) || ...);
  }
  bool is_vulkan() const { return environment.api == Environment::kVulkan; }
  bool is_opencl() const { return environment.api == Environment::kOpenCl; }
  bool is_logical(const Type& pointer) const { return pointer.holds(kHasLogicalPointer); }
  /// Notes something whose rules are known only in part.
  void leave_coverage(std::string_view kind, std::string_view name);

  // Functions.

  bool in_function() const { return phase != Phase::kOutside && phase != Phase::kGraph; }
  /// Only these entry points may reach the current instruction.
  void limit_stages(Stages allowed, const char* subject = nullptr, const char* vuid = nullptr) {
    if (in_function()) limit_stages_of(functions.size() - 1, allowed, subject, vuid);
  }
  void limit_stages_of(uint32_t function, Stages allowed, const char* subject, const char* vuid);
  /// After the walk: a value that no Definition::last_using_block has yet, to mark ids as seen.
  uint32_t new_stamp() { return ++block; }
  /// Runs the rule on the current instruction once all ids are defined.
  void check_later(RuleFunction* rule) { later_checks.push_back({rule, at}); }

  std::span<const uint32_t> words;
  const Environment& environment;
  const ValidationOptions& options;
  const bool relaxes_pointers;
  uint32_t minor_version = 0;
  uint32_t id_bound = 0;
  uint32_t at = 0;  ///< The first word of the instruction that is being checked.
  uint32_t previous = 0;
  std::string uncovered;

  Place section = Place::kCapabilities;
  Phase phase = Phase::kOutside;
  /// The number of the current block. Code outside functions has numbers of its own.
  uint32_t block = 1;
  uint32_t entry_block = 0;
  /// Whether the current instruction is one of the few whose operands may all come later.
  bool takes_forward_ids = false;

  std::bitset<kCapabilityLimit> capabilities;
  std::bitset<kExtensionCount> extensions;
  std::bitset<kRequirementCount> met_requirements{1};
  spv::AddressingModel addressing = spv::AddressingModel::Max;
  spv::MemoryModel memory_model = spv::MemoryModel::Max;
  bool has_sampler_addressing = false;
  bool has_function_body = false;
  bool has_workgroup_matrix = false;

  Arena arena;
  Definition* definitions = nullptr;
  uint32_t dense_ids = 0;  ///< The ids up to this have a place in `definitions`.
  std::map<uint32_t, Definition> sparse_definitions;
  uint32_t awaited_count = 0;

  struct LaterCheck {
    RuleFunction* rule;
    uint32_t word;
  };
  struct TypeKey {
    uint32_t hash;
    uint32_t word;
  };

  SmallVector<Decorations, 48> decorated{kNoDecorations};
  SmallVector<MemberDecoration, 64> member_decorations{MemberDecoration{}};
  SmallVector<TypeKey, 32> unique_types;
  SmallVector<uint32_t, 32> global_variables;
  uint32_t continued_struct = 0;
  uint32_t parameter_count = 0;
  uint32_t local_variable_count = 0;
  uint32_t workgroup_size = 0;            ///< The id that is decorated as that built-in.
  SmallVector<uint32_t, 2> entry_points;  ///< Their words.
  SmallVector<ModeFacts, 8> modes{ModeFacts{}};
  /// The function, mode, first operand and word of each mode that is set once for each type.
  SmallVector<std::array<uint32_t, 4>, 2> typed_modes;
  SmallVector<FunctionFacts, 8> functions;
  SmallVector<Mention, 16> calls;
  SmallVector<Mention, 32> variable_uses;
  SmallVector<StageLimit, 8> stage_limits;
  SmallVector<LaterCheck, 16> later_checks;
  ControlFlow flow;

  /// What only a few modules need is kept by the files that use it, and made on first use.
  std::shared_ptr<struct LayoutMemo> layout_memo;
  std::shared_ptr<struct SourceTexts> source_texts;
  std::shared_ptr<struct GraphFacts> graph_facts;
  std::shared_ptr<struct MatchingTypes> matching_types;

 private:
  Definition& sparse_definition(uint32_t id);

  // The parts of a message travel in registers, so that a check that passes stores nothing.
  static const Type* by_value(const Type& type) { return &type; }
  static const char* by_value(const char* text) { return text; }
  static std::string_view by_value(const std::string& text) { return text; }
  template <typename T>
  static T by_value(const T& value) {
    return value;
  }
  static Part part_of(const Type* type) { return *type; }
  template <typename T>
  static Part part_of(const T& value) {
    return value;
  }
};

}  // namespace whittle::spirv::validation
