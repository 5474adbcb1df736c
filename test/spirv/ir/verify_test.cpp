// Each test breaks one invariant of inst.h in a function that is otherwise right.

#include "spirv/ir/verify.h"

#include <gtest/gtest.h>

#include "spirv/ir/constants.h"
#include "spirv/ir/regions.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

///   Loop  i = phi 0, next
///     If c  sum = i + 1  Else  End  joined = phi sum, i
///     Cases joined  Case  Case default  End
///   Continuing  next = joined + 1;  Latch c
///   End  Return
class Verifier : public testing::Test {
 protected:
  Verifier() {
    const Id none = module.intern(Op::TypeVoid, {});
    const Id signature = module.intern(Op::TypeFunction, {}, {none});
    body =
        module.add_function(module.create(Op::Function, none, {literal(0), signature}, 0b01)).body;
    loop = open(Op::Loop, {literal(0)}, literals_from(0));
    counter = add(Op::Phi, word, {one, one});
    branch = open(Op::If, {condition, literal(0)}, literals_from(1));
    sum = add(Op::IAdd, word, {counter, one});
    first_exit = add(Op::Exit, end_of(branch));
    other_arm = add(Op::Else, branch);
    add(Op::Exit, end_of(branch));
    module.append(body, end_of(branch));
    joined = add(Op::Phi, word, {sum, counter});
    cases = open(Op::Cases, {joined, literal(0)}, literals_from(1));
    add(Op::Case, cases, {literal(7)}, literals_from(0));
    case_exit = add(Op::Exit, end_of(cases));
    default_case = add(Op::Case, cases);
    module[default_case].is_default = true;
    add(Op::Exit, end_of(cases));
    module.append(body, end_of(cases));
    continuing = module.create(Op::Continuing, loop);
    body_exit = add(Op::Exit, continuing);
    module.append(body, continuing);
    next = module[counter].operand(1) = add(Op::IAdd, word, {joined, one});
    latch = add(Op::Latch, loop, {condition, literal(1)}, literals_from(1));
    module.append(body, end_of(loop));
    last = add(Op::Return, {});
  }

  Id add(Op op, Id type, Operands operands = {}, LiteralMask literals = 0) {
    return module.emit_before(body, op, type, operands, literals);
  }
  Id open(Op op, Operands operands, LiteralMask literals) {
    return module.append(body, create_region(module, op, operands, literals));
  }
  Id end_of(Id opener) const { return module[opener].link(); }

  /// Puts the instruction, which must be an arm's last, into a new region of one arm.
  void enclose(Id terminator) {
    const Id scope = module.insert_before(terminator, create_region(module, Op::Scope));
    module.insert_after(module.insert_after(terminator, end_of(scope)),
                        module.create(Op::Unreachable, {}));
  }

  void expect_breach(std::string_view words) const {
    try {
      verify(module, "the test");
      ADD_FAILURE() << "the verifier found nothing";
    } catch (const Error& error) {
      const std::string_view message = error.what();
      EXPECT_TRUE(message.starts_with("internal error after the test: ")) << message;
      EXPECT_NE(message.find(words), std::string_view::npos) << message;
    }
  }

  Module module;
  const Id word = uint_type(module);
  const Id one = make_uint(module, 1);
  const Id condition = make_bool(module, true);
  Id body, loop, counter, branch, sum, first_exit, other_arm, joined, cases, case_exit,
      default_case, body_exit, continuing, next, latch, last;
};

TEST_F(Verifier, AcceptsTheUnbrokenFunction) { EXPECT_NO_THROW(verify(module, "the test")); }

TEST_F(Verifier, AcceptsAValueOfALoopAfterTheLoop) {
  module.emit_before(last, Op::IAdd, word, {joined, next});
  EXPECT_NO_THROW(verify(module, "the test"));
}

TEST_F(Verifier, FindsABrokenList) {
  module[sum].prev = loop;
  expect_breach("its list is broken");
}

TEST_F(Verifier, FindsAnUnresolvedOperand) {
  module.replace(sum, one);
  expect_breach("an operand was removed or replaced");
}

