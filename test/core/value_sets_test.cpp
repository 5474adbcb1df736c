#include "core/value_sets.h"

#include <gtest/gtest.h>

#include <optional>
#include <set>

#include "core/branch_refiner.h"
#include "core/sparse_solver.h"
#include "random_graph.h"

namespace whittle::core {
namespace {

using Members = std::vector<uint64_t>;
using Value = FlowFunction::Value;
using Kind = FlowFunction::Kind;

constexpr uint32_t kBinaryOpcodes = static_cast<uint32_t>(Opcode::kZeroExtend);

/// The operations again, on the host's integers. Gives nothing where a division traps; an
/// oversized shift gives `junk`.
std::optional<uint64_t> reference(Operation operation, uint64_t a, uint64_t b, uint64_t junk) {
  using Signed = __int128;
  const uint32_t width = operation.width;
  const Signed modulus = Signed(1) << width;
  const Signed x = a >= modulus / 2 ? a - modulus : a;
  const Signed y = b >= modulus / 2 ? b - modulus : b;
  const auto overflows = [&](Signed exact) { return exact < -modulus / 2 || exact >= modulus / 2; };
  const Opcode opcode = operation.opcode;
  const bool is_signed = opcode == Opcode::kSDiv || opcode == Opcode::kSRem;
  if (opcode >= Opcode::kUDiv && opcode <= Opcode::kSRem) {
    if (b == 0 || (is_signed && overflows(x / y))) return std::nullopt;
  }
  const auto exact = [&]() -> Signed {
    switch (opcode) {
      case Opcode::kAdd: return x + y;
      case Opcode::kSub: return x - y;
      case Opcode::kMul: return x * y;
      case Opcode::kUDiv: return a / b;
      case Opcode::kSDiv: return x / y;
      case Opcode::kURem: return a % b;
      case Opcode::kSRem: return x % y;
      case Opcode::kAnd: return a & b;
      case Opcode::kOr: return a | b;
      case Opcode::kXor: return a ^ b;
      case Opcode::kShl: return b < width ? a << b : junk;
      case Opcode::kLShr: return b < width ? a >> b : junk;
      case Opcode::kAShr: return b < width ? x >> b : junk;
      case Opcode::kUMin: return std::min(a, b);
      case Opcode::kUMax: return std::max(a, b);
      case Opcode::kSMin: return std::min(x, y);
      case Opcode::kSMax: return std::max(x, y);
      case Opcode::kEqual: return a == b;
      case Opcode::kNotEqual: return a != b;
      case Opcode::kULess: return a < b;
      case Opcode::kULessEqual: return a <= b;
      case Opcode::kSLess: return x < y;
      case Opcode::kSLessEqual: return x <= y;
      case Opcode::kUAddOverflows: return Signed(a) + b >= modulus;
      case Opcode::kSAddOverflows: return overflows(x + y);
      case Opcode::kUSubOverflows: return Signed(a) - b < 0;
      case Opcode::kSSubOverflows: return overflows(x - y);
      case Opcode::kUMulOverflows: return (static_cast<unsigned __int128>(a) * b >> width) != 0;
      case Opcode::kSMulOverflows: return overflows(x * y);
      case Opcode::kSignExtend: return x;
      default: return a;
    }
  };
  return exact() & ((Signed(1) << result_width(operation)) - 1);
}

bool holds(const ValueSets& sets, ValueSet set, uint64_t member) {
  return set == ValueSet::kAnything || std::ranges::binary_search(sets.members(set), member);
}

Operation random_operation(Random& random, uint32_t width, uint32_t max_width) {
  return {Opcode(random.below(kBinaryOpcodes + 2)), width, 1 + random.below(max_width)};
}

ValueSet random_set(Random& random, ValueSets& sets, uint32_t width) {
  if (random.one_in(3)) return ValueSet::kAnything;
  Members members(1 + random.below(3));
  for (uint64_t& member : members) member = random.below(1 << width);
  return sets.make(members);
}

TEST(Arithmetic, AgreesWithTheHostAtEveryWidth) {
  Random random(0);
  for (int trial = 0; trial < 200'000; ++trial) {
    const uint32_t width = random.one_in(4) ? 64 : 1 + random.below(64);
    const Arithmetic<uint64_t> arithmetic(width);
    const auto pick = [&] {
      const uint64_t centers[] = {0, arithmetic.sign(), random.word(), random.below(width)};
      return (centers[random.below(4)] + random.below(3) - 1) & arithmetic.mask();
    };
    const Operation operation = random_operation(random, width, 64);
    const uint64_t a = pick();
    const uint64_t b = pick();
    const auto [outcome, value] = arithmetic.compute(operation, a, b);
    const auto expected = reference(operation, a, b, 0);
    ASSERT_EQ(outcome == Outcome::kTraps, !expected) << trial;
    ASSERT_EQ(outcome == Outcome::kAnything, expected != reference(operation, a, b, 1)) << trial;
    ASSERT_EQ(value, expected.value_or(0)) << trial;
  }
}

TEST(WideIntegers, ComputeBeyondAWord) {
  const auto wide = WideIntegers::create();
  const auto compute = [&](Opcode opcode, const Members& a, const Members& b) {
    const Operation operation{opcode, 100};
    const auto result = wide->compute(operation, wide->number(100, a), wide->number(100, b));
    return wide->words(result_width(operation), result.value);
  };
  const Members minus_one{~0ULL, (1ULL << 36) - 1};
  EXPECT_EQ(compute(Opcode::kAdd, {~0ULL, 0}, {1, 0}), (Members{0, 1}));
  EXPECT_EQ(compute(Opcode::kAdd, minus_one, {1, 0}), (Members{0, 0}));
  EXPECT_EQ(compute(Opcode::kMul, minus_one, minus_one), (Members{1, 0}));
  EXPECT_EQ(compute(Opcode::kAShr, {0, 1ULL << 35}, {99, 0}), minus_one);
  EXPECT_EQ(compute(Opcode::kSDiv, {1, 0}, minus_one), minus_one);
  EXPECT_EQ(compute(Opcode::kSLess, minus_one, {0, 0}), Members{1});
  EXPECT_EQ(wide->words(100, wide->compute({Opcode::kSignExtend, 8, 100}, 255, 0).value),
            minus_one);
}

TEST(ValueSets, BecomeAnythingAtTheThreshold) {
  ValueSets sets;
  const ValueSet six = sets.make(Members{5, 4, 3, 2, 1, 0, 0});
  EXPECT_EQ(sets.members(six).size(), 6U);
  EXPECT_EQ(sets.join(six, sets.constant(3)), six);
  EXPECT_EQ(sets.join(six, sets.constant(6)), ValueSet::kAnything);
}

TEST(ValueSets, APairThatDividesByZeroAddsNothingOnlyIfItTraps) {
  for (bool traps : {true, false}) {
    ValueSets sets({.division_traps = traps});
    const ValueSet operands[] = {sets.constant(12), sets.make(Members{0, 4})};
    EXPECT_EQ(sets.evaluate({Opcode::kUDiv, 32}, operands),
              traps ? sets.constant(3) : ValueSet::kAnything);
  }
}

TEST(ValueSets, EvaluationAndNarrowingCoverEveryPairAndNoOtherResult) {
  Random random(0);
  ValueSets sets;
  for (int trial = 0; trial < 30'000; ++trial) {
    const uint32_t width = 1 + random.below(5);
    const Operation operation = random_operation(random, width, 5);
    const ValueSet both[] = {random_set(random, sets, width), random_set(random, sets, width)};
    const auto operands = std::span(both).first(is_cast(operation.opcode) ? 1 : 2);
    const ValueSet result = sets.evaluate(operation, operands);
    const ValueSet wanted = random_set(random, sets, result_width(operation));
    const ValueSet left = sets.narrow(operation, operands, 0, wanted);
    const ValueSet right =
        operands.size() == 2 ? sets.narrow(operation, operands, 1, wanted) : both[1];
    std::set<uint64_t> seen;
    for (uint64_t a = 0; a >> width == 0; ++a) {
      for (uint64_t b = 0; b >> width == 0; ++b) {
        if (!holds(sets, both[0], a) || !holds(sets, both[1], b)) continue;
        const auto value = reference(operation, a, b, random.word());
        if (!value) continue;
        seen.insert(*value);
        ASSERT_TRUE(holds(sets, result, *value)) << trial;
        if (!holds(sets, wanted, *value)) continue;
        ASSERT_TRUE(holds(sets, left, a) && holds(sets, right, b)) << trial;
      }
    }
    if (result == ValueSet::kAnything) continue;
    ASSERT_EQ(sets.members(result).size(), seen.size()) << trial;
  }
}

constexpr uint32_t kWidth = 4;
constexpr uint32_t kFunctions = 4;

/// Writes a random function of one parameter and one result, with branches, loops and calls.
class FunctionWriter {
 public:
  FunctionWriter(Random& random, ValueSets& sets, FlowFunction& code)
      : random_(random), sets_(sets), code_(code) {}

