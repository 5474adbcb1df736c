#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "sil/lint/walk/program.h"

namespace whittle::sil::lint {

/// The loop that a walk is about, and the calls that lead to it.
struct Goal {
  std::vector<const Instruction*> calls;  ///< Outermost first; each calls the next one's function.
  const Block* header = nullptr;
  /// In place of a header: a call, such as of `forEach`, that runs a closure for each element.
  const Instruction* iteration = nullptr;

  const Block* block() const { return header ? header : iteration->block(); }
  Function& root() const { return calls.empty() ? block()->function() : calls.front()->function(); }
};

/// What the earlier walks to one goal have done.
struct Visits {
  size_t walks = 0;
  /// How often each block was entered. The goal's first trips are left out, since their paths
  /// follow from first values.
  boost::unordered_flat_map<const Block*, uint32_t> blocks;
};

/// One call's place in the navigation.
struct Leg {
  const FunctionFacts* facts = nullptr;
  const Distances* distances =
      nullptr;                 ///< To the goal if this call leads there, else to a return.
  std::optional<size_t> step;  ///< Its place on the goal's route.
  size_t outer_loops = 0;      ///< How many loops its callers are in.
};

/// Chooses one path: to the goal, a few times around it, and briefly through all other loops.
///
/// A branch that the values do not decide goes where earlier walks went least, and on every second
/// walk toward a mutation. It goes the same way on each trip, so that what can recur does.
class Navigator {
 public:
  /// The first trips fill variables and show which numbers move. From this one on, they count.
  static constexpr uint32_t kFirstLateTrip = 3;
  static constexpr uint32_t kTrips = 6;

  Navigator(Program& program, const Goal& goal, Visits& visits);

  /// `call` is null for the goal's root.
  Leg enter_function(const Function& function, const Leg* caller, const Instruction* call);
  void leave_function(const Leg& leg);
  /// Where the root's walk starts: its entry, or a later block if the way is long.
  const Block* first_block() const;
  void enter_block(const Leg& leg, const Block& block);

  /// The successor to take. The values decide on `known`, and suggest `likely`.
  size_t choose(const Leg& leg, const Instruction& branch, std::optional<size_t> known,
                std::optional<size_t> likely);
  /// Whether the branch may leave the innermost loop, and that is on its first trip.
  bool is_first_exit_test(const Leg& leg, const Instruction& branch) const;
  /// Tells that the innermost loop makes only a few trips.
  void mark_as_short();

  /// These run the loop of a call such as `forEach`.
  void start_iteration(const Leg& leg, const Instruction& call);
  bool next_iteration();

  void count_step();
  /// Whether this trip has gone on for so long that calls are no longer followed.
  bool is_in_a_hurry() const;
  /// Asks for all trips. A walk in which nothing happens ends sooner.
  void prolong() { trips_wanted_ = kTrips; }
  void stop() { is_over_ = true; }

  bool is_over() const { return is_over_; }
  bool is_goal_short() const { return goal_loop_ && loops_[*goal_loop_].is_short; }
  bool has_guessed() const { return !choices_.empty(); }
  uint64_t steps() const { return steps_; }
  /// The goal's present trip, once it is reached.
  std::optional<uint32_t> trip() const;
  /// When the present trip of the innermost long loop began, or zero.
  uint32_t long_trip() const;
  /// Whether the time is that of an earlier trip of a long loop that still runs.
  bool is_in_earlier_trip(uint32_t time) const;
  /// Grows with each trip of any loop.
  uint32_t time() const { return time_; }
  uint32_t time_at_goal() const { return time_at_goal_; }
  uint32_t time_of_trip() const { return loops_[*goal_loop_].trip_time; }
  /// Whether a loop inside the goal is running, and one that may be long.
  bool is_in_inner_loop() const { return goal_loop_ && loops_.size() > *goal_loop_ + 1; }
  bool is_in_long_inner_loop() const;
  /// Whether the innermost loop is past its first trip.
  bool has_repeated() const { return !loops_.empty() && loops_.back().trip > 0; }

 private:
  struct ActiveLoop {
    const Block* header = nullptr;  ///< Null for an iteration.
    uint32_t trip = 0;
    uint32_t start_time = 0;
    uint32_t trip_time = 0;
    uint32_t trips_wanted = 1;
    bool is_short = false;
  };

  void start_loop(const Block* header, bool is_goal);
  void start_trip();
  const ActiveLoop* innermost_loop(const Leg& leg) const;
  bool is_in_goal(const Leg& leg) const;

  Program& program_;
  const Goal& goal_;
  Visits& visits_;
  std::vector<Distances> routes_;
  std::vector<ActiveLoop> loops_;
  std::optional<size_t> goal_loop_;
  boost::unordered_flat_map<const Instruction*, size_t> choices_;
  std::vector<const Block*>
      short_loops_;  ///< Their headers. A loop's test may come after its body.
  uint32_t trips_wanted_ = kFirstLateTrip + 1;
  uint32_t time_ = 1;
  uint32_t time_at_goal_ = 0;
  uint64_t steps_ = 0;
  uint64_t steps_before_trip_ = 0;
  bool is_over_ = false;
};

}  // namespace whittle::sil::lint
