"""Puts snippets together into scenarios, and scenarios into a program."""

import re
from collections.abc import Callable
from functools import cache
from itertools import count
from pathlib import Path
from random import Random

from llvm_structgen.snippets import ALLOCATORS, HAZARDS, OBJECTS, ROUTES, Snippet
from llvm_structgen.structs import Struct

OUTSIDE = Path(__file__).parent / "outside.c"
SCENARIOS = 4
HEADERS = ("setjmp", "stdarg", "stdint", "stdio", "stdlib", "string")
HELPERS = ("static", "static __attribute__((noinline))", "static __attribute__((noinline))")
# On either side of the limits that an analysis may have on targets and on calling contexts.
REPEATS = (5, 9, 18, 27, 40)
# A placeholder, or `$many` with its argument, in which parentheses nest up to two deep.
_PLACEHOLDER = re.compile(r"\$many\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)|\$(\w+)")

Meanings = dict[str, Callable[[], object]]


class Scenario:
    def __init__(self, random: Random, name: str):
        self.name = name
        self._random = random
        self._numbers = count()
        self._definitions: list[str] = []
        self._statements: list[str] = []
        self._endings: list[str] = []

        hazards = random.sample(HAZARDS, random.randint(1, 3))
        kinds = {hazard.kind for hazard in hazards}
        self._struct = struct = Struct(random, name.title(), kinds, self._definitions.append)
        allocator = cache(lambda: self._use(random.choice(ALLOCATORS), {}))
        self._meanings: Meanings = {
            "S": lambda: struct.type,
            "Inner": lambda: struct.inner_type,
            "helper": lambda: random.choice(HELPERS),
            "allocate": lambda: f"{allocator()}allocate",
            "release": lambda: f"{allocator()}release",
            "cleared": cache(lambda: self._define_cleared(f"{allocator()}allocate")),
            "initializer": self._initializer,
            "fill": self._define_fill,
            "look": cache(self._define_look),
            "route": self._define_route,
        }
        self._add_object("left")
        self._add_object("right")
        for hazard in hazards:
            self._add_hazard(hazard)
        self._statements.append(self._expand("$look(left);\n$look(right);", {}))

    def text(self) -> str:
        body = "\n".join([*self._statements, *self._endings]).replace("\n", "\n  ")
        function = f"static __attribute__((noinline)) void {self.name}(void) {{\n  {body}\n}}"
        return "\n".join([self._struct.declaration, *self._definitions, function])

    def _add_object(self, variable: str) -> None:
        self._use(self._random.choice(OBJECTS), {"new": lambda: variable})

    def _add_hazard(self, hazard: Snippet) -> None:
        struct, field = self._struct, self._struct.field_of_kind(hazard.kind)
        a, b = self._random.sample(["left", "right"], 2)
        meanings: Meanings = {
            "a": lambda: a,
            "b": lambda: b,
            "f": lambda: field.path,
            "T": lambda: field.type,
            "i": lambda: field.index,
            "v": cache(lambda: struct.new_value(field)),
            "w": cache(lambda: struct.new_value(field)),
            "byte": cache(struct.new_number),
            "check": cache(lambda: self._define_macro("check", "x", struct.check(field, "(x)"))),
        }
        self._statements.append(f"{{  // {hazard.name}")
        self._use(hazard, meanings)
        self._statements.append("}")

    def _use(self, snippet: Snippet, meanings: Meanings) -> str:
        """Adds a snippet to the scenario, and returns the prefix of its names."""
        prefix = self._new_name(snippet.name) + "_"
        for part, destination in (
            (snippet.definitions, self._definitions),
            (snippet.statements, self._statements),
            (snippet.ending, self._endings),
        ):
            if part:
                destination.append(self._expand(part.replace("@", prefix), meanings))
        return prefix

    def _expand(self, text: str, meanings: Meanings) -> str:
        """Fills in the placeholders, and first defines what they stand for."""

        def replacement(match: re.Match[str]) -> str:
            repeated, name = match.groups()
            if name:
                return str((meanings.get(name) or self._meanings[name])())
            numbers = range(1, self._random.choice(REPEATS) + 1)
            return self._expand(
                "\n".join(repeated.replace("$k", str(k)) for k in numbers), meanings
            )

        return _PLACEHOLDER.sub(replacement, text)

    def _new_name(self, stem: str) -> str:
        return f"{self.name}_{stem}{next(self._numbers)}"

    def _define_macro(self, stem: str, parameter: str, body: str) -> str:
        name = self._new_name(stem)
        self._definitions.append(f"#define {name}({parameter}) {body}")
        return name

    def _initializer(self) -> str:
        values = ", ".join(f".{path} = {value}" for path, value in self._struct.first_values())
        return f"{{{values}}}"

    def _define_fill(self) -> str:
        stores = ", ".join(f"(p)->{path} = {value}" for path, value in self._struct.first_values())
        return self._define_macro("fill", "p", f"({stores})")

    def _define_cleared(self, allocate: str) -> str:
        if allocate.startswith((f"{self.name}_malloc", f"{self.name}_calloc")):
            return self._define_macro("cleared", "size", "calloc(1, size)")
        return self._define_macro("cleared", "size", f"memset({allocate}(size), 0, size)")

    def _define_look(self) -> str:
        name, struct = self._new_name("look"), self._struct
        checks = "".join(f"  {struct.check(one, f'p->{one.path}')};\n" for one in struct.fields)
        head = f"static __attribute__((noinline)) void {name}({struct.type}* p)"
        self._definitions.append(f"{head} {{\n{checks}}}")
        return name

    def _define_route(self) -> str:
        if self._random.random() < 0.2:
            return ""
        return self._use(self._random.choice(ROUTES), {}) + "route"


def generate(seed: int) -> str:
    """The file to compile with the plug-in. It is linked with OUTSIDE, and includes its header."""
    random = Random(seed)
    scenarios = [Scenario(random, f"s{number}") for number in range(SCENARIOS)]
    head = "".join(f"#include <{header}.h>\n" for header in HEADERS)
    head += '#include "outside.h"\n\ntypedef int (*Callback)(int);'
    calls = "".join(f'  {one.name}();\n  print_checksum("{one.name}");\n' for one in scenarios)
    main = f"int main(void) {{\n{calls}}}\n"
    return "\n\n".join([head, *(scenario.text() for scenario in scenarios), main])
