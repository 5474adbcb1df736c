"""The ways in which a stage writes its outputs."""

from collections.abc import Callable
from random import Random

from pipelinegen.shapes import Array, Shape, Vector, parts, scalars, vectors
from pipelinegen.values import FLOAT, UINT, Values, converted_from, converted_to, kind_of
from pipelinegen.varyings import Varying

# Gives an expression of a kind.
Source = Callable[[str], str]


class Writer:
    """Makes statements that may be repeated, and that use only what is global."""

    def __init__(self, random: Random, values: Values) -> None:
        self._random = random
        self._values = values
        # By kind, values that outputs already have.
        self._written: dict[str, list[str]] = {FLOAT: [], UINT: []}
        self._functions = 0
        self.definitions = ["float shared_float;", "uint shared_uint;"]

    def start(self) -> list[str]:
        return [f"shared_{kind} = {self._values.computed(kind)};" for kind in (FLOAT, UINT)]

    def write(self, varying: Varying, name: str, *, reads_back: bool = True) -> list[str]:
        """`name` is the variable, with the index of the vertex where it needs one."""
        random, values = self._random, self._values
        lines = self._assign(varying, name, self._source())
        way = random.random()
        if way < 0.08:
            lines = self._assign(varying, name, self._source()) + lines
        elif way < 0.18:
            other = lines if random.random() < 0.3 else self._assign(varying, name, self._source())
            lines = [f"if ({values.condition()}) {{", *lines, "} else {", *other, "}"]
        elif way < 0.28:
            lines += [f"if ({values.condition()})", self.overwrite(varying, name)]
        elif way < 0.4 and isinstance(varying.shape, Array):
            lines.append(self._assign_elements(name, varying.shape))
        if random.random() < 0.15:
            self._functions += 1
            self.definitions += [f"void write{self._functions}() {{", *lines, "}"]
            lines = [f"write{self._functions}();"]
        if random.random() < 0.1:
            # The same expression now has another value.
            lines.append(random.choice(["shared_float *= -0.5;", "shared_uint += 1u;"]))
        if reads_back and random.random() < 0.2:
            self.read_back(varying, name)
        return lines

    def overwrite(self, varying: Varying, name: str) -> str:
        """Stores one scalar."""
        path, scalar = self._random.choice(scalars(varying.shape))
        return f"{name}{path} = {self._value(Vector(scalar, 1), self._source())};"

    def read_back(self, varying: Varying, name: str) -> None:
        """Lets later outputs depend on this one."""
        for path, scalar in scalars(varying.shape):
            if path not in varying.holes and self._random.random() < 0.6:
                self._written[kind_of(scalar)] += [converted_from(scalar, name + path)] * 2

    def repeated(self, kind: str) -> str:
        return self._random.choice(self._written[kind][-8:] or [f"shared_{kind}"])

    def _source(self) -> Source:
        values = self._values
        sources: list[Source] = [
            *[values.constant, values.computed, values.input, self.repeated] * 2,
            values.uniform,
            values.specialized,
            lambda kind: f"shared_{kind}",
        ]
        if self._random.random() < 0.4:
            return lambda kind: self._random.choice(sources)(kind)
        return self._random.choice(sources)

    def _value(self, shape: Shape, source: Source) -> str:
        if not isinstance(shape, Vector):
            arguments = [self._value(part, source) for _, part in parts(shape)]
        elif shape.size > 1:
            arguments = [self._value(Vector(shape.scalar, 1), source) for _ in range(shape.size)]
        else:
            kind = kind_of(shape.scalar)
            self._written[kind].append(source(kind))
            return converted_to(shape.scalar, self._written[kind][-1])
        return f"{shape.name}({', '.join(arguments)})"

    def _assign(self, varying: Varying, name: str, source: Source) -> list[str]:
        """Stores all but the holes: at once, vector by vector, or scalar by scalar."""
        shape, way = varying.shape, self._random.random()
        targets: list[tuple[str, Shape]]
        if varying.holes or way < 0.2:
            targets = [(p, Vector(s, 1)) for p, s in scalars(shape) if p not in varying.holes]
        elif way < 0.5:
            targets = list(vectors(shape))
        else:
            targets = parts(shape) if varying.is_block else [("", shape)]
        return [f"{name}{path} = {self._value(part, source)};" for path, part in targets]

    def _assign_elements(self, name: str, array: Array) -> str:
        value = self._value(array.element, self._source())
        if self._random.random() < 0.5:
            return f"{name}[{self._values.index(array.length)}] = {value};"
        return f"for (int e = 1; e < {array.length}; e++) {name}[e] = {value};"
