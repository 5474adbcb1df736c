#include "sil/lint/walk/navigator.h"

#include <algorithm>
#include <utility>

#include "core/dominators.h"
#include "sil/ir/control_flow.h"
#include "support/small_vector.h"

namespace whittle::sil::lint {
namespace {

/// The steps of one trip, or of the way to the goal, after which calls are not followed.
constexpr uint64_t kStepsPerTrip = 4000;
/// Ends a walk that is caught in a loop without an exit.
constexpr uint64_t kMostStepsPerTrip = 10 * kStepsPerTrip;
/// A walk starts at most this many dominators above its goal, so that a function with very many
/// loops takes linear time.
constexpr size_t kLongestApproach = 100;

using Choices = SmallVector<uint32_t, 8>;

/// Keeps the choices that pass the test, unless none does.
template <typename Test>
void prefer(Choices& choices, Test test) {
  Choices passing;
  for (const uint32_t choice : choices) {
    if (test(choice)) passing.push_back(choice);
  }
  if (!passing.empty()) choices = passing;
}

bool has(const Choices& choices, std::optional<size_t> choice) {
  return choice && std::ranges::count(choices, *choice) > 0;
}

}  // namespace

Navigator::Navigator(Program& program, const Goal& goal, Visits& visits)
    : program_(program), goal_(goal), visits_(visits) {
  const auto add_route = [&](const Block* end) {
    routes_.push_back(distances_to(end->function(), std::span(&end, 1)));
  };
  for (const Instruction* call : goal.calls) add_route(call->block());
  add_route(goal.block());
}

Leg Navigator::enter_function(const Function& function, const Leg* caller,
                              const Instruction* call) {
  Leg leg{.facts = &program_.facts(function), .outer_loops = loops_.size()};
  if (!caller) {
    leg.step = 0;
  } else if (caller->step && *caller->step < goal_.calls.size() &&
             goal_.calls[*caller->step] == call) {
    leg.step = *caller->step + 1;
    steps_before_trip_ = steps_;
  }
  leg.distances = leg.step ? &routes_[*leg.step] : &leg.facts->to_return;
  return leg;
}

void Navigator::leave_function(const Leg& leg) {
  if (leg.step) stop();
  if (!is_over_) loops_.resize(std::min(loops_.size(), leg.outer_loops));
}

const Block* Navigator::first_block() const {
  Function& root = goal_.root();
  const core::Dominators& dominators = root.control_flow().dominators();
  core::Node node = (goal_.calls.empty() ? goal_.block() : goal_.calls.front()->block())->id;
  for (size_t climbed = 0; climbed < kLongestApproach && node != core::Graph::kEntry; ++climbed)
    node = dominators.parent(node);
  return root.block(node);
}

const Navigator::ActiveLoop* Navigator::innermost_loop(const Leg& leg) const {
  return loops_.size() > leg.outer_loops && loops_.back().header ? &loops_.back() : nullptr;
}

bool Navigator::is_in_goal(const Leg& leg) const {
  return goal_loop_ && goal_.header && leg.step == goal_.calls.size();
}

void Navigator::start_loop(const Block* header, bool is_goal) {
  // Two trips show what grows. Deeper in a nest, one has to do.
  const size_t depth = loops_.size() - (goal_loop_ ? *goal_loop_ + 1 : 0);
  ++time_;
  loops_.push_back({.header = header,
                    .start_time = time_,
                    .trip_time = time_,
                    .trips_wanted = depth < 2 ? 2U : 1U});
  loops_.back().is_short = std::ranges::count(short_loops_, header) > 0;
  if (!is_goal) return;
  goal_loop_ = loops_.size() - 1;
  time_at_goal_ = time_;
  steps_before_trip_ = steps_;
}

void Navigator::start_trip() {
  ActiveLoop& loop = loops_.back();
  if (goal_loop_ == loops_.size() - 1) {
    if (loop.trip + 1 == trips_wanted_) stop();
    steps_before_trip_ = steps_;
  }
  ++loop.trip;
  loop.trip_time = ++time_;
}

void Navigator::enter_block(const Leg& leg, const Block& block) {
  if (!goal_loop_ || *trip() + 1 >= kFirstLateTrip) ++visits_.blocks[&block];
  const core::Loops& loops = leg.facts->loops;
  while (innermost_loop(leg) && !loops.contains(loops_.back().header->id, block.id)) {
    if (goal_loop_ == loops_.size() - 1) return stop();
    loops_.pop_back();
  }
  if (!loops.is_header(block.id)) return;
  if (innermost_loop(leg) && loops_.back().header == &block) {
    start_trip();
  } else {
    start_loop(&block, !goal_loop_ && &block == goal_.header && leg.step == goal_.calls.size());
  }
}

size_t Navigator::choose(const Leg& leg, const Instruction& branch, std::optional<size_t> known,
                         std::optional<size_t> likely) {
  const auto successors = branch.successors();
  const core::Loops& loops = leg.facts->loops;
  const auto distance = [&](uint32_t choice) { return (*leg.distances)[successors[choice]->id]; };
  const auto stays_in = [&](const Block* header) {
    return
        [&, header](uint32_t choice) { return loops.contains(header->id, successors[choice]->id); };
  };
  Choices choices;
  for (uint32_t choice = 0; choice < successors.size(); ++choice) choices.push_back(choice);
  prefer(choices, [&](uint32_t choice) { return distance(choice) != core::kNone; });
  if (is_in_goal(leg)) {
    // Values that end the loop show a path that cannot repeat. Those that would throw or trap are
    // more likely to be a wrong guess from before.
    const bool ends_loop = known && !stays_in(goal_.header)(*known);
    if (ends_loop && leg.facts->to_return[successors[*known]->id] != core::kNone) stop();
    prefer(choices, stays_in(goal_.header));
  }

  const ActiveLoop* loop = innermost_loop(leg);
  const bool is_goal = loop && goal_loop_ == loops_.size() - 1;
  if (loop && !is_goal) {
    // A loop that tests at its head starts one more trip than it completes. Up to then, leaving
    // for the goal is free.
    if (loop->trip >= loop->trips_wanted || is_in_a_hurry()) {
      const uint32_t nearest = distance(*std::ranges::min_element(choices, {}, distance));
      const bool is_overdue = loop->trip > loop->trips_wanted;
      const bool is_exit_test = !std::ranges::all_of(choices, stays_in(loop->header));
      if (is_overdue || is_exit_test)
        prefer(choices, [&](uint32_t choice) { return distance(choice) == nearest; });
    } else if (!goal_loop_ && !has(choices, known)) {
      // On the way, loops fill what the goal will work on.
      prefer(choices, stays_in(loop->header));
    }
  }
  if (has(choices, known)) return *known;
  if (choices.size() == 1) return choices[0];

  const auto [entry, is_new] = choices_.try_emplace(&branch);
  if (!is_new && has(choices, entry->second)) return entry->second;
  if (!goal_loop_ && has(choices, likely)) return entry->second = *likely;
  if (goal_loop_ && visits_.walks % 2 == 0)
    prefer(choices,
           [&](uint32_t choice) { return program_.leads_to_mutation(*successors[choice]); });
  return entry->second = *std::ranges::min_element(choices, {}, [&](uint32_t choice) {
           const auto visited = visits_.blocks.find(successors[choice]);
           return std::pair(visited == visits_.blocks.end() ? 0 : visited->second,
                            choice != likely);
         });
}

bool Navigator::is_first_exit_test(const Leg& leg, const Instruction& branch) const {
  const ActiveLoop* loop = innermost_loop(leg);
  return loop && loop->trip == 0 && leg.facts->may_exit(*loop->header, branch);
}

void Navigator::mark_as_short() {
  if (!std::exchange(loops_.back().is_short, true)) short_loops_.push_back(loops_.back().header);
}

void Navigator::start_iteration(const Leg& leg, const Instruction& call) {
  start_loop(nullptr, !goal_loop_ && &call == goal_.iteration && leg.step == goal_.calls.size());
}

bool Navigator::next_iteration() {
  if (is_over_) return false;
  start_trip();
  if (goal_loop_ == loops_.size() - 1) return !is_over_;
  if (loops_.back().trip < loops_.back().trips_wanted) return true;
  loops_.pop_back();
  return false;
}

void Navigator::count_step() {
  if (++steps_ - steps_before_trip_ > kMostStepsPerTrip) stop();
}

bool Navigator::is_in_a_hurry() const { return steps_ - steps_before_trip_ > kStepsPerTrip; }

std::optional<uint32_t> Navigator::trip() const {
  return goal_loop_ ? std::optional(loops_[*goal_loop_].trip) : std::nullopt;
}

uint32_t Navigator::long_trip() const {
  const auto loop = std::find_if(loops_.rbegin(), loops_.rend(),
                                 [](const ActiveLoop& active) { return !active.is_short; });
  return loop == loops_.rend() ? 0 : loop->trip_time;
}

bool Navigator::is_in_earlier_trip(uint32_t time) const {
  return std::ranges::any_of(loops_, [&](const ActiveLoop& loop) {
    return !loop.is_short && loop.start_time <= time && time < loop.trip_time;
  });
}

bool Navigator::is_in_long_inner_loop() const {
  return is_in_inner_loop() && long_trip() != time_of_trip();
}

}  // namespace whittle::sil::lint