  void write() {
    code_.reset(1, 1);
    write_steps(3);
    code_.leave({&visible_.back(), 1});
  }

 private:
  Value pick() {
    if (random_.one_in(12)) return visible_.emplace_back(code_.add_unknown());
    if (random_.one_in(3)) return code_.add_literal(sets_.constant(random_.below(1 << kWidth)));
    return visible_[random_.below(visible_.size())];
  }

  Value condition() {
    const Value result = code_.add_value();
    if (random_.one_in(6)) {
      code_.compute(result, {Opcode::kSelect, 1}, {condition(), condition(), condition()});
    } else {
      const auto opcode = Opcode(uint32_t(Opcode::kEqual) + random_.below(6));
      code_.compute(result, {opcode, kWidth}, {pick(), pick()});
    }
    return result;
  }

  void write_steps(int depth) {
    for (uint32_t count = 1 + random_.below(3); count > 0; --count) {
      const Value result = code_.add_value();
      const Value operand = pick();
      switch (random_.below(depth > 0 ? 8 : 5)) {
        case 0: code_.call(random_.below(kFunctions), {&operand, 1}, result, 1); break;
        case 1: code_.effect(result, {Opcode::kCustom}, {&operand, 1}); break;
        case 2:
          code_.compute(result, {Opcode::kSelect, kWidth}, {condition(), operand, pick()});
          break;
        case 3:
        case 4:
          code_.compute(result, {Opcode(random_.below(uint32_t(Opcode::kEqual))), kWidth},
                        {operand, pick()});
          break;
        case 5: write_loop(result, operand, depth); break;
        default: write_choice(result, operand, depth);
      }
      visible_.push_back(result);
    }
  }

