#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "sil/lint/walk/buffers.h"
#include "sil/lint/walk/heap.h"
#include "sil/lint/walk/navigator.h"
#include "sil/lint/walk/numbers.h"
#include "sil/lint/walk/owners.h"
#include "sil/lint/walk/program.h"

namespace whittle::sil::lint {

/// A mutation, on a late trip, that found a second owner of its buffer.
struct BufferCopy {
  Site site;
  uint32_t trip = 0;
  uint32_t trip_time = 0;

  const Container* container = nullptr;
  std::string_view operation;  ///< The library's function, unless it was inlined.
  const Term* original = nullptr;
  const Term* copy = nullptr;
  Site shared_at;
  // The original, as it was then.
  Lineage lineage;
  Size size = Size::Unknown;
  const Term* count = nullptr;
  bool is_from_earlier_trip = false;  ///< It comes from a copy that an earlier trip made.
  bool is_in_long_inner_loop = false;
  // Only in ownership SSA.
  std::vector<Holder> holders;
  const Function* setter = nullptr;  ///< The first that was given the copy.
};

/// Work on a late trip that is in no inner loop.
struct Overhead {
  enum class Kind : uint8_t { Retain, ExclusivityCheck, Box, ClosureContext, Existential };

  Kind kind;
  Site site;
};

/// What a call gave.
struct Outcome {
  Term* value = nullptr;
  std::vector<Term*> yields;
  bool threw = false;
};

/// Runs one path to a loop and a few trips around it, on terms in place of values, and counts the
/// owners of each buffer as the program would. It reads SIL with ownership or without.
///
/// Where a mutation finds a second owner, the walk copies the buffer itself and answers that it is
/// unique. So the library's own code for copying never runs.
class Walk {
 public:
  Walk(Program& program, const Goal& goal, Visits& visits);
  ~Walk();

  void run();

  /// Whether another walk could take another path.
  bool has_guessed() const { return navigator_.has_guessed() || numbers_.has_guessed(); }
  std::span<const BufferCopy> copies() const { return copies_; }
  std::span<const Overhead> overheads() const { return overheads_; }

  // For the models of the library.
  Heap& heap() { return heap_; }
  Numbers& numbers() { return numbers_; }
  const Places& places() const { return program_.places(); }
  const Navigator& navigator() const { return navigator_; }
  /// Leaves a buffer with one owner at `address`, and returns it.
  Term* make_unique(const Term* address, const Container* container, std::string_view operation);
  /// Calls a closure of the given type, on `state` if that is not null, and else on unknown values.
  /// Returns its result, or null.
  Term* call_closure(Term* closure, const FunctionType& type, Term* state);
  /// Runs the loop that the present call stands for.
  template <typename Trip>
  void iterate(Trip trip) {
    navigator_.start_iteration(frame_->leg, *heap_.here.instruction);
    do {
      note_trip();
      trip();
    } while (navigator_.next_iteration());
  }

 private:
  struct Frame {
    const Function* function = nullptr;
    const Site* caller = nullptr;
    Frame* parent = nullptr;
    Leg leg;
    std::vector<Term*> values;
    const Block* resumption = nullptr;  ///< Of a coroutine that has yielded.
  };

  // walk.cpp: control flow.
  std::unique_ptr<Frame> new_frame(const Function& function, std::span<Term* const> arguments);
  Outcome run_from(Frame& frame, const Block* block);
  const Block* branch(const Instruction& terminator);
  const Block* switch_on_case(const Instruction& terminator, Term* subject);
  const Block* branch_on_condition(const Instruction& terminator);
  const Block* branch_on_cast(const Instruction& terminator);
  bool counts_few_trips(const Instruction& exit_test);
  void note_trip();
  void note(Overhead::Kind kind);
  Term* term(const Value* value);
  Term* address(const Value* value);
  void define(const Value* value, Term* term) { frame_->values[value->id] = term; }

  // instructions.cpp: all but terminators and calls.
  void execute(const Instruction& instruction);
  Term* evaluate(const Instruction& instruction);
  Term* evaluate_aggregate(const Instruction& instruction);
  Term* evaluate_address(const Instruction& instruction);
  Term* evaluate_builtin(const Instruction& instruction);
  Term* evaluate_function(const Instruction& instruction);
  bool execute_ownership(const Instruction& instruction);
  bool execute_memory(const Instruction& instruction);
  void destructure(const Instruction& instruction);
  void cast_in_memory(const Instruction& instruction, bool succeeds);
  Term* test_uniqueness(const Instruction& instruction);
  Term* global(std::string_view name);

  void vacate(const Term* address);

  // calls.cpp
  Outcome apply(const Instruction& instruction);
  Outcome call(const Function& function, std::span<Term* const> arguments);
  Outcome call_unseen(const FunctionType& type, std::span<Term* const> arguments, bool is_library);
  bool should_follow(const Function& function);
  void begin_coroutine(const Instruction& instruction);
  void end_coroutine(const Instruction& instruction);

  Program& program_;
  const Goal& goal_;
  Heap heap_;
  Navigator navigator_;
  Numbers numbers_;
  bool has_ownership_;
  Variables variables_;
  Frame* frame_ = nullptr;
  std::unique_ptr<Frame> just_suspended_;
  std::map<const Term*, std::unique_ptr<Frame>> coroutines_;
  boost::unordered_flat_map<std::string_view, Term*> globals_;
  std::optional<uint32_t> last_trip_;
  std::vector<BufferCopy> copies_;
  std::vector<Overhead> overheads_;
};

}  // namespace whittle::sil::lint
