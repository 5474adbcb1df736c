"""Builds the SPIR-V 1.4 assembly of a compute shader that works on one buffer of words."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

_ANNOTATIONS = """\
OpDecorate %words ArrayStride 4
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpMemberDecorate %Data 1 Offset 4
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0"""

_DECLARATIONS = """\
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%action = OpTypeFunction %void
%mapping = OpTypeFunction %uint %uint
%words = OpTypeRuntimeArray %uint
%Data = OpTypeStruct %uint %words
%to_Data = OpTypePointer StorageBuffer %Data
%data = OpVariable %to_Data StorageBuffer"""

# An id, or a number that stands for the constant with that value.
Value = str | int


@dataclass(frozen=True)
class Loop:
    counter: str
    continuing: str
    merge: str


@dataclass(frozen=True)
class Function:
    id: str
    parameter: str


@dataclass
class _Body:
    variables: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    is_in_block: bool = True


class Shader:
    """Code goes into `main`, or into the function whose `with` is open."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.annotations = [_ANNOTATIONS]
        self._entry_points: list[str] = []
        self._globals: list[str] = []
        self._declarations = [_DECLARATIONS]
        self._functions: list[str] = []
        self._shared: dict[str, str] = {}
        self._numbers = count()
        self._body = _Body()
        # Two values that the optimizer knows nothing about.
        self.x = self.load(self.element("%data", 0, storage="StorageBuffer"))
        self.flag = self.op("ULessThan", "%bool", self.x, 9)

    def text(self) -> str:
        lines = [
            "OpCapability Shader",
            "OpMemoryModel Logical GLSL450",
            " ".join(['OpEntryPoint GLCompute %main "main" %data', *self._globals]),
            *(f'OpEntryPoint GLCompute {it} "{it[1:]}" %data' for it in self._entry_points),
            *(f"OpExecutionMode {it} LocalSize 1 1 1" for it in ["%main", *self._entry_points]),
            *self.names,
            *self.annotations,
            *self._declarations,
            *self._functions,
            "%main = OpFunction %void None %action",
            "%start = OpLabel",
            *self._body.variables,
            *self._body.code,
            "OpReturn",
            "OpFunctionEnd",
        ]
        return "\n".join(lines) + "\n"

    def new_id(self) -> str:
        return f"%v{next(self._numbers)}"

    def id_of(self, value: Value) -> str:
        return value if isinstance(value, str) else self._share(f"Constant %uint {value}")

    # Declarations.

    def declare(self, instruction: str) -> str:
        result = self.new_id()
        self._declarations.append(f"{result} = Op{instruction}")
        return result

    def _share(self, instruction: str) -> str:
        if instruction not in self._shared:
            self._shared[instruction] = self.declare(instruction)
        return self._shared[instruction]

    def pointer_to(self, pointee: str, storage: str = "Function") -> str:
        return self._share(f"TypePointer {storage} {pointee}")

    def array_of(self, length: int, element: str = "%uint") -> str:
        return self.declare(f"TypeArray {element} {self.id_of(length)}")

    def local(self, initial: Value = "", pointee: str = "%uint") -> str:
        result = self.new_id()
        self._body.variables.append(
            f"{result} = OpVariable {self.pointer_to(pointee)} Function {self.id_of(initial)}"
        )
        return result

    def global_variable(self, storage: str, initial: Value = "", pointee: str = "%uint") -> str:
        """Only `main` and its callees may use it."""
        pointer = self.pointer_to(pointee, storage)
        self._globals.append(self.declare(f"Variable {pointer} {storage} {self.id_of(initial)}"))
        return self._globals[-1]

    # Straight code.

    def do(self, name: str, *operands: Value) -> None:
        self._body.code.append(" ".join([f"Op{name}", *map(self.id_of, operands)]))

    def op(self, name: str, result_type: str, *operands: Value) -> str:
        result = self.new_id()
        words = [result, "=", f"Op{name}", result_type, *map(self.id_of, operands)]
        self._body.code.append(" ".join(words))
        return result

    def element(self, base: str, *indices: Value, storage: str = "Function") -> str:
        return self.op("AccessChain", self.pointer_to("%uint", storage), base, *indices)

    def word(self, index: Value) -> str:
        return self.element("%data", 1, index, storage="StorageBuffer")

    def load(self, pointer: str) -> str:
        return self.op("Load", "%uint", pointer)

    def store(self, pointer: str, value: Value) -> None:
        self.do("Store", pointer, value)

    def read(self, index: Value) -> str:
        return self.load(self.word(index))

    def write(self, index: Value, value: Value) -> None:
        self.store(self.word(index), value)

    def add(self, left: Value, right: Value) -> str:
        return self.op("IAdd", "%uint", left, right)

    def equal(self, left: Value, right: Value) -> str:
        return self.op("IEqual", "%bool", left, right)

    def select(self, condition: str, if_true: Value, if_false: Value) -> str:
        return self.op("Select", "%uint", condition, if_true, if_false)

    def mix(self, variable: str, value: Value) -> None:
        """variable = variable * 3 + value"""
        self.store(variable, self.add(self.op("IMul", "%uint", self.load(variable), 3), value))

    def call(self, function: Function, argument: Value) -> str:
        return self.op("FunctionCall", "%uint", function.id, argument)

    # Control flow.

    def end_block(self, name: str, *operands: Value) -> None:
        self.do(name, *operands)
        self._body.is_in_block = False

    def label(self, label: str) -> None:
        """Starts a block, into which the current one falls unless it has ended."""
        if self._body.is_in_block:
            self.do("Branch", label)
        self._body.code.append(f"{label} = OpLabel")
        self._body.is_in_block = True

    def branch_if(self, condition: str, target: str) -> None:
        """Branches without a merge instruction, and goes on where the condition is false."""
        rest = self.new_id()
        self.end_block("BranchConditional", condition, target, rest)
        self.label(rest)

    @contextmanager
    def when(self, condition: str, control: str = "None") -> Iterator[str]:
        """Gives the merge block."""
        arm, merge = self.new_id(), self.new_id()
        self.do("SelectionMerge", merge, control)
        self.end_block("BranchConditional", condition, arm, merge)
        self.label(arm)
        yield merge
        self.label(merge)

    def leave_if(self, condition: str, target: str) -> None:
        with self.when(condition):
            self.end_block("Branch", target)

    def return_value(self, value: Value) -> None:
        self.end_block("ReturnValue", value)

    @contextmanager
    def loop(self, trips: Value, control: str = "None") -> Iterator[Loop]:
        loop = Loop(self.local(), self.new_id(), self.new_id())
        header, test, body = self.new_id(), self.new_id(), self.new_id()
        self.store(loop.counter, 0)
        self.label(header)
        self.do("LoopMerge", loop.merge, loop.continuing, control)
        self.label(test)
        goes_on = self.op("ULessThan", "%bool", self.load(loop.counter), trips)
        self.end_block("BranchConditional", goes_on, body, loop.merge)
        self.label(body)
        yield loop
        self.label(loop.continuing)
        self.store(loop.counter, self.add(self.load(loop.counter), 1))
        self.end_block("Branch", header)
        self.label(loop.merge)

    def cases(self, selector: str, number: int, fall_through: bool = False) -> Iterator[int]:
        """Opens each case of a switch in turn, and gives its literal."""
        merge, labels = self.new_id(), [self.new_id() for _ in range(number)]
        self.do("SelectionMerge", merge, "None")
        targets = (f"{literal} {label}" for literal, label in enumerate(labels))
        self.end_block("Switch", selector, merge, *targets)
        for literal, label in enumerate(labels):
            self.label(label)
            yield literal
            if not fall_through:
                self.end_block("Branch", merge)
        self.label(merge)

    def ladder(self, selector: str, number: int) -> Iterator[int]:
        """Opens each block of one if in turn. Each may skip the next, so all but one are joins."""
        labels = [self.new_id() for _ in range(number + 1)]
        skips_first = self.equal(selector, self.x)
        self.do("SelectionMerge", labels[-1], "None")
        self.end_block("BranchConditional", skips_first, labels[1], labels[0])
        for i in range(number):
            self.label(labels[i])
            yield i
            if i + 2 < number:
                skips = self.equal(selector, i)
                self.end_block("BranchConditional", skips, labels[i + 2], labels[i + 1])
        self.label(labels[-1])

    @contextmanager
    def _define(self, *head: str) -> Iterator[None]:
        caller, self._body = self._body, _Body()
        yield
        start = f"{self.new_id()} = OpLabel"
        self._functions += [*head, start, *self._body.variables, *self._body.code, "OpFunctionEnd"]
        self._body = caller

    @contextmanager
    def function(self) -> Iterator[Function]:
        """A function from uint to uint, which must end in `return_value`."""
        function = Function(self.new_id(), self.new_id())
        with self._define(
            f"{function.id} = OpFunction %uint None %mapping",
            f"{function.parameter} = OpFunctionParameter %uint",
        ):
            yield function

    @contextmanager
    def entry_point(self) -> Iterator[None]:
        self._entry_points.append(self.new_id())
        with self._define(f"{self._entry_points[-1]} = OpFunction %void None %action"):
            yield
            self.end_block("Return")


# Adds to a shader code whose length is proportional to the given size.
Shape = Callable[[Shader, int], None]


def assembly(shape: Shape, size: int) -> str:
    shader = Shader()
    shape(shader, size)
    return shader.text()