  void write_arm(FlowFunction::Block arm, Value phi, FlowFunction::Block target, int depth) {
    const size_t outer = visible_.size();
    code_.set_block(arm);
    write_steps(depth - 1);
    code_.copy(phi, pick());
    code_.jump(target);
    visible_.resize(outer);
  }

  void write_choice(Value phi, Value tested, int depth) {
    Members cases{random_.below(1 << kWidth), random_.below(1 << kWidth)};
    uint32_t width = kWidth;
    if (!random_.one_in(3)) std::tie(tested, cases, width) = std::tuple(condition(), Members{1}, 1);
    const auto join = code_.add_block();
    // An edge that leaves the function keeps the arms from covering the tested value.
    if (width == kWidth && random_.one_in(2)) {
      const auto start = code_.block();
      code_.set_block(code_.branch(tested, sets_.drop(width, cases)));
      code_.leave({&tested, 1});
      for (uint64_t member : std::set(cases.begin(), cases.end())) {
        code_.set_block(start);
        write_arm(code_.branch(tested, sets_.keep(width, {&member, 1})), phi, join, depth);
      }
      return code_.set_block(join);
    }
    for (auto arm : {code_.branch(tested, sets_.keep(width, cases)),
                     code_.branch(tested, sets_.drop(width, cases))}) {
      write_arm(arm, phi, join, depth);
    }
    code_.set_block(join);
  }

  void write_loop(Value phi, Value start, int depth) {
    const auto header = code_.add_block();
    code_.copy(phi, start);
    code_.jump(header);
    code_.set_block(header);
    visible_.push_back(phi);
    const Value goes_on = condition();
    const auto exit = code_.branch(goes_on, sets_.keep_boolean(false));
    write_arm(code_.branch(goes_on, sets_.keep_boolean(true)), phi, header, depth);
    code_.set_block(exit);
  }

  Random& random_;
  ValueSets& sets_;
  FlowFunction& code_;
  std::vector<Value> visible_{0};
};

/// Value sets with one variable, which starts as 0. Its only effect swaps a value with that.
struct SetsWithVariable : ValueSets {
  using ValueSets::ValueSets;

  ValueSet perform(Operation, std::span<const ValueSet> operands, std::vector<uint32_t>& watched) {
    const ValueSet before = variable;
    variable = join(variable, operands.front());
    has_changed |= variable != before;
    watched.push_back(0);
    return before;
  }
  void settle(StateChanges& changes) {
    if (std::exchange(has_changed, false)) changes.signals.push_back(0);
  }
  static bool is_undefined(ValueSet) { return false; }

  ValueSet variable = constant(0);
  bool has_changed = false;
};

/// Runs an unrefined program, and checks the solver's claims about all that happens.
struct Interpreter {
  const FlowProgram& program;
  ValueSets& sets;
  SparseSolver<SetsWithVariable>& solver;
  Random& random;
  uint64_t variable = 0;
  int fuel = 300;