TEST_F(Verifier, FindsAnOperandThatIsInNoList) {
  module.unlink(sum);
  expect_breach("not in this function");
}

TEST_F(Verifier, FindsMissingOperands) {
  module[sum].count = 1;
  expect_breach("operands are missing");
}

TEST_F(Verifier, FindsWrongTypes) {
  module[sum].operand(1) = condition;
  expect_breach("do not agree");
}

TEST_F(Verifier, FindsAConditionThatIsNoBoolean) {
  module[branch].condition() = one;
  expect_breach("its condition has the wrong type");
}

TEST_F(Verifier, FindsAGlobalBeforeItsType) {
  module.move_before(word, one, one);
  expect_breach("it comes before an operand");
}

TEST_F(Verifier, FindsAnArmWithoutATerminator) {
  module.unlink(first_exit);
  expect_breach("has no terminator");
}

TEST_F(Verifier, FindsCodeAfterATerminator) {
  module.move_before(other_arm, sum, sum);
  expect_breach("it follows a terminator");
}

TEST_F(Verifier, FindsAnIfWithoutAnElse) {
  module.unlink(first_exit, other_arm);
  expect_breach("its region has the wrong arms");
}

TEST_F(Verifier, FindsAMarkerOfAnotherRegion) {
  module[other_arm].link() = loop;
  expect_breach("the innermost region");
}

TEST_F(Verifier, FindsASwitchWithoutADefault) {
  module[default_case].is_default = false;
  expect_breach("exactly one Case");
}

TEST_F(Verifier, FindsAnExitThatLeadsBackward) {
  module[case_exit].link() = end_of(branch);
  expect_breach("does not jump forward");
}

TEST_F(Verifier, FindsAnExitToAnIfFromInsideAnotherRegion) {
  enclose(first_exit);
  expect_breach("must end an arm of the region");
}

TEST_F(Verifier, FindsAnExitThatCrossesAScope) {
  enclose(case_exit);
  expect_breach("it crosses");
}

TEST_F(Verifier, FindsAnExitThatLeavesALoopForAnOuterOne) {
  const Id inner = module.insert_before(
      body_exit, create_region(module, Op::Loop, {literal(0)}, literals_from(0)));
  module.emit_before(continuing, Op::Continuing, inner);
  module.emit_before(continuing, Op::Unreachable, {});
  module.insert_before(continuing, end_of(inner));
  module.emit_before(continuing, Op::Unreachable, {});
  expect_breach("it leaves a loop");
}

TEST_F(Verifier, FindsALatchInTheBody) {
  module[body_exit].op = Op::Latch;
  module[body_exit].link() = loop;
  expect_breach("Continuing arm");
}

TEST_F(Verifier, FindsCodeAfterALabelWithoutEdges) {
  module[latch].count = 0;
  module.emit_before(last, Op::IAdd, word, {one, one});
  expect_breach("a label without edges");
}

TEST_F(Verifier, FindsAPhiAwayFromItsLabel) {
  module.emit_before(joined, Op::IAdd, word, {one, one});
  expect_breach("right after a label");
}

TEST_F(Verifier, FindsAPhiWithTooFewOperands) {
  module[joined].count = 1;
  expect_breach("one operand for each edge");
}

TEST_F(Verifier, FindsPhiOperandsOutOfTheOrderOfEdges) {
  std::ranges::reverse(module[joined].args());
  expect_breach("does not dominate");
}

TEST_F(Verifier, FindsAUseOutsideTheArmOfItsDefinition) {
  module[next].operand(0) = sum;
  expect_breach("does not dominate");
}

TEST_F(Verifier, FindsAUseBeforeItsDefinition) {
  module.emit_before(sum, Op::IAdd, word, {sum, one});
  expect_breach("it comes before an operand");
}

TEST_F(Verifier, FindsRegionsInAGraph) {
  module.functions[0].keeps_blocks = true;
  expect_breach("are mixed");
}

#ifndef NDEBUG
TEST_F(Verifier, AnOperandPastTheEndFailsAnAssertion) {
  EXPECT_DEATH(static_cast<void>(module[sum][2]), "index < count");
}
#endif

}  // namespace
}  // namespace whittle::spirv
