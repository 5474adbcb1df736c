"""Compute shaders with the control flow that no GLSL front end makes: arms that meet before their
merge block, and conditional branches that leave an if or fall into a case.

Each block mixes its number into one of three variables, so the result records the path taken.
"""

import random
from dataclasses import dataclass, replace

_FRAME = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %invocation
OpExecutionMode %main LocalSize 64 1 1
OpDecorate %invocation BuiltIn LocalInvocationIndex
OpDecorate %Words ArrayStride 4
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
{spec_ids}
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%action = OpTypeFunction %void
%Words = OpTypeRuntimeArray %uint
%Data = OpTypeStruct %Words
%to_Data = OpTypePointer StorageBuffer %Data
%to_word = OpTypePointer StorageBuffer %uint
%to_input = OpTypePointer Input %uint
%to_local = OpTypePointer Function %uint
%data = OpVariable %to_Data StorageBuffer
%invocation = OpVariable %to_input Input
{constants}
%main = OpFunction %void None %action
%entry = OpLabel
%v0 = OpVariable %to_local Function
%v1 = OpVariable %to_local Function
%v2 = OpVariable %to_local Function
{counters}
%index = OpLoad %uint %invocation
%place = OpAccessChain %to_word %data %c0 %index
OpStore %v0 %index
OpStore %v1 %c1
OpStore %v2 %c3
OpBranch %first
{blocks}
OpReturn
OpFunctionEnd
"""


@dataclass(frozen=True)
class _Exits:
    """The labels that a block may branch to, besides the blocks of its own construct."""

    own: tuple[str, ...]  # Only from directly inside the construct.
    switch: tuple[str, ...] = ()
    loop: tuple[str, ...] = ()
    may_return: bool = True


class _Generator:
    def __init__(self, seed, open_count):
        self.random = random.Random(seed)
        self.open_count = open_count
        self.lines, self.counters, self.constants = [], [], {0, 1, 3}
        self.ids = 0

    def fresh(self):
        self.ids += 1
        return f"%t{self.ids}"

    def constant(self, number):
        self.constants.add(number)
        return f"%c{number}"

    def value(self, text):
        self.lines.append(f"{(name := self.fresh())} = {text}")
        return name

    def block(self, label):
        """Opens a block, and returns a value that depends on the path so far."""
        self.lines.append(f"{label} = OpLabel")
        target, source = self.random.sample(["%v0", "%v1", "%v2"], 2)
        old, other = self.value(f"OpLoad %uint {target}"), self.value(f"OpLoad %uint {source}")
        mixed = self.value(f"OpBitwiseXor %uint {old} {other}")
        mixed = self.value(f"OpIAdd %uint {mixed} %index")
        mixed = self.value(f"OpIMul %uint {mixed} {self.constant(2654435761 + 2 * self.ids)}")
        self.lines.append(f"OpStore {target} {mixed}")
        if self.open_count and self.random.random() < 0.5:
            return f"%open{self.random.randrange(self.open_count)}"
        return self.value(f"OpShiftRightLogical %uint {mixed} {self.constant(30)}")

    def test(self, two_bits):
        return self.value(f"OpINotEqual %bool {two_bits} %c0")

    def store_result(self):
        total = "%c0"
        for variable in ("%v0", "%v1", "%v2"):
            total = self.value(f"OpIAdd %uint {total} {self.value(f'OpLoad %uint {variable}')}")
        self.lines.append(f"OpStore %place {total}")

    def construct(self, labels, named, last, exits, depth):
        """Blocks that branch forward among `labels`; a header has named those in `named`."""
        for at, label in enumerate(labels):
            following = [*labels[at + 1 :], last]
            bits = self.block(label)
            if depth > 0 and self.random.random() < 0.4:
                nested = self.random.choice(
                    [self.selection, self.selection, self.switch, self.loop]
                )
                bits = self.block(nested(bits, exits, depth - 1))
            sides = [*exits.own, *exits.switch, *exits.loop, *(n for n in following if n in named)]
            sides = [side for side in sides if side != following[0]]
            chance = self.random.random()
            if sides and chance < 0.5:
                targets = self.random.sample([following[0], self.random.choice(sides)], 2)
                self.lines.append(f"OpBranchConditional {self.test(bits)} {' '.join(targets)}")
            elif following[0] in named and chance < 0.8:
                self.lines.append(f"OpBranch {self.random.choice(following)}")
            elif following[0] in named and exits.may_return and chance < 0.85:
                self.store_result()
                self.lines.append("OpReturn")
            else:
                self.lines.append(f"OpBranch {following[0]}")

    def labels(self, most):
        return [self.fresh() for _ in range(self.random.randint(1, most))]

    def selection(self, bits, exits, depth):
        labels, merge = self.labels(5), self.fresh()
        targets = [labels[0], self.random.choice([*labels[1:], merge])]
        condition = self.test(bits)
        self.lines.append(f"OpSelectionMerge {merge} None")
        self.lines.append(
            f"OpBranchConditional {condition} {' '.join(self.random.sample(targets, 2))}"
        )
        self.construct(labels, {*targets, merge}, merge, replace(exits, own=(merge,)), depth)
        return merge

    def switch(self, bits, exits, depth):
        cases, merge = [self.labels(2) for _ in range(3)], self.fresh()
        starts = [labels[0] for labels in cases]
        self.lines.append(f"OpSelectionMerge {merge} None")
        self.lines.append(f"OpSwitch {bits} {merge} 0 {starts[0]} 1 {starts[1]} 2 {starts[2]}")
        for labels, following in zip(cases, [*starts[1:], merge], strict=True):
            last = self.random.choice([following, merge])
            self.construct(labels, set(), last, replace(exits, own=(last,), switch=(merge,)), depth)
        return merge

    def loop(self, _bits, exits, depth):
        counter, header, continuing, latch, merge = (self.fresh() for _ in range(5))
        self.counters.append(f"{counter} = OpVariable %to_local Function")
        self.lines += [f"OpStore {counter} %c0", f"OpBranch {header}"]
        self.block(header)
        body = self.labels(3)
        self.lines += [f"OpLoopMerge {merge} {continuing} None", f"OpBranch {body[0]}"]
        inside = _Exits((), loop=(continuing, merge), may_return=exits.may_return)
        self.construct(body, set(), continuing, inside, depth)
        self.construct([continuing], set(), latch, _Exits((), may_return=False), depth)
        self.block(latch)
        count = self.value(f"OpIAdd %uint {self.value(f'OpLoad %uint {counter}')} %c1")
        self.lines.append(f"OpStore {counter} {count}")
        repeats = self.value(f"OpULessThan %bool {count} %c3")
        self.lines.append(f"OpBranchConditional {repeats} {header} {merge}")
        return merge


def random_control_flow(seed, open_values=()):
    """Valid SPIR-V 1.3 assembly.

    With `open_values`, specialization constants that have these defaults decide half the branches.
    """
    generator = _Generator(seed, len(open_values))
    merge = generator.selection(generator.block("%first"), _Exits(()), depth=3)
    generator.block(merge)
    generator.store_result()
    constants = [f"%c{n} = OpConstant %uint {n}" for n in sorted(generator.constants)]
    constants += [f"%open{i} = OpSpecConstant %uint {n}" for i, n in enumerate(open_values)]
    return _FRAME.format(
        spec_ids="\n".join(f"OpDecorate %open{i} SpecId {i}" for i in range(len(open_values))),
        constants="\n".join(constants),
        counters="\n".join(generator.counters),
        blocks="\n".join(generator.lines),
    )