  std::optional<uint64_t> run(uint32_t function, uint64_t argument) {
    const FlowFunction& code = program.functions[function];
    Members values;
    for (Literal literal : code.literals()) {
      values.push_back(sets.sole_member(literal).value_or(random.below(1 << kWidth)));
    }
    values[0] = argument;
    for (FlowFunction::Block next = Graph::kEntry; fuel-- > 0;) {
      EXPECT_TRUE(solver.is_executable(function, next));
      for (FlowFunction::StepId id : code.steps_of(next)) {
        const FlowFunction::Step& step = code.steps()[id];
        Members in;
        for (Value operand : code.operands(step)) in.push_back(values[operand]);
        if (step.kind == Kind::kReturn) return in[0];
        if (step.kind == Kind::kJump || (step.kind == Kind::kBranch && passes(step, in[0]))) {
          next = step.target;
        }
        if (step.result == kNone || step.kind == Kind::kBranch) continue;
        const std::optional<uint64_t> result = evaluate(step, in);
        if (!result) return std::nullopt;
        values[step.result] = *result;
        EXPECT_TRUE(holds(sets, solver.value(function, step.result), *result));
      }
    }
    return std::nullopt;
  }

  bool passes(const FlowFunction::Step& branch, uint64_t value) const {
    return holds(sets, ValueSet(branch.operation.detail), value) ==
           (branch.operation.opcode == Opcode::kKeep);
  }

  std::optional<uint64_t> evaluate(const FlowFunction::Step& step, const Members& in) {
    if (step.kind == Kind::kCall) return run(step.target, in[0]);
    if (step.kind == Kind::kEffect) return std::exchange(variable, in[0]);
    if (step.kind == Kind::kCopy) return in[0];
    if (step.operation.opcode == Opcode::kSelect) return in[0] == 1 ? in[1] : in[2];
    return reference(step.operation, in[0], in[1], random.word());
  }
};

TEST(SparseSolver, CoversEveryRunOfRandomPrograms) {
  BranchRefiner refiner;
  size_t dead_blocks = 0;
  for (uint32_t seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    SetsWithVariable sets({.threshold = 2 + random.below(9)});
    FlowProgram plain{std::vector<FlowFunction>(kFunctions)};
    for (FlowFunction& code : plain.functions) FunctionWriter(random, sets, code).write();
    FlowProgram refined = plain;
    for (FlowFunction& code : plain.functions) code.finish();
    for (FlowFunction& code : refined.functions) refiner.finish(code);

    SparseSolver solver(sets);
    solver.reset(refined);
    solver.expose(0);
    solver.solve();
    for (uint64_t argument = 0; argument >> kWidth == 0; ++argument) {
      Interpreter{plain, sets, solver, random}.run(0, argument);
    }
    ASSERT_FALSE(HasFailure());
    for (Node block = 0; block < plain.functions[0].block_count(); ++block) {
      dead_blocks += !solver.is_executable(0, block);
    }
  }
  EXPECT_GT(dead_blocks, 100U);
}

TEST(SparseSolver, ABranchNarrowsTheValuesBehindItsCondition) {
  ValueSets sets;
  FlowProgram program{std::vector<FlowFunction>(1)};
  FlowFunction& code = program.functions[0];
  code.reset(1);
  const Value sum = code.add_value();
  const Value is_small = code.add_value();
  const Value seen = code.add_value();
  code.compute(sum, {Opcode::kAdd, 8}, {0, code.add_literal(sets.constant(1))});
  code.compute(is_small, {Opcode::kULess, 8}, {sum, code.add_literal(sets.constant(3))});
  code.set_block(code.branch(is_small, sets.keep_boolean(true)));
  code.copy(seen, 0);
  BranchRefiner().finish(code);

  SparseSolver solver(sets);
  solver.reset(program);
  solver.expose(0);
  solver.solve();
  EXPECT_EQ(solver.value(0, seen), sets.make(Members{255, 0, 1}));
}

TEST(SparseSolver, TellsCallsApartUntilTheBudgetIsSpent) {
  constexpr uint32_t kBudget = SparseSolver<ValueSets>::kMaxFrames;
  ValueSets sets;
  FlowProgram program{std::vector<FlowFunction>(2)};
  FlowFunction& caller = program.functions[0];
  FlowFunction& identity = program.functions[1];
  const Value parameter = 0;
  identity.reset(1, 1);
  identity.leave({&parameter, 1});
  std::vector<Value> results;
  for (uint64_t i = 0; i < kBudget + 2; ++i) {
    const Value argument = caller.add_literal(sets.constant(i));
    caller.call(1, {&argument, 1}, results.emplace_back(caller.add_value()), 1);
  }
  for (FlowFunction& code : program.functions) code.finish();

  SparseSolver solver(sets);
  solver.reset(program);
  solver.expose(0);
  solver.solve();
  EXPECT_EQ(solver.value(0, results[kBudget - 1]), sets.constant(kBudget - 1));
  EXPECT_EQ(solver.value(0, results[kBudget]), sets.make(Members{kBudget, kBudget + 1}));
}

}  // namespace
}  // namespace whittle::core
