"""Composes seeded Swift programs of many loops, some of which copy a buffer on each trip."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from harness import loop_parts as parts
from harness.loop_parts import Container, Element, Layer, Loop, Mutation, Place
from harness.loop_shapes import FINE, SLOW, Shape

HOLE = re.compile(r"\$([A-Za-z]+)")
OPERATION = re.compile(r"\$([a-z]+)\{([^{}]*)\}")
LOOP_START, LOOP_END = "<loop>", "</loop>"

# The driver calls this C function around each run, so that a profiler can tell the runs apart.
MARKER = "getppid"
DRIVER = f"""// Each argument is CASE:N.
var checksum = 0
for argument in CommandLine.arguments.dropFirst() {{
    let numbers = argument.split(separator: ":").map {{ Int($0)! }}
    let entry = entries[numbers[0]]!
    _ = {MARKER}()
    checksum &+= entry(numbers[1])
    _ = {MARKER}()
}}
print(checksum)"""


@dataclass(frozen=True)
class Case:
    """Declarations whose entry is `run{number}`. `loop` holds indices into `lines`."""

    number: int
    axes: dict[str, str]
    lines: list[str]
    loop: range


@dataclass(frozen=True)
class PlacedCase:
    """A case in a program. The ranges hold line numbers, which start at 1."""

    case: Case
    lines: range
    loop: range


@dataclass(frozen=True)
class Program:
    source: str
    cases: list[PlacedCase]


@dataclass(frozen=True)
class Choice:
    """One value on each axis."""

    shape: Shape
    container: Container
    element: Element
    mutation: Mutation
    layer: Layer
    place: Place
    loop: Loop

    def fits(self) -> bool:
        shape = self.shape
        return not (
            ("$view" in shape.trip and not self.container.view)
            or ("$joined" in shape.trip and not self.container.joined)
            or shape.effect not in (None, self.mutation.effect)
            # A callee cannot see the variables of the loop's function.
            or (self.place.call and (shape.before or shape.is_whole_loop))
            # Swift does not let a closure consume what it captures.
            or ("consume" in shape.trip and self.loop.is_closure)
        )

    def axes(self) -> dict[str, str]:
        joins = "$joined" in self.shape.trip
        return {
            "intent": "slow" if self.shape in SLOW else "fine",
            "shape": self.shape.name,
            "container": self.container.name,
            "element": self.element.name if self.container.has_element else "fixed",
            "mutation": "join" if joins else self.mutation.name,
            "layer": self.layer.name,
            "place": self.place.name,
            "loop": "reduce" if self.shape.is_whole_loop else self.loop.name,
        }


class Weighted(Protocol):
    @property
    def weight(self) -> int: ...


Part = TypeVar("Part", bound=Weighted)


def pick(rng: random.Random, options: Sequence[Part]) -> Part:
    return rng.choices(options, [option.weight for option in options])[0]


def choose(rng: random.Random) -> Choice:
    shape = pick(rng, rng.choice([SLOW, FINE]))
    while True:
        container = pick(rng, parts.CONTAINERS)
        choice = Choice(
            shape,
            container,
            rng.choice([parts.INT, *parts.ELEMENTS]) if container.has_element else parts.INT,
            rng.choice(container.mutations),
            rng.choice(parts.LAYERS) if rng.random() < 0.35 else parts.BARE,
            pick(rng, parts.PLACES),
            pick(rng, parts.LOOPS),
        )
        if choice.fits():
            return choice


def fill(text: str, **holes: str) -> str:
    """Fills the named holes, and leaves the others."""
    return HOLE.sub(lambda hole: holes.get(hole[1], hole[0]), text)


def expand(text: str, holes: Mapping[str, str], operations: Mapping[str, str]) -> str:
    """Fills holes and applies operations, and those that they bring, until none is left."""
    while True:
        filled = OPERATION.sub(
            lambda use: fill(operations[use[1]], c=use[2], e=use[2]), fill(text, **holes)
        )
        if filled == text:
            return text
        text = filled


def paragraphs(*texts: str) -> str:
    return "\n\n".join(text.strip() for text in texts if text)


def statements(*texts: str) -> str:
    return "\n".join(text for text in texts if text)


def on_variable(choice: Choice, code: str, variable: str) -> str:
    """Spells out `$h`, `$x` and `$y` in a shape's code, given the place's variable."""
    holder = fill(choice.layer.path, l=variable)
    if choice.layer.spare:
        spare = fill(choice.layer.spare, l=variable)
    else:
        spare = fill(choice.layer.path, l=variable.replace("state", "spare"))
    path = choice.shape.layer.path
    return fill(code, h=holder, x=fill(path, l=holder), y=fill(path, l=spare))


def body(choice: Choice) -> str:
    """The loop between its markers, with what comes before and after it."""
    shape = choice.shape
    if shape.is_whole_loop:
        before, loop = "", shape.trip
    else:
        before = choice.loop.before
        loop = fill(choice.loop.code, trip=choice.place.call or shape.trip)
    code = statements(
        "var total = 0",
        shape.before,
        before,
        LOOP_START,
        loop,
        LOOP_END,
        shape.after,
        "total &+= $size{$x}",
        "return total &+ $peek{$x}",
    )
    return on_variable(choice, code, choice.place.path)


def template(choice: Choice, start: str) -> str:
    """All the declarations of a case whose container begins as `start`."""
    shape, inner, outer = choice.shape, choice.shape.layer, choice.layer
    uses_second = "$y" in shape.trip
    inner_type = fill(inner.type, V="$T")

    def held(container: str) -> str:
        first, blank = (fill(inner.made, v=value, w="$empty") for value in (container, "$empty"))
        return fill(outer.made, V=inner_type, v=first, w=first if uses_second else blank)

    entry = f"@inline(never)\nfunc run$id(_ n: Int) -> Int {{\n{choice.place.entry}\n}}"
    place = paragraphs(choice.place.declarations, entry)
    if outer.spare or not uses_second:
        place = re.sub(r".*spare.*\n", "", place)
    return paragraphs(
        choice.element.declarations,
        choice.container.declarations,
        inner.declarations,
        fill(outer.declarations, V=inner_type),
        shape.declarations,
        fill(
            place,
            H=fill(outer.type, V=inner_type),
            initial=held(start),
            blank=held("$empty"),
            trip=on_variable(choice, shape.trip, "state"),
            body=body(choice),
        ),
    )


def indented(text: str) -> list[str]:
    lines = []
    depth = 0
    in_switch = False
    for line in map(str.strip, text.splitlines()):
        in_switch = line.startswith("switch ") or (in_switch and not line.startswith("}"))
        is_outdented = line.startswith("}") or (in_switch and line.startswith("case "))
        lines.append(("    " * (depth - is_outdented) + line).rstrip())
        depth += line.count("{") - line.count("}")
    return lines


def make_case(seed: int, number: int) -> Case:
    """A case depends on nothing but these two numbers, so a larger count only adds cases."""
    rng = random.Random(f"{seed}/{number}")
    choice = choose(rng)
    container = choice.container
    if choice.shape.is_small:
        start = "$small"
    elif choice.mutation.effect is parts.GROWS and rng.random() < 0.8:
        start = "$empty"
    else:
        start = fill(container.filled, count="(n + 2)")
    is_struct = rng.random() < 0.5
    holes = {
        "id": str(number),
        "T": container.type,
        "E": choice.element.type,
        "element": choice.element.value,
        "empty": container.empty,
        "small": fill(container.filled, count="8"),
        "slot": "i % 8" if choice.shape.is_small else "i",
        "kind": "struct" if is_struct else "final class",
        "mutating": "mutating" if is_struct else "",
    }
    operations = {
        "mutate": choice.mutation.code,
        "size": container.size,
        "peek": container.peek,
        "view": container.view,
        "joined": container.joined,
        "number": choice.element.number,
    }
    text = expand(template(choice, start), holes, operations)
    text = re.sub(r"\$inline\n", lambda _: rng.choice(["@inline(never)\n", ""]), text)
    lines = indented(text)
    first, end = ([line.strip() for line in lines].index(mark) for mark in (LOOP_START, LOOP_END))
    del lines[end], lines[first]
    return Case(number, choice.axes(), lines, range(first, end - 1))


def make_program(cases: Sequence[Case], head: Sequence[str] = ()) -> Program:
    """`head` becomes a comment at the top."""
    lines = [*(f"// {line}" for line in head), "import Foundation", ""]
    placed = []
    for case in cases:
        lines += [f"// MARK: Case {case.number}", ""]
        first = len(lines) + 1
        loop = range(first + case.loop.start, first + case.loop.stop)
        placed.append(PlacedCase(case, range(first, first + len(case.lines)), loop))
        lines += [*case.lines, ""]
    lines.append("let entries: [Int: (Int) -> Int] = [")
    lines += [f"    {case.number}: run{case.number}," for case in cases]
    return Program("\n".join([*lines, "]", "", DRIVER, ""]), placed)
