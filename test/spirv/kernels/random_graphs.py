"""Kernels whose blocks branch at random, with no merge instructions but those that carry a hint.

Each block mixes its number into a variable, so the result records the path taken. Every back edge
uses up fuel, so every run ends.
"""

import random

_FRAME = """OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical32 OpenCL
OpEntryPoint Kernel %main "main"
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%to_word = OpTypePointer CrossWorkgroup %uint
%to_local = OpTypePointer Function %uint
%kernel = OpTypeFunction %void %to_word %uint
%helper = OpTypeFunction %uint %uint
{constants}
%main = OpFunction %void None %kernel
%place = OpFunctionParameter %to_word
%index = OpFunctionParameter %uint
%entry = OpLabel
%result = OpFunctionCall %uint %f0 %index
OpStore %place %result
OpReturn
OpFunctionEnd
{functions}
"""
_FUNCTIONS = 3
_FUEL = 12


def _forward_edges(rng, size):
    """For each block its targets, of which the first is the next block unless that has a way in."""
    targets = [[] for _ in range(size)]
    for block in range(size - 1):
        later = range(block + 1, min(size, block + rng.choice([3, 4, 6, size])))
        targets[block] = rng.choices(later, k=rng.choice([0, 1, 1, 1, 2, 2, 2, 2, 2, 4]))
        if not any(block + 1 in earlier for earlier in targets):
            targets[block][:1] = [block + 1]
    return targets


def _dominators(targets):
    dominators = [{0}]
    for block in range(1, len(targets)):
        ways_in = [dominators[source] for source in range(block) if block in targets[source]]
        dominators.append({block} | set.intersection(*ways_in))
    return dominators


class _Function:
    def __init__(self, rng, number, constants, is_reducible):
        self.rng, self.name, self.number, self.constants = rng, f"%f{number}", number, constants
        self.lines, self.ids = [], 0
        size = rng.randint(4, 18)
        self.targets = _forward_edges(rng, size)
        dominators = _dominators(self.targets)
        self.back_edges = {
            block: rng.choice(sorted(dominators[block]) if is_reducible else range(block + 1))
            for block in range(size)
            if len(self.targets[block]) == 1 and rng.random() < 0.7
        }
        # These headers leave their loop after a fixed number of trips, and ask to be unrolled.
        self.counted = {
            header
            for header in self.back_edges.values()
            if is_reducible and len(set(self.targets[header])) == len(self.targets[header]) == 2
        }
        self.merges = set()

    def constant(self, number):
        self.constants.add(number)
        return f"%c{number}"

    def value(self, text):
        self.ids += 1
        self.lines.append(f"{self.name}_{self.ids} = {text}")
        return f"{self.name}_{self.ids}"

    def label(self, block):
        return f"{self.name}_b{block}"

    def count(self, variable, limit):
        """Adds one to a variable, and returns whether it was below the limit."""
        old = self.value(f"OpLoad %uint {self.name}_{variable}")
        new = self.value(f"OpIAdd %uint {old} {self.constant(1)}")
        self.lines.append(f"OpStore {self.name}_{variable} {new}")
        return self.value(f"OpULessThan %bool {old} {self.constant(limit)}")

    def mix(self):
        target, source = (f"{self.name}_v{n}" for n in self.rng.sample(range(3), 2))
        old, other = self.value(f"OpLoad %uint {target}"), self.value(f"OpLoad %uint {source}")
        if self.number + 1 < _FUNCTIONS and self.rng.random() < 0.12:
            other = self.value(f"OpFunctionCall %uint %f{self.number + 1} {other}")
        mixed = self.value(f"OpBitwiseXor %uint {old} {other}")
        mixed = self.value(f"OpIAdd %uint {mixed} {self.name}_given")
        mixed = self.value(f"OpIMul %uint {mixed} {self.constant(2654435761 + 2 * self.ids)}")
        self.lines.append(f"OpStore {target} {mixed}")
        return mixed

    def top_bits(self, word, count):
        if self.rng.random() < 0.08:
            return self.constant(self.rng.randrange(2**count))
        return self.value(f"OpShiftRightLogical %uint {word} {self.constant(32 - count)}")

    def block(self, block):
        self.lines.append(f"{self.label(block)} = OpLabel")
        targets = [self.label(target) for target in self.targets[block]]
        is_empty = len(targets) == 1 and self.rng.random() < 0.3
        mixed = None if is_empty else self.mix()
        self.reset_counters(self.targets[block])
        if block in self.counted:
            goes_on = self.count(f"i{block}", self.rng.randint(0, 3))
            near, far = sorted(self.targets[block])
            if far not in self.merges:
                self.merges.add(far)
                latch = next(latch for latch, to in self.back_edges.items() if to == block)
                if latch != far:
                    self.lines.append(f"OpLoopMerge {self.label(far)} {self.label(latch)} Unroll")
            self.lines.append(f"OpBranchConditional {goes_on} {self.label(near)} {self.label(far)}")
        elif block in self.back_edges:
            back = self.label(self.back_edges[block])
            repeats = self.count("fuel", _FUEL)
            if mixed:
                wants = self.value(f"OpINotEqual %bool {self.top_bits(mixed, 2)} %c0")
                repeats = self.value(f"OpLogicalAnd %bool {repeats} {wants}")
            self.lines.append(f"OpBranchConditional {repeats} {back} {targets[0]}")
        elif len(targets) > 2:
            cases = " ".join(f"{literal} {target}" for literal, target in enumerate(targets[1:]))
            self.lines.append(f"OpSwitch {self.top_bits(mixed, 2)} {targets[0]} {cases}")
        elif len(targets) == 2:
            test = self.value(f"OpINotEqual %bool {self.top_bits(mixed, 1)} %c0")
            self.lines.append(f"OpBranchConditional {test} {' '.join(targets)}")
        elif targets:
            self.lines.append(f"OpBranch {targets[0]}")
        else:
            third = self.value(f"OpIAdd %uint {mixed} {self.mix()}")
            self.lines.append(f"OpReturnValue {third}")

    def reset_counters(self, headers):
        for header in sorted(self.counted.intersection(headers)):
            self.lines.append(f"OpStore {self.name}_i{header} %c0")

    def text(self):
        name = self.name
        self.lines += [f"{name} = OpFunction %uint None %helper"]
        self.lines += [f"{name}_given = OpFunctionParameter %uint", f"{name}_entry = OpLabel"]
        variables = ["fuel", "v0", "v1", "v2"]
        for variable in [*variables, *(f"i{header}" for header in sorted(self.counted))]:
            self.lines.append(f"{name}_{variable} = OpVariable %to_local Function")
        for start, variable in enumerate(variables):
            self.lines.append(f"OpStore {name}_{variable} {self.constant(start)}")
        self.reset_counters([0])
        self.lines.append(f"OpBranch {self.label(0)}")
        for block in range(len(self.targets)):
            self.block(block)
        return "\n".join([*self.lines, "OpFunctionEnd"])


def random_kernel(seed, is_reducible=True):
    """Valid assembly for a kernel that stores one word, which depends on its second argument."""
    rng, constants = random.Random(seed), set()
    functions = [_Function(rng, n, constants, is_reducible).text() for n in range(_FUNCTIONS)]
    return _FRAME.format(
        constants="\n".join(f"%c{n} = OpConstant %uint {n}" for n in sorted(constants)),
        functions="\n".join(functions),
    )
