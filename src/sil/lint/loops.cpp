#include "sil/lint/loops.h"

#include <algorithm>

#include "sil/ir/scan.h"
#include "sil/lint/walk/library.h"
#include "sil/lint/walk/names.h"

namespace whittle::sil::lint {
namespace {

/// Bounds on the walks of one loop. With them, the time is linear in the number of loops.
constexpr size_t kMostWalks = 24;
constexpr size_t kIdleWalks = 3;  ///< In a row, without a new block.
constexpr uint64_t kMostSteps = 100'000;
/// How many functions may stand between the code that makes a closure and the loop that runs it.
constexpr size_t kDeepestLoop = 2;

/// Whether a closure was written outside the function that calls it, or after the call. One that
/// another closure calls was captured.
bool is_passed_in(Program& program, const Place& in_closure, const Place& call) {
  const uint32_t first_line = program.places().declaration_of(call.function).line;
  const uint32_t closure_line = program.places().declaration_of(in_closure.function).line;
  return !is_closure(call.function) && first_line != 0 && closure_line != 0 &&
         (in_closure.file != call.file || closure_line < first_line || closure_line > call.line);
}

/// Whether the function has to be walked from its caller to see the closure that it runs. The
/// module's own specializations are walked anyway.
bool runs_callers_closure(const Function& function, const FunctionFacts& facts) {
  return (has_specialized_closure(function.name) && !facts.is_own) ||
         std::ranges::any_of(function.signature().parameters,
                             [](const Parameter& parameter) { return parameter.type.function(); });
}

void add_loops(Program& program, Function& function, std::vector<const Instruction*>& calls,
               std::vector<Goal>& goals) {
  const core::Loops& loops = program.facts(function).loops;
  for (const Block* block : function.blocks()) {
    if (loops.is_header(block->id)) goals.push_back({calls, block});
    for (const Instruction* instruction : *block) {
      if (!instruction->is(Op::apply) && !instruction->is(Op::try_apply)) continue;
      Function* callee = instruction->direct_callee();
      if (!callee) continue;
      const FunctionFacts& facts = program.facts(*callee);
      const bool is_modelled =
          !callee->has_body() || !(facts.is_specialized || facts.library_name.empty());
      if (is_modelled && is_iteration(*instruction, facts.library_name)) {
        goals.push_back({calls, nullptr, instruction});
      } else if (!is_modelled && callee != &function && runs_callers_closure(*callee, facts) &&
                 calls.size() < kDeepestLoop) {
        calls.push_back(instruction);
        add_loops(program, *callee, calls, goals);
        calls.pop_back();
      }
    }
  }
}

/// The branches that end the loop in the normal way. They belong to the function that has the loop
/// in the source, whatever else was inlined or moved into it.
std::vector<const Instruction*> exit_tests(Program& program, const Block& header) {
  Function& function = header.function();
  const FunctionFacts& facts = program.facts(function);
  std::vector<const Instruction*> tests;
  for (const core::Node node : facts.loops.nodes(header.id)) {
    const Instruction* branch = function.block(node)->terminator();
    if (facts.may_exit(header, *branch) && program.places().is_placed(*branch))
      tests.push_back(branch);
  }
  if (tests.empty()) tests.push_back(header.terminator());
  return tests;
}

Stack stack_within(Program& program, const Goal& loop, const Instruction& instruction) {
  Stack stack;
  for (const Instruction* call : loop.calls)
    std::ranges::copy(program.places().stack_of(*call), std::back_inserter(stack));
  std::ranges::copy(program.places().stack_of(instruction), std::back_inserter(stack));
  return stack;
}

}  // namespace

std::vector<Goal> loops_of(Program& program, Function& function) {
  std::vector<Goal> goals;
  std::vector<const Instruction*> calls;
  if (function.has_body() && program.facts(function).is_own)
    add_loops(program, function, calls, goals);
  return goals;
}

bool may_mutate(Program& program, const Goal& loop) {
  if (!loop.header) return true;
  Function& function = loop.header->function();
  for (const core::Node node : program.facts(function).loops.nodes(loop.header->id)) {
    for (const Instruction* instruction : *function.block(node)) {
      if (program.may_mutate(*instruction)) return true;
    }
  }
  return false;
}

bool is_innermost(Program& program, const Goal& loop) {
  if (!loop.header) return true;
  Function& function = loop.header->function();
  const core::Loops& loops = program.facts(function).loops;
  // The test of a `while` is the user's code, and that of a `for` is an iterator's `next`.
  const auto is_users = [&](const Instruction* test) {
    const Stack stack = program.places().stack_of(*test);
    const auto library = std::ranges::find_if_not(stack, &Place::is_in_sources);
    return library == stack.end() || symbol_names(library->function, "next");
  };
  return std::ranges::none_of(loops.nodes(loop.header->id).subspan(1), [&](core::Node node) {
    return loops.is_header(node) &&
           std::ranges::any_of(exit_tests(program, *function.block(node)), is_users);
  });
}

uint32_t depth_of(Program& program, const Goal& loop) {
  const auto depth = [&](const Block* block) {
    return program.facts(block->function()).loops.depth(block->id);
  };
  uint32_t total = depth(loop.block()) + (loop.header ? 0 : 1);
  for (const Instruction* call : loop.calls) total += depth(call->block());
  return total;
}

void explore(Program& program, const Goal& loop, const std::function<void(const Walk&)>& look_at) {
  Visits visits;
  uint64_t steps = 0;
  for (size_t idle = 0; visits.walks < kMostWalks && idle < kIdleWalks && steps < kMostSteps;
       ++visits.walks) {
    const size_t blocks_seen = visits.blocks.size();
    Walk walk(program, loop, visits);
    walk.run();
    look_at(walk);
    if (!walk.has_guessed()) return;
    steps += walk.navigator().steps();
    idle = visits.blocks.size() == blocks_seen ? idle + 1 : 0;
  }
}

Location location_of(const Place& place) {
  return {std::string(place.file), place.line, std::max(place.column, 1U)};
}

bool are_on_one_line(const Place& left, const Place& right) {
  return left.line == right.line && left.file == right.file;
}

const Place& PlaceInLoop::innermost() const {
  for (size_t at = stack.size() - 1; at > level; --at) {
    if (stack[at].is_in_sources() && !stack[at].is_implicit) return stack[at];
  }
  return place();
}

Finding PlaceInLoop::finding(Rule rule) const {
  return {.rule = rule, .location = location_of(place()), .loop = location_of(loop)};
}

std::optional<PlaceInLoop> place_in_loop(Program& program, const Goal& loop, const Site& site) {
  PlaceInLoop found{.stack = program.places().stack_of(site)};
  const Stack& stack = found.stack;
  // The loop is at the level where the site's stack and that of the loop's own test part.
  Stack test;
  size_t level = stack.size();
  if (loop.header) {
    for (const Instruction* exit_test : exit_tests(program, *loop.header)) {
      Stack other = stack_within(program, loop, *exit_test);
      const size_t shared = std::ranges::mismatch(stack, other).in1 - stack.begin();
      const size_t parting = std::min({shared, stack.size() - 1, other.size() - 1});
      if (parting >= level) continue;
      level = parting;
      test = std::move(other);
    }
  } else {
    test = stack_within(program, loop, *loop.iteration);
    level = std::min(test.size(), stack.size());
  }

  const auto split = stack.begin() + level;
  const auto above = std::find_if(std::reverse_iterator(split), stack.rend(),
                                  [](const Place& place) { return place.is_in_sources(); });
  const auto below =
      std::find_if(loop.header ? split + 1 : split, stack.end(),
                   [](const Place& place) { return place.is_in_sources() && !place.is_implicit; });
  const bool runs_closure = below != stack.end() && is_closure(below->function);
  if (loop.header && split->is_in_sources() &&
      !(runs_closure && is_passed_in(program, *below, *split))) {
    found.level = level;
    found.loop = test[level].is_in_sources() ? test[level] : *split;
  } else if (runs_closure || (below != stack.end() && above == stack.rend())) {
    // The loop is that of `forEach` or the like, and its body is the user's closure.
    found.level = below - stack.begin();
    found.loop = above == stack.rend() ? *below : *above;
  } else if (above != stack.rend()) {
    found.level = stack.rend() - above - 1;
    found.loop = *above;
  } else {
    return {};
  }
  return found;
}

}  // namespace whittle::sil::lint
