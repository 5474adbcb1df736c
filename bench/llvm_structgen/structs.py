"""A random struct type, the values of its fields, and the code that checks them."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

WIDTHS = {
    "int8_t": 8,
    "uint8_t": 8,
    "int16_t": 16,
    "uint16_t": 16,
    "int32_t": 32,
    "uint32_t": 32,
    "int64_t": 64,
}
# The kinds of field that a hazard can ask for, and that not every struct has.
OPTIONAL_KINDS = ("bits", "call", "next", "inner", "array", "items", "union", "run")
INTEGER = ("integer", "addressable")
# Fields start below FIRST_NEW, and hazards bring the numbers from there up to NEVER_STORED.
FIRST_NEW = 20
NEVER_STORED = 120
BIT_FIELD_WIDTH = 7
UNION = "union { uint64_t whole; uint32_t halves[2]; uint16_t quarters[4]; uint8_t bytes[8]; } pun;"


@dataclass(frozen=True)
class Field:
    path: str
    type: str
    kinds: tuple[str, ...]
    # Empty for a member of a union that another member initializes.
    first_values: tuple[str, ...]
    index: int = 0


class Struct:
    def __init__(self, random: Random, name: str, kinds: set[str], define: Callable[[str], None]):
        """`define` takes the functions and globals that values of pointer fields refer to."""
        self.type = f"struct {name}"
        self.inner_type = f"struct {name}Inner"
        self.fields: list[Field] = []
        self._random = random
        self._name = name
        self._define = define
        self._unused = random.sample(range(FIRST_NEW, NEVER_STORED), NEVER_STORED - FIRST_NEW)
        self._inner_members = {"kind": self._integer_type(), "level": self._integer_type()}

        members = [self._add_integers(f"mode{number}") for number in range(random.randint(2, 3))]
        for kind in OPTIONAL_KINDS:
            if kind in kinds or random.random() < (0.5 if kind == "call" else 0.1):
                members.append(self._add_member(kind))
        random.shuffle(members)
        inner = " ".join(f"{type} {name};" for name, type in self._inner_members.items())
        self.declaration = "\n  ".join(
            [f"{self.inner_type} {{ {inner} }};\n{self.type} {{", *members]
        )
        self.declaration += "\n};"

    def field_of_kind(self, kind: str) -> Field:
        return self._random.choice([one for one in self.fields if kind in ("any", *one.kinds)])

    def new_number(self) -> int:
        return self._unused.pop()

    def new_value(self, field: Field) -> str:
        if "call" in field.kinds:
            return self._new_callback()
        number = self.new_number()
        if "next" in field.kinds:
            name = f"{self._name}_target{number}"
            self._define(f"static {self.type} {name} = {{.mode0 = {number}}};")
            return f"(&{name})"
        if "bits" not in field.kinds and self._random.random() < 0.3:
            number += number << (WIDTHS[field.type] - 8) if WIDTHS[field.type] > 8 else 0
        return str(number)

    def first_values(self) -> list[tuple[str, str]]:
        """The path of every field, and one of the values with which it may start."""
        fields = [field for field in self.fields if field.first_values]
        return [(field.path, self._random.choice(field.first_values)) for field in fields]

    def check(self, field: Field, expression: str) -> str:
        """A statement whose notes change if the value is taken to be one of the first values."""
        if "call" in field.kinds:
            test = f"if (seen) note(seen(1)); note(seen == {field.first_values[0]});"
        elif "next" in field.kinds:
            test = "if (seen) note(seen->mode0); else note(-1);"
        else:
            test = self._compare([*field.first_values, str(NEVER_STORED)])
        return f"do {{ {field.type} seen = {expression}; {test} }} while (0)"

    def _compare(self, constants: list[str]) -> str:
        cases = " ".join(f"case {one}: note({n}); break;" for n, one in enumerate(constants))
        chain = " ".join(f"if (seen == {one}) note({n}); else" for n, one in enumerate(constants))
        return self._random.choice(
            [
                f"switch (seen) {{ {cases} default: note(seen); }}",
                f"{chain} note(seen);",
                f"note(seen == 0); note(seen < {FIRST_NEW}); note(seen == {NEVER_STORED});"
                " note(seen);",
            ]
        )

    def _new_callback(self) -> str:
        number = self.new_number()
        name = f"{self._name}_callback{number}"
        self._define(f"static int {name}(int k) {{ return k == 1 ? {number} : k * {number}; }}")
        return name

    def _integer_type(self) -> str:
        return self._random.choice(list(WIDTHS))

    def _first_numbers(self) -> tuple[str, ...]:
        return tuple(map(str, self._random.sample(range(1, FIRST_NEW), self._random.randint(1, 2))))

    def _add_integers(self, *names: str, kinds: tuple[str, ...] = ()) -> str:
        type = self._integer_type()
        self.fields += [Field(one, type, INTEGER + kinds, self._first_numbers()) for one in names]
        return f"{type} {', '.join(names)};"

    def _add_inner(self, paths: list[str], kind: str) -> None:
        for name, type in self._inner_members.items():
            kinds = (*INTEGER, kind) if name == "level" else INTEGER
            values = self._first_numbers()
            for index, path in enumerate(paths):
                self.fields.append(Field(f"{path}.{name}", type, kinds, values, index))

    def _add_member(self, kind: str) -> str:
        """Adds the fields of one member, and returns its declaration."""
        match kind:
            case "bits":
                names = ["low", "middle", "high"]
                self.fields += [Field(one, "int", (kind,), self._first_numbers()) for one in names]
                return " ".join(f"unsigned {name} : {BIT_FIELD_WIDTH};" for name in names)
            case "call":
                values = tuple(self._new_callback() for _ in range(self._random.randint(1, 2)))
                self.fields.append(Field("call", "Callback", (kind, "addressable"), values))
                return "Callback call;"
            case "next":
                self.fields.append(Field("next", f"{self.type}*", (kind, "addressable"), ("NULL",)))
                return f"{self.type}* next;"
            case "inner":
                self._add_inner(["inner"], kind)
                return f"{self.inner_type} inner;"
            case "items":
                self._add_inner([f"items[{index}]" for index in range(3)], kind)
                return f"{self.inner_type} items[3];"
            case "array":
                type, values = self._integer_type(), self._first_numbers()
                for index in range(4):
                    self.fields += [Field(f"array[{index}]", type, (*INTEGER, kind), values, index)]
                return f"{type} array[4];"
            case "union":
                self.fields += [
                    Field("pun.whole", "int64_t", (kind,), self._first_numbers()),
                    Field("pun.halves[1]", "uint32_t", (kind,), ()),
                    Field("pun.quarters[0]", "uint16_t", (kind,), ()),
                    Field("pun.bytes[5]", "uint8_t", (kind,), ()),
                ]
                return UNION
            case _:
                return self._add_integers("first", "second", "third", kinds=(kind,))
