#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sil/autodiff/closures.h"
#include "sil/autodiff/leaves.h"
#include "sil/autodiff/outside_state.h"

/// Activity analysis: which values need a derivative, and which cannot have one.
///
/// A value is active if it is varied, which flows forward from the arguments, and useful, which
/// flows back from the results. Memory has one fact for each variable, whatever the time or field.
/// All that has no rule makes its outputs Lost, which spreads like Varied and is an error only on
/// reaching an operator's result. A flow that leaves the function's own memory cannot be followed,
/// and is an error at once, except into code that only may keep it: see OutsideState. So no
/// derivative is dropped unnoticed.
namespace whittle::sil::autodiff {

enum class Level : uint8_t { Constant, Varied, Lost };

struct Fact {
  Level level = Level::Constant;
  /// Where a derivative was lost. Null if that was before the function was called.
  const Instruction* cause = nullptr;
  SourceLocation place;
};

class Analysis;

/// The activity of one function, for one choice of its arguments' levels.
class Activity {
 public:
  Activity(Analysis& analysis, Function& function, std::vector<Level> inputs, SourceLocation site);

  Function& function() const { return function_; }
  const Fact& returned() const { return returned_; }
  /// For an address, this includes all that the function writes there.
  const Fact& argument(size_t index) const { return facts_[index]; }
  /// The instruction's place in the user's source, or that of a call that leads to it.
  SourceLocation place_of(const Instruction& instruction) const;

  // These hold once the analysis is solved.

  bool is_active(const Value* value) const;
  /// Whether the address is inside a variable of which some part is active.
  bool is_in_active_memory(const Value* address) const;
  /// Whether a derivative flows through the call.
  bool is_active(const Instruction& call) const;
  Activity& callee(const Instruction& call) const { return *callees_.at(&call); }
  /// Whether the facts are incomplete, since they depend on a derivative that has no body yet.
  bool is_waiting() const;

 private:
  friend class Analysis;

  /// Returns whether a fact grew.
  bool propagate();
  void transfer(const Instruction& instruction);
  void transfer_call(const Instruction& call);
  void transfer_constant_call(const Instruction& call);
  void transfer_direct_call(const Instruction& call, const Fact& input);
  void transfer_unknown(const Instruction& instruction);
  void find_useful();

  Fact read(const Value* value) const;
  Fact read_inputs(const Instruction& instruction) const;
  Fact part(Fact whole, const Value* value) const;
  Fact lose(Fact fact, const Instruction& instruction) const;
  void write(const Value* target, Fact fact, const Instruction& instruction);
  void raise(Fact& fact, const Fact& other);

  Analysis& analysis_;
  Function& function_;
  SourceLocation site_;
  std::vector<Fact> facts_;  ///< By value; for an address, by its variable.
  std::vector<bool> useful_;
  Fact returned_;
  Fact thrown_;
  bool has_grown_ = false;
  bool is_waiting_ = false;
  std::map<const Instruction*, Activity*> callees_;
  std::vector<Activity*> callers_;
};

/// Finds the activities of all the functions that varied values reach.
class Analysis {
 public:
  Analysis(Leaves& leaves, Closures& closures, OutsideState& outside)
      : leaves_(leaves), closures_(closures), outside_(outside) {}

  /// The result knows only its inputs until `solve` has run.
  Activity& request(Function& function, const std::vector<Level>& inputs,
                    const SourceLocation& site);
  /// Call it again when more derivatives have bodies.
  void solve();

 private:
  friend class Activity;
  void enqueue(Activity* activity);

  Leaves& leaves_;
  Closures& closures_;
  OutsideState& outside_;
  std::map<std::pair<Function*, std::vector<Level>>, std::unique_ptr<Activity>> activities_;
  std::deque<Activity*> pending_;
  std::set<const Activity*> is_pending_;
};

/// Whether the value is a box that may still be written, which is followed like an address: that of
/// a variable that closures capture, or a new one. One that comes out of an enum is a mere value.
bool is_box(const Value* value);

/// The address or box that `address` is a part or a view of, or null.
Value* enclosing_address(const Value* address);

/// Ends the messages that refuse a flow of derivatives.
inline constexpr std::string_view kAdvice =
    "; wrap the value in withoutDerivative(at:) if that is meant";

/// Why a Lost value has no derivative, for the user.
std::string describe_loss(const Instruction& cause);

}  // namespace whittle::sil::autodiff
